/* Completion scripts for bash, zsh and fish. */
#include <string.h>

#include "help.h"

static void print_list(json_object *list) {
    for (size_t i = 0; list && i < json_object_array_length(list); i++)
        printf(" %s", json_object_get_string(json_object_array_get_idx(list, i)));
}

/* The words that an option's value is likely to be, each after a space. */
static void print_values(const cli_entry *entry) {
    print_list(cli_entry_member(entry, "choices"));
    print_list(cli_entry_member(entry, "examples"));
    if (!strcmp(entry->option.argument, "on|off"))
        fputs(" on off", stdout);
}

static void print_bash_command(const cli_command *command, const cli_catalog *catalog) {
    const cli_entry *end = catalog->entries + catalog->count;
    printf("    %s)\n        options='--help", command->name);
    for (const cli_entry *entry = catalog->entries; entry < end; entry++)
        printf(" --%s", entry->option.name);
    puts("'\n        case $previous in");
    for (const cli_entry *entry = catalog->entries; entry < end; entry++) {
        if (!entry->option.argument || cli_entry_takes_path(entry))
            continue;
        printf("        --%s) values='", entry->option.name);
        print_values(entry);
        puts(" ' ;;");
    }
    puts("        esac ;;");
}

static void print_fish_text(const char *text) {
    fputs(" -d '", stdout);
    for (; *text; text++)
        printf(*text == '\'' || *text == '\\' ? "\\%c" : "%c", *text);
    puts("'");
}

static void print_fish_command(const cli_command *command, const cli_catalog *catalog) {
    printf("complete -c ziggurat -f -n __fish_use_subcommand -a %s", command->name);
    print_fish_text(command->summary);
    for (const cli_entry *entry = catalog->entries; entry < catalog->entries + catalog->count;
         entry++) {
        printf("complete -c ziggurat -n '__fish_seen_subcommand_from %s' -l %s", command->name,
               entry->option.name);
        if (entry->option.letter)
            printf(" -s %c", entry->option.letter);
        if (entry->option.argument) {
            fputs(cli_entry_takes_path(entry) ? " -r -a '" : " -x -a '", stdout);
            print_values(entry);
            putchar('\'');
        }
        print_fish_text(entry->option.help);
    }
}

static zg_status print_commands(void (*print)(const cli_command *, const cli_catalog *),
                                zg_error *err) {
    zg_status status = ZG_OK;
    for (const cli_command *const *command = cli_commands; *command && status == ZG_OK; command++) {
        cli_catalog catalog;
        status = cli_catalog_open(*command, &catalog, err);
        if (status == ZG_OK)
            print(*command, &catalog);
        cli_catalog_close(&catalog);
    }
    return status;
}

static zg_status print_bash(zg_error *err) {
    fputs("_ziggurat() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
          "    local options= values= commands='",
          stdout);
    for (const cli_command *const *command = cli_commands; *command; command++)
        printf("%s ", (*command)->name);
    puts("help completion'\n"
         "    case ${COMP_WORDS[1]} in\n"
         "    help) values=$commands ;;\n"
         "    completion) values='bash zsh fish' ;;");
    zg_status status = print_commands(print_bash_command, err);
    puts("    esac\n"
         "    [[ $COMP_CWORD == 1 ]] && values=$commands\n"
         "    [[ -z $values && $current == -* ]] && values=$options\n"
         "    COMPREPLY=($(compgen -W \"$values\" -- \"$current\"))\n"
         "}\n"
         "complete -o default -F _ziggurat ziggurat");
    return status;
}

zg_status cli_print_completion(const char *shell, zg_error *err) {
    if (!strcmp(shell, "fish"))
        return print_commands(print_fish_command, err);
    if (!strcmp(shell, "zsh"))
        puts("autoload -U +X bashcompinit && bashcompinit");
    else if (strcmp(shell, "bash") != 0)
        return cli_fail(err, ZG_ERR_USAGE, "completion needs a shell: bash, zsh or fish");
    return print_bash(err);
}
