/* The commands that report on a source: `info` and `check`. */
#include <stdio.h>

#include "command.h"

static const cli_option options[] = {{.name = "json", .help = "Print the report as JSON"}, {0}};

static zg_report_form form_of(const cli_call *call) {
    return cli_value(call, "json") ? ZG_REPORT_JSON : ZG_REPORT_TEXT;
}

static zg_status print(zg_status status, char *report) {
    if (status == ZG_OK)
        fputs(report, stdout);
    zg_free(report);
    return status;
}

static zg_status run_info(cli_call *call, zg_error *err) {
    char *report = nullptr;
    zg_status status =
        zg_info(call->engine, call->source, form_of(call), &report, call->cancel, err);
    return print(status, report);
}

static zg_status run_check(cli_call *call, zg_error *err) {
    char *report = nullptr;
    zg_status status = zg_check(call->engine, call->source, form_of(call), &report, &call->fault,
                                call->cancel, err);
    return print(status, report);
}

const cli_command cli_info = {
    .name = "info",
    .usage = "SOURCE [--json]",
    .summary = "Describe a source: its axes, levels, chunks, channels and labels",
    .takes = CLI_SOURCE | CLI_ENGINE,
    .options = options,
    .run = run_info,
};

const cli_command cli_check = {
    .name = "check",
    .usage = "SOURCE [--json]",
    .summary = "Measure from the pixels whether each level sits where its metadata says",
    .takes = CLI_SOURCE | CLI_ENGINE,
    .options = options,
    .run = run_check,
};
