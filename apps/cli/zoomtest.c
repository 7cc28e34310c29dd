#include <stdio.h>
#include <string.h>

#include "command.h"
#include "progress.h"

static zg_status open_test(const cli_call *call, zg_zoomtest **test, zg_error *err) {
    const char *images = cli_value(call, "images");
    if (!images == !call->scene)
        return cli_fail(err, ZG_ERR_USAGE, "zoomtest needs either a SOURCE or --images");
    zg_status status = images ? zg_zoomtest_open_images(call->engine, images, test, err)
                              : zg_zoomtest_open(call->scene, test, err);
    for (size_t i = 0; i < call->argument_count && status == ZG_OK; i++) {
        const cli_argument *given = &call->arguments[i];
        if (strcmp(given->name, "output") != 0 && strcmp(given->name, "images") != 0)
            status = zg_zoomtest_set(*test, given->name, given->value, err);
    }
    return status;
}

static zg_status run(cli_call *call, zg_error *err) {
    const char *folder = cli_value(call, "output");
    zg_zoomtest *test = nullptr;
    cli_progress line = {};
    zg_status status = open_test(call, &test, err);
    if (status == ZG_OK)
        status = zg_engine_check_output(call->engine, folder, err);
    if (status == ZG_OK)
        status = zg_zoomtest_run(test, cli_progress_show, &line, call->cancel, err);
    cli_progress_clear(&line);
    if (status == ZG_OK)
        status = zg_zoomtest_save(test, folder, err);
    if (status == ZG_OK) {
        printf("%sThe report is %s/report.html\n", zg_zoomtest_verdict(test), folder);
        call->fault = !zg_zoomtest_passed(test);
    }
    zg_zoomtest_close(&test);
    return status;
}

static const cli_option options[] = {
    {"output", "DIR", "Folder for report.html and report.json", 'o', true},
    {"images", "FILE", "Judge numbered frames such as 'DIR/%04d.png', or a video", 0, false},
    {.name = nullptr}};

const cli_command cli_zoomtest = {
    .name = "zoomtest",
    .usage = "SOURCE [view] --zoom-to P [--frames N] -o DIR\n"
             "--images 'DIR/%04d.png'|VIDEO --ratio R -o DIR",
    .summary = "Measure whether a zoom pops, here or in any other program's frames.",
    .takes = CLI_OPTIONAL_SOURCE | CLI_VIEW | CLI_ENGINE,
    .options = options,
    .library_options = zg_zoomtest_options,
    .run = run};
