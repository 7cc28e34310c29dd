/* The ziggurat program: finds the command, sets up what it needs, and reports how it ended. */
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "help.h"
#include "line.h"

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE };

static zg_cancel interrupt;
static volatile sig_atomic_t stopping_signal;

static void request_stop(int signal_number) {
    stopping_signal = signal_number;
    zg_cancel_request(&interrupt);
}

/* The first signal stops the work tidily, and a second one ends the program at once. A hang-up that
 * the parent ignores, as nohup does, stays ignored. */
static void catch_signals(void) {
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction before,
        action = {.sa_handler = request_stop, .sa_flags = SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (!sigaction(signals[i], nullptr, &before) &&
            (before.sa_handler != SIG_IGN || signals[i] != SIGHUP))
            sigaction(signals[i], &action, nullptr);
    signal(SIGXFSZ, SIG_IGN); /* so that a write past the file size limit fails with a message */
}

void cli_print_notices(const cli_call *call) {
    for (char *notice = nullptr; call->engine && (notice = zg_engine_notice(call->engine));
         zg_free(notice))
        fprintf(stderr, "ziggurat: note: %s\n", notice);
}

static zg_status set_up(const cli_command *command, const cli_line *line, cli_call *call,
                        zg_error *err) {
    zg_status status = zg_engine_open(&call->engine, err);
    const cli_argument *given = line->arguments[CLI_TO_ENGINE];
    for (; given->name && status == ZG_OK; given++)
        status = zg_engine_set(call->engine, given->name, given->value, err);
    given = line->arguments[CLI_TO_SCENE];
    for (; given->name && status == ZG_OK; given++)
        status = zg_option_check(given->name, given->value, err);
    if (status == ZG_OK && line->source && command->takes & CLI_VIEW)
        status = zg_scene_open(call->engine, line->source, &call->scene, err);
    for (given = line->arguments[CLI_TO_SCENE]; given->name && status == ZG_OK; given++)
        status = zg_scene_set(call->scene, given->name, given->value, err);
    if (status == ZG_OK && line->save_scene)
        status = zg_engine_check_output(call->engine, line->save_scene, err);
    if (status == ZG_OK && line->stats)
        status = zg_engine_check_output(call->engine, line->stats, err);
    return status;
}

static zg_status run_line(const cli_command *command, const cli_line *line, bool *fault,
                          zg_error *err) {
    cli_call call = {.source = line->source,
                     .cancel = &interrupt,
                     .arguments = line->arguments[CLI_TO_COMMAND],
                     .argument_count = line->counts[CLI_TO_COMMAND]};
    /* Until now nothing has been written, so a signal could simply end the program. */
    zg_status status = set_up(command, line, &call, err);
    catch_signals();
    if (status == ZG_OK)
        status = command->run(&call, err);
    if (status == ZG_OK && line->save_scene)
        status = zg_scene_resolve(call.scene, nullptr, err);
    if (status == ZG_OK && line->save_scene)
        status = zg_scene_save(call.scene, line->save_scene, err);
    if (status == ZG_OK && line->stats)
        status = zg_engine_save_stats(call.engine, line->stats, err);
    cli_print_notices(&call);
    zg_scene_close(&call.scene);
    zg_engine_close(&call.engine);
    *fault = call.fault;
    return status;
}

static zg_status run_command(const char *name, char **words, bool *fault, zg_error *err) {
    const cli_command *const *found = cli_commands;
    while (*found && strcmp((*found)->name, name) != 0)
        found++;
    if (!*found)
        return cli_fail(err, ZG_ERR_USAGE, "there is no command '%.*s'; `ziggurat help` lists them",
                        (int)strcspn(name, ":"), name);
    cli_catalog catalog;
    cli_line line = {};
    zg_status status = cli_catalog_open(*found, &catalog, err);
    if (status == ZG_OK)
        status = cli_line_parse(*found, &catalog, words, &line, err);
    if (status == ZG_OK && line.help)
        cli_print_help(*found, &catalog);
    else if (status == ZG_OK)
        status = run_line(*found, &line, fault, err);
    cli_line_close(&line);
    cli_catalog_close(&catalog);
    return status;
}

static zg_status dispatch(char **words, bool *fault, zg_error *err) {
    const char *name = words[0], *topic = words[1];
    if (!strcmp(name, "--version")) {
        printf("ziggurat %s\n", zg_version());
        return ZG_OK;
    }
    if (!strcmp(name, "completion"))
        return cli_print_completion(topic ? topic : "", err);
    if (strcmp(name, "help") != 0 && strcmp(name, "--help") != 0 && strcmp(name, "-h") != 0)
        return run_command(name, words + 1, fault, err);
    if (topic && !strcmp(topic, "--man"))
        return cli_print_manual(err);
    if (topic)
        return run_command(topic, (char *[]){"--help", nullptr}, fault, err);
    cli_print_overview(stdout);
    return ZG_OK;
}

int main(int count, char **words) {
    if (count < 2) {
        cli_print_overview(stderr);
        return EXIT_USAGE;
    }
    zg_error err = {};
    bool fault = false;
    zg_status status = dispatch(words + 1, &fault, &err);
    if (status == ZG_OK && (fflush(stdout) || ferror(stdout)))
        status = cli_fail(&err, ZG_ERR_IO, "standard output: %s", strerror(errno));
    if (status != ZG_OK)
        fprintf(stderr, "ziggurat: %s\n", err.message);
    /* Dying by the signal lets a shell's loop stop too. */
    if (status == ZG_ERR_CANCELLED && stopping_signal)
        raise(stopping_signal);
    return status == ZG_ERR_USAGE ? EXIT_USAGE : status != ZG_OK || fault ? EXIT_FAILED : EXIT_DONE;
}
