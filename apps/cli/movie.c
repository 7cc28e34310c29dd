#include <string.h>

#include "command.h"
#include "progress.h"

static zg_status run(cli_call *call, zg_error *err) {
    zg_movie *movie = nullptr;
    zg_status status = zg_movie_open(call->scene, &movie, err);
    for (size_t i = 0; i < call->argument_count && status == ZG_OK; i++)
        if (strcmp(call->arguments[i].name, "output") != 0)
            status = zg_movie_set(movie, call->arguments[i].name, call->arguments[i].value, err);
    cli_progress line = {};
    if (status == ZG_OK)
        status = zg_movie_write(movie, cli_value(call, "output"), cli_progress_show, &line,
                                call->cancel, err);
    cli_progress_clear(&line);
    /* --save-scene then gives the first frame, with the movie's own fit. */
    if (status == ZG_OK) {
        zg_scene_close(&call->scene);
        status = zg_movie_frame(movie, 0, &call->scene, err);
    }
    zg_movie_close(&movie);
    return status;
}

static const cli_option options[] = {
    {"output", "FILE", "NAME.mp4, or numbered frames such as 'DIR/%04d.png', .jpg or .npy", 'o',
     true},
    {.name = nullptr}};

const cli_command cli_movie = {
    .name = "movie",
    .usage = "SOURCE [view] [motion] -o OUT.mp4\nSOURCE [view] [motion] -o 'DIR/%04d.png'",
    .summary = "Render an orbit, a zoom, a time series or a keyframed tour.",
    .takes = CLI_SOURCE | CLI_VIEW | CLI_ENGINE,
    .options = options,
    .library_options = zg_movie_options,
    .run = run};
