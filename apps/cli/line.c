#include "line.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

zg_status cli_fail(zg_error *err, zg_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    for (char *c = err->message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    return err->status = status;
}

const char *cli_value(const cli_call *call, const char *name) {
    for (size_t i = call->argument_count; i-- > 0;)
        if (call->arguments[i].name && !strcmp(call->arguments[i].name, name))
            return call->arguments[i].value;
    return nullptr;
}

zg_status cli_number(const cli_call *call, const char *name, double *value, zg_error *err) {
    const char *text = cli_value(call, name);
    if (!text)
        return ZG_OK;
    char *end = nullptr;
    double number = strtod(text, &end);
    if (end == text || *end || !isfinite(number))
        return cli_fail(err, ZG_ERR_USAGE, "--%s: '%s' is not a finite number", name, text);
    *value = number;
    return ZG_OK;
}

zg_status cli_integer(const cli_call *call, const char *name, long low, long high, long *value,
                      zg_error *err) {
    const char *text = cli_value(call, name);
    if (!text)
        return ZG_OK;
    char *end = nullptr;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < low || number > high)
        return cli_fail(err, ZG_ERR_USAGE, "--%s: '%s' is not a whole number from %ld to %ld", name,
                        text, low, high);
    *value = number;
    return ZG_OK;
}

/* How many letters two names have in the same places, counted from both ends. */
static size_t likeness(const char *a, const char *b, size_t b_length) {
    size_t a_length = strlen(a), shorter = a_length < b_length ? a_length : b_length, alike = 0;
    while (alike < shorter && (a[alike] == b[alike] || (a[alike] == '-' && b[alike] == '_')))
        alike++;
    for (size_t back = 1; alike < shorter && a[a_length - back] == b[b_length - back]; back++)
        alike++;
    return alike;
}

static zg_status unknown_option(const cli_command *command, const cli_catalog *catalog,
                                const char *word, zg_error *err) {
    int shown = (int)strcspn(word, "=");
    const char *name = word + strspn(word, "-"), *nearest = nullptr;
    size_t length = strcspn(name, "="), best = length * 6 / 10;
    for (size_t i = 0; i < catalog->count; i++) {
        size_t alike = likeness(catalog->entries[i].option.name, name, length);
        if (alike > best && alike > 2) {
            best = alike;
            nearest = catalog->entries[i].option.name;
        }
    }
    if (nearest)
        return cli_fail(err, ZG_ERR_USAGE, "%s has no option %.*s; did you mean --%s?",
                        command->name, shown, word, nearest);
    return cli_fail(err, ZG_ERR_USAGE, "%s has no option %.*s", command->name, shown, word);
}

/* --name, --name=value, -x or -xVALUE. `*value` is nullptr if the word has none. */
static const cli_entry *find_entry(const cli_catalog *catalog, const char *word,
                                   const char **value) {
    if (word[1] == '-') {
        const char *end = strchrnul(word, '=');
        *value = *end ? end + 1 : nullptr;
        return cli_catalog_find(catalog, word + 2, (size_t)(end - word) - 2);
    }
    *value = word[2] ? word + 2 + (word[2] == '=') : nullptr;
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->entries[i].option.letter == word[1])
            return &catalog->entries[i];
    return nullptr;
}

static bool is_switch_word(const char *word) {
    return word && (!strcmp(word, "on") || !strcmp(word, "off"));
}

/* Takes one option, and its value, off the front of `*words`. */
static zg_status take_option(const cli_command *command, const cli_catalog *catalog, char ***words,
                             cli_line *line, zg_error *err) {
    const char *word = *(*words)++, *value = nullptr, *next = **words;
    const cli_entry *entry = find_entry(catalog, word, &value);
    if (!entry)
        return unknown_option(command, catalog, word, err);
    const cli_option *option = &entry->option;
    if (!value && option->argument && (!next || !strncmp(next, "--", 2) || !strcmp(next, "-o")))
        return cli_fail(err, ZG_ERR_USAGE, "%s needs a value: %s", word, option->argument);
    if (value && !option->argument && !entry->row)
        return cli_fail(err, ZG_ERR_USAGE, "--%s takes no value", option->name);
    if (!value)
        value = option->argument || (entry->row && is_switch_word(next)) ? *(*words)++ : "on";
    if (entry->target != CLI_TO_COMMAND && !entry->row)
        *(entry->target == CLI_TO_SCENE ? &line->save_scene : &line->stats) = value;
    else
        line->arguments[entry->target][line->counts[entry->target]++] =
            (cli_argument){option->name, value};
    return ZG_OK;
}

static zg_status take_source(const cli_command *command, const char *word, cli_line *line,
                             zg_error *err) {
    /* A stray word may be an address, whose password and query must not be printed. */
    int shown = strstr(word, "://") ? (int)strcspn(word, ":") + 3 : (int)strlen(word);
    if (!(command->takes & (CLI_SOURCE | CLI_OPTIONAL_SOURCE)))
        return cli_fail(err, ZG_ERR_USAGE, "%s takes no SOURCE, but was given '%.*s'",
                        command->name, shown, word);
    if (line->source)
        return cli_fail(err, ZG_ERR_USAGE, "%s takes one SOURCE, but '%.*s' is a second",
                        command->name, shown, word);
    line->source = word;
    return ZG_OK;
}

static zg_status check_complete(const cli_command *command, const cli_line *line, zg_error *err) {
    if (!line->source && command->takes & CLI_SOURCE)
        return cli_fail(err, ZG_ERR_USAGE, "%s needs a SOURCE, such as demo:organoid",
                        command->name);
    if (!line->source && (line->counts[CLI_TO_SCENE] || line->save_scene))
        return cli_fail(err, ZG_ERR_USAGE, "--%s needs a SOURCE",
                        line->save_scene ? "save-scene" : line->arguments[CLI_TO_SCENE]->name);
    cli_call call = {.arguments = line->arguments[CLI_TO_COMMAND],
                     .argument_count = line->counts[CLI_TO_COMMAND]};
    for (const cli_option *option = command->options; option && option->name; option++) {
        if (!option->required || cli_value(&call, option->name))
            continue;
        if (option->letter)
            return cli_fail(err, ZG_ERR_USAGE, "%s needs -%c %s", command->name, option->letter,
                            option->argument);
        return cli_fail(err, ZG_ERR_USAGE, "%s needs --%s %s", command->name, option->name,
                        option->argument);
    }
    return ZG_OK;
}

zg_status cli_line_parse(const cli_command *command, const cli_catalog *catalog, char **words,
                         cli_line *line, zg_error *err) {
    size_t count = 0;
    while (words[count])
        count++;
    *line = (cli_line){};
    for (int target = 0; target < 3; target++)
        if (!(line->arguments[target] = calloc(count + 1, sizeof(cli_argument))))
            return cli_fail(err, ZG_ERR_MEMORY, "out of memory");
    zg_status status = ZG_OK;
    for (bool options_ended = false; *words && status == ZG_OK;) {
        if (options_ended || **words != '-' || !(*words)[1]) {
            status = take_source(command, *words++, line, err);
        } else if (!strcmp(*words, "--")) {
            options_ended = true;
            words++;
        } else if (!strcmp(*words, "--help") || !strcmp(*words, "-h")) {
            line->help = true;
            return ZG_OK;
        } else {
            status = take_option(command, catalog, &words, line, err);
        }
    }
    return status == ZG_OK ? check_complete(command, line, err) : status;
}

void cli_line_close(cli_line *line) {
    for (int target = 0; target < 3; target++)
        free(line->arguments[target]);
}
