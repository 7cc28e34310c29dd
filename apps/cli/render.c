/* The render, pick and devices commands. */
#include <stdio.h>
#include <stdlib.h>

#include "command.h"

static zg_status run_render(cli_call *call, zg_error *err) {
    return zg_render_last_file(call->scene, cli_value(call, "output"), call->cancel, err);
}

const cli_command cli_render = {
    .name = "render",
    .usage = "SOURCE [options] -o OUT.{png,jpg,npy}",
    .summary = "Draw one picture, or write its data values",
    .takes = CLI_SOURCE | CLI_VIEW | CLI_ENGINE,
    .options =
        (const cli_option[]){
            {"output", "FILE", "A .png or .jpg picture, or .npy data values", 'o', true}, {0}},
    .run = run_render,
};

static zg_status print_json(zg_status status, char *const *json) {
    if (status == ZG_OK)
        puts(*json);
    zg_free(*json);
    return status;
}

static zg_status run_pick(cli_call *call, zg_error *err) {
    const char *pixel = cli_value(call, "pixel");
    char *comma = nullptr, *end = nullptr, *json = nullptr;
    long column = strtol(pixel, &comma, 10);
    long row = *comma == ',' ? strtol(comma + 1, &end, 10) : 0;
    if (comma == pixel || !end || end == comma + 1 || *end || column != (int)column ||
        row != (int)row)
        return cli_fail(err, ZG_ERR_USAGE, "--pixel: '%s' does not have the form COLUMN,ROW",
                        pixel);
    return print_json(zg_pick(call->scene, (int)column, (int)row, &json, err), &json);
}

const cli_command cli_pick = {
    .name = "pick",
    .usage = "SOURCE [options] --pixel COLUMN,ROW",
    .summary = "Print the position, values, labels and marks at a pixel, as JSON",
    .takes = CLI_SOURCE | CLI_VIEW | CLI_ENGINE,
    .options =
        (const cli_option[]){
            {"pixel", "COLUMN,ROW", "The pixel, counted from 0 at the top left", 0, true}, {0}},
    .run = run_pick,
};

static zg_status run_devices([[maybe_unused]] cli_call *call, zg_error *err) {
    char *json = nullptr;
    return print_json(zg_devices(&json, err), &json);
}

const cli_command cli_devices = {
    .name = "devices",
    .usage = "",
    .summary = "List what --device can name, as JSON",
    .run = run_devices,
};
