/* Help, the manual page and shell completion, all printed from the tables of commands and options.
 */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include <stdio.h>

#include "catalog.h"

void cli_print_overview(FILE *out);
void cli_print_help(const cli_command *command, const cli_catalog *catalog);

zg_status cli_print_manual(zg_error *err);

/* For bash, zsh or fish. */
zg_status cli_print_completion(const char *shell, zg_error *err);

#endif
