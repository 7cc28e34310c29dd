#include "help.h"

#include <string.h>

enum { WIDTH = 100, HELP_COLUMN = 30, TEXT_SIZE = 1024 };

static const char about[] =
    "Ziggurat draws multiscale OME-Zarr images, labels and marks of any size, with no display.";
static const char about_sources[] =
    "SOURCE is an OME-Zarr image, label image, plate or container, or a bare Zarr array (a folder, "
    "a zip, or an http(s):// or s3:// address); a marks file; a saved scene (.json); demo:organoid "
    "or demo:meadow.";
static const char about_order[] =
    "Channel options apply to the --channel named last, else to all. Image options apply to the "
    "--image named last, else to SOURCE. Label and mark options apply to the --labels or --marks "
    "named last, else to all.";
static const char about_status[] =
    "Exit status: 0 done; 1 failed, or check or zoomtest found a fault; 2 wrong usage.";

/* Starts at `column`, and indents the lines that follow to it. */
static void print_wrapped(FILE *out, const char *text, int column) {
    for (int at = column; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (at > column && at + 1 + length > WIDTH)
            at = fprintf(out, "\n%*s", column, "") - 1;
        at += fprintf(out, "%s%.*s", at > column ? " " : "", length, text);
        text += length;
    }
    fputc('\n', out);
}

static void append(char text[TEXT_SIZE], const char *before, const char *more) {
    size_t used = strlen(text);
    snprintf(text + used, TEXT_SIZE - used, "%s%s", before, more);
}

static const char *spelled(const cli_option *option, char text[TEXT_SIZE]) {
    *text = 0;
    if (option->letter)
        snprintf(text, TEXT_SIZE, "-%c, ", option->letter);
    append(text, "--", option->name);
    if (option->argument)
        append(text, " ", option->argument);
    return text;
}

/* The help, then the choices or a range that a user could reach, then the default. */
static const char *explained(const cli_entry *entry, char text[TEXT_SIZE]) {
    const char *argument = entry->option.argument;
    json_object *choices = cli_entry_member(entry, "choices");
    json_object *low = cli_entry_member(entry, "low"), *high = cli_entry_member(entry, "high");
    const char *initial = json_object_get_string(cli_entry_member(entry, "default"));
    snprintf(text, TEXT_SIZE, "%s", entry->option.help);
    bool listed = argument && strchr(argument, '|');
    for (size_t i = 0; choices && !listed && i < json_object_array_length(choices); i++)
        append(text, i ? ", " : ": ",
               json_object_get_string(json_object_array_get_idx(choices, i)));
    if (low && high && json_object_get_double(high) < 1e5) {
        append(text, "; ", json_object_get_string(low));
        append(text, " to ", json_object_get_string(high));
    }
    if (json_object_get_boolean(cli_entry_member(entry, "repeats")))
        append(text, "; ", "repeatable");
    if (initial && (argument || strcmp(initial, "off") != 0)) {
        append(text, " (", initial);
        append(text, "", ")");
    }
    return text;
}

static bool starts_group(const cli_catalog *catalog, size_t i) {
    const char *group = catalog->entries[i].group, *before = i ? catalog->entries[i - 1].group : "";
    return group && before ? strcmp(group, before) != 0 : group != before;
}

void cli_print_overview(FILE *out) {
    fprintf(out, "%s\n\nUsage: ziggurat COMMAND [options]\n\n", about);
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_wrapped(out, (*command)->summary, fprintf(out, "  %-12s", (*command)->name));
    fputs("  help        Show a command's options\n"
          "  completion  Print a completion script for bash, zsh or fish\n\n",
          out);
    print_wrapped(out, about_sources, 0);
    fprintf(out, "%s\n\nTry: ziggurat render demo:organoid --mode mip -o organoid.png\n",
            about_status);
}

void cli_print_help(const cli_command *command, const cli_catalog *catalog) {
    const char *form = command->usage;
    do {
        int length = (int)strcspn(form, "\n");
        printf("%s ziggurat %s %.*s\n", form == command->usage ? "Usage:" : "      ", command->name,
               length, form);
        form += length + (form[length] != 0);
    } while (*form);
    printf("\n%s\n", command->summary);
    for (size_t i = 0; i < catalog->count; i++) {
        const cli_entry *entry = &catalog->entries[i];
        char text[TEXT_SIZE];
        if (starts_group(catalog, i))
            printf("\n%s:\n", entry->group ? entry->group : "Options");
        int used = printf("  %s", spelled(&entry->option, text));
        if (used > HELP_COLUMN - 2)
            used = printf("\n") - 1;
        printf("%*s", HELP_COLUMN - used, "");
        print_wrapped(stdout, explained(entry, text), HELP_COLUMN);
    }
    if (command->takes & CLI_VIEW) {
        putchar('\n');
        print_wrapped(stdout, about_order, 0);
    }
}

static void print_roff(const char *macro, const char *text) {
    printf("%s\\&", macro);
    for (; *text; text++) {
        if (*text == '\n')
            fputs("\n.br\n\\&", stdout);
        else if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(*text);
    }
    putchar('\n');
}

/* A command's own options, or for nullptr those that several share. */
static zg_status print_manual_options(const cli_command *command, zg_error *err) {
    static const cli_command shared = {.takes = CLI_VIEW | CLI_ENGINE};
    cli_catalog catalog;
    zg_status status = cli_catalog_open(command ? command : &shared, &catalog, err);
    for (size_t i = 0; i < catalog.count && status == ZG_OK; i++) {
        const cli_entry *entry = &catalog.entries[i];
        char text[TEXT_SIZE];
        if (command && entry->target != CLI_TO_COMMAND)
            break;
        if (!command && starts_group(&catalog, i))
            print_roff(".SS ", entry->group);
        print_roff(".TP\n.B ", spelled(&entry->option, text));
        print_roff("", explained(entry, text));
    }
    cli_catalog_close(&catalog);
    return status;
}

zg_status cli_print_manual(zg_error *err) {
    printf(".TH ZIGGURAT 1 \"\" \"Ziggurat %s\"\n.SH NAME\n"
           "ziggurat \\- draw multiscale images, labels and marks\n"
           ".SH SYNOPSIS\n.B ziggurat\n.I COMMAND\n[options]\n.SH DESCRIPTION\n",
           zg_version());
    print_roff("", about);
    print_roff(".PP\n", about_sources);
    puts(".SH COMMANDS");
    for (const cli_command *const *command = cli_commands; *command; command++) {
        print_roff(".SS ", (*command)->name);
        print_roff("", (*command)->usage);
        print_roff(".PP\n", (*command)->summary);
        zg_status status = print_manual_options(*command, err);
        if (status != ZG_OK)
            return status;
    }
    print_roff(".SH VIEW AND ENGINE OPTIONS\n", about_order);
    zg_status status = print_manual_options(nullptr, err);
    print_roff(".SH EXIT STATUS\n", about_status + strlen("Exit status: "));
    print_roff(".SH EXAMPLES\n",
               "ziggurat render demo:organoid --mode mip --azimuth 30 -o organoid.png\n"
               "ziggurat movie embryo.ome.zarr --mode composite --orbit 360 --frames 120 -o a.mp4\n"
               "ziggurat view embryo.ome.zarr --labels nuclei");
    return status;
}
