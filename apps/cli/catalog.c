#include "catalog.h"

#include <assert.h>
#include <string.h>

static const cli_option save_scene = {"save-scene", "FILE", "Write the scene as JSON", 0, false};
static const cli_option stats = {"stats", "FILE", "Write the device, frame times and reads as JSON",
                                 0, false};

json_object *cli_entry_member(const cli_entry *entry, const char *key) {
    return entry->row ? json_object_object_get(entry->row, key) : nullptr;
}

bool cli_entry_takes_path(const cli_entry *entry) {
    const char *argument = entry->option.argument;
    return json_object_get_boolean(cli_entry_member(entry, "path")) ||
           (argument && (strstr(argument, "FILE") || strstr(argument, "DIR")));
}

const cli_entry *cli_catalog_find(const cli_catalog *catalog, const char *name, size_t length) {
    for (const cli_entry *entry = catalog->entries; entry < catalog->entries + catalog->count;
         entry++)
        if (!strncmp(entry->option.name, name, length) && !entry->option.name[length])
            return entry;
    return nullptr;
}

/* A command's own option comes first, and hides one of the same name. */
static void add(cli_catalog *catalog, cli_entry entry) {
    assert(catalog->count < CLI_MAX_ENTRIES);
    if (!cli_catalog_find(catalog, entry.option.name, strlen(entry.option.name)))
        catalog->entries[catalog->count++] = entry;
}

static const char *text_of(json_object *row, const char *key) {
    return json_object_get_string(json_object_object_get(row, key));
}

static void add_rows(cli_catalog *catalog, json_object *rows, cli_target target) {
    for (size_t i = 0; i < json_object_array_length(rows); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        bool of_engine = !strcmp(text_of(row, "scope"), "engine");
        cli_option option = {text_of(row, "name"), text_of(row, "argument"), text_of(row, "help"),
                             0, false};
        if (target == CLI_TO_COMMAND)
            add(catalog, (cli_entry){option, target, nullptr, row});
        else if (of_engine == (target == CLI_TO_ENGINE))
            add(catalog, (cli_entry){option, target, text_of(row, "group"), row});
    }
}

static zg_status fetch(zg_status (*list)(char **, zg_error *), json_object **rows, zg_error *err) {
    char *text = nullptr;
    zg_status status = list(&text, err);
    if (status != ZG_OK)
        return status;
    *rows = json_tokener_parse(text);
    zg_free(text);
    return *rows ? ZG_OK : cli_fail(err, ZG_ERR_MEMORY, "out of memory");
}

zg_status cli_catalog_open(const cli_command *command, cli_catalog *catalog, zg_error *err) {
    catalog->count = 0;
    catalog->lists[0] = catalog->lists[1] = nullptr;
    zg_status status = fetch(zg_options, &catalog->lists[0], err);
    if (status == ZG_OK && command->library_options)
        status = fetch(command->library_options, &catalog->lists[1], err);
    if (status != ZG_OK)
        return status;
    for (const cli_option *option = command->options; option && option->name; option++)
        add(catalog, (cli_entry){*option, CLI_TO_COMMAND, nullptr, nullptr});
    if (catalog->lists[1])
        add_rows(catalog, catalog->lists[1], CLI_TO_COMMAND);
    if (command->takes & CLI_VIEW) {
        add_rows(catalog, catalog->lists[0], CLI_TO_SCENE);
        add(catalog, (cli_entry){save_scene, CLI_TO_SCENE, "Output", nullptr});
    }
    if (command->takes & CLI_ENGINE) {
        add_rows(catalog, catalog->lists[0], CLI_TO_ENGINE);
        add(catalog, (cli_entry){stats, CLI_TO_ENGINE, "Engine", nullptr});
    }
    return ZG_OK;
}

void cli_catalog_close(cli_catalog *catalog) {
    json_object_put(catalog->lists[0]);
    json_object_put(catalog->lists[1]);
}
