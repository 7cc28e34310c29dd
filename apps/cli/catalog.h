/* Every option that a command takes: its own, and those that the library lists. */
#ifndef CLI_CATALOG_H
#define CLI_CATALOG_H

#include <json-c/json.h>

#include "command.h"

/* Who is given an option's value. */
typedef enum { CLI_TO_COMMAND, CLI_TO_SCENE, CLI_TO_ENGINE } cli_target;

typedef struct {
    cli_option option;
    cli_target target;
    const char *group;
    json_object *row; /* from the library, with the default, range and choices; else nullptr */
} cli_entry;

enum { CLI_MAX_ENTRIES = 256 };

typedef struct {
    cli_entry entries[CLI_MAX_ENTRIES];
    size_t count;
    json_object *lists[2]; /* own the rows */
} cli_catalog;

/* Close it also after a failure. */
zg_status cli_catalog_open(const cli_command *command, cli_catalog *catalog, zg_error *err);
void cli_catalog_close(cli_catalog *catalog);

/* By the first `length` bytes of a name; nullptr if there is none. */
const cli_entry *cli_catalog_find(const cli_catalog *catalog, const char *name, size_t length);

/* A member of the entry's row; nullptr if there is none. */
json_object *cli_entry_member(const cli_entry *entry, const char *key);

/* Whether the argument is a file or folder. */
bool cli_entry_takes_path(const cli_entry *entry);

#endif
