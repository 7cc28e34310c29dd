/* A command of the program. To add one, define it in its own file and list it in commands.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stddef.h>

#include <ziggurat/ziggurat.h>

/* An option of one command. View and engine options come from the library. */
typedef struct {
    const char *name;     /* "output" */
    const char *argument; /* "FILE"; nullptr for a flag. FILE and DIR complete as paths */
    const char *help;
    char letter; /* 'o', or 0 */
    bool required;
} cli_option;

typedef struct {
    const char *name, *value; /* a flag's value is "on" */
} cli_argument;

/* What a command is handed once its line is parsed. The caller closes everything afterwards. */
typedef struct {
    const char *source; /* nullptr if none was given */
    zg_engine *engine;  /* with --device, --threads and --memory applied */
    zg_scene *scene; /* SOURCE with the view options, not yet resolved; nullptr without CLI_VIEW */
    zg_cancel *cancel;       /* requested by Ctrl-C and SIGTERM */
    cli_argument *arguments; /* the command's own options, in the order given */
    size_t argument_count;
    bool fault; /* set it to end with exit status 1 and no message */
} cli_call;

enum {
    CLI_SOURCE = 1,          /* needs a SOURCE */
    CLI_OPTIONAL_SOURCE = 2, /* may have one */
    CLI_VIEW = 4,            /* takes the view options and --save-scene */
    CLI_ENGINE = 8           /* takes the engine options and --stats */
};

typedef struct {
    const char *name;
    const char *usage;   /* what follows the name; one line for each form */
    const char *summary; /* one sentence */
    unsigned takes;
    const cli_option *options; /* ends with one that has no name; may be nullptr */
    /* The caller prints the error and notices, and writes --stats and --save-scene. ZG_ERR_USAGE
     * gives exit status 2, and any other failure 1. */
    zg_status (*run)(cli_call *call, zg_error *err);
    /* More options of its own, in the form of zg_options; may be nullptr. */
    zg_status (*library_options)(char **json, zg_error *err);
} cli_command;

/* Ends with nullptr. */
extern const cli_command *const cli_commands[];

/* The last value given for one of the command's own options, or nullptr. */
const char *cli_value(const cli_call *call, const char *name);

/* Reads an own option as a whole number within a range. Leaves `*value` if it was not given. */
zg_status cli_integer(const cli_call *call, const char *name, long low, long high, long *value,
                      zg_error *err);

/* Likewise, any finite number. */
zg_status cli_number(const cli_call *call, const char *name, double *value, zg_error *err);

/* Fills in `err`, and returns `status`. */
zg_status cli_fail(zg_error *err, zg_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Prints the engine's unread notices now: for a command that runs for long. */
void cli_print_notices(const cli_call *call);

#endif
