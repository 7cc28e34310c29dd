/* A command line, sorted by who is given each option. */
#ifndef CLI_LINE_H
#define CLI_LINE_H

#include "catalog.h"

typedef struct {
    const char *source, *stats, *save_scene; /* each may be nullptr */
    bool help;
    cli_argument *arguments[3]; /* by cli_target, in the order given */
    size_t counts[3];
} cli_line;

/* `words` follow the command's name, and end with nullptr. Close the line also after a failure. */
zg_status cli_line_parse(const cli_command *command, const cli_catalog *catalog, char **words,
                         cli_line *line, zg_error *err);
void cli_line_close(cli_line *line);

#endif
