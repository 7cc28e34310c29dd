#include <ziggurat/movie.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "api/engine.h"
#include "movie/sequence.h"
#include "scene/paths.h"
#include "scene/values.h"

struct zg_movie {
    zg_scene *scene;
    zg_motion motion;
    char *keyframe_file;
    json_object *keyframes;
    int64_t part[2], range[2]; /* -1 if not given */

    zg_timeline timeline;
    bool resolved;
};

/* Two whole numbers from 0, on either side of `mark`. */
static bool parse_two(const char *text, char mark, int64_t out[2]) {
    char first[32];
    const char *at = strchr(text, mark);
    if (!at || (size_t)(at - text) >= sizeof first)
        return false;
    *(char *)mempcpy(first, text, (size_t)(at - text)) = '\0';
    return zg_parse_integer(first, &out[0]) && zg_parse_integer(at + 1, &out[1]) && out[0] >= 0 &&
           out[1] >= 0;
}

static zg_status parse_share(const zg_option *option, const char *text, void *field,
                             zg_error *err) {
    int64_t ends[2] = {-1, -1};
    if (!zg_option_unsets(option, text)) {
        if (!parse_two(text, option->type->joiner, ends) || ends[1] > ZG_MAX_FRAMES)
            return zg_option_malformed(option, text, err);
        if (ends[0] >= ends[1])
            return zg_fail(err, ZG_ERR_USAGE,
                           "in '%s' the first number, which counts from 0, must be the smaller",
                           text);
    }
    memcpy(field, ends, sizeof ends);
    return ZG_OK;
}

static zg_status parse_play(const zg_option *option, const char *text, void *field, zg_error *err) {
    size_t length = zg_option_unsets(option, text) ? 0 : strcspn(text, "=");
    int64_t ends[2] = {-1, -1};
    if (length >= ZG_NAME_SIZE || !*text || *text == '=' ||
        (text[length] == '=' && !parse_two(text + length + 1, ':', ends)))
        return zg_option_malformed(option, text, err);
    zg_play play = {.first = ends[0], .last = ends[1]};
    memcpy(play.axis, text, length);
    *(zg_play *)field = play;
    return ZG_OK;
}

static const zg_option_type part_type = {parse_share, nullptr, '/'};
static const zg_option_type range_type = {parse_share, nullptr, ':'};
static const zg_option_type play_type = {parse_play, nullptr, 0};
static const char *const paces[] = {"true", "even", nullptr};

#define MOTION(name, argument, help, initial, type, member)                                        \
    name, argument, help, "Motion", initial, ZG_IN_SCENE, &(type), ZG_FIELD(zg_movie, member)

static const zg_option options[] = {
    {MOTION("frames", "N", "Number of frames", "auto", zg_type_integer, motion.frames), .low = 1,
     .high = ZG_MAX_FRAMES},
    {MOTION("orbit", "DEGREES", "Turn the azimuth by this much over the movie", "0", zg_type_number,
            motion.orbit),
     .low = -1e9, .high = 1e9},
    {MOTION("zoom-to", "P", "Zoom by equal ratios to this pixel size", "auto", zg_type_number,
            motion.zoom_to),
     .high = 1e30, .flags = ZG_OPTION_ABOVE_LOW},
    {MOTION("play", "AXIS[=FIRST:LAST]", "Run through the indexes of an axis", "none", play_type,
            motion.play)},
    {MOTION("pace", "PACE", "Show uneven time points at their true times, or evenly", "true",
            zg_type_choice, motion.pace),
     .choices = paces},
    {MOTION("speed", "S", "Seconds of data in one second of movie", "auto", zg_type_number,
            motion.speed),
     .high = 1e30, .flags = ZG_OPTION_ABOVE_LOW},
    {MOTION("keyframes", "FILE", "Move between the views in a keyframe file", "none", zg_type_path,
            keyframe_file),
     .flags = ZG_OPTION_PATH},
    {MOTION("fps", "RATE", "Frames a second", "30", zg_type_number, motion.fps), .low = 0.01,
     .high = 1000},
    {MOTION("part", "I/N", "Render only share I of N, counting from 0", "none", part_type, part)},
    {MOTION("range", "FIRST:STOP", "Render only the frames from FIRST to before STOP", "none",
            range_type, range)},
    {.name = nullptr}};

zg_status zg_movie_options(char **json, zg_error *err) {
    return zg_option_rows_json(options, json, err);
}

zg_status zg_movie_open(const zg_scene *scene, zg_movie **movie, zg_error *err) {
    if (!(*movie = calloc(1, sizeof **movie)))
        return zg_out_of_memory(err);
    zg_status status = zg_scene_copy(scene, &(*movie)->scene, err);
    for (const zg_option *row = options; row->name && status == ZG_OK; row++)
        status = zg_option_parse(row, row->initial, *movie, err);
    if (status != ZG_OK)
        zg_movie_close(movie);
    return status;
}

void zg_movie_close(zg_movie **movie) {
    if (!*movie)
        return;
    zg_timeline_close(&(*movie)->timeline);
    zg_scene_close(&(*movie)->scene);
    json_object_put((*movie)->keyframes);
    free((*movie)->keyframe_file);
    free(*movie);
    *movie = nullptr;
}

static void take_keyframes(zg_movie *movie, json_object *keyframes) {
    json_object_put(movie->keyframes);
    movie->keyframes = keyframes;
    movie->resolved = false;
}

zg_status zg_movie_set(zg_movie *movie, const char *option, const char *value, zg_error *err) {
    const zg_option *row = nullptr;
    ZG_TRY(zg_option_rows_set(options, option, value, movie, &row, err));
    if (row->type == &zg_type_path)
        take_keyframes(movie, nullptr);
    else if (row->type != &part_type && row->type != &range_type)
        movie->resolved = false;
    return ZG_OK;
}

zg_status zg_movie_set_keyframes(zg_movie *movie, const char *json, zg_error *err) {
    json_object *keyframes = nullptr;
    ZG_TRY(zg_json_parse(json, strlen(json), &keyframes, err));
    take_keyframes(movie, keyframes);
    free(movie->keyframe_file);
    movie->keyframe_file = nullptr;
    return ZG_OK;
}

static zg_status open_timeline(zg_movie *movie, zg_cancel *cancel, zg_error *err) {
    char *folder = nullptr;
    if (movie->keyframe_file && !movie->keyframes)
        ZG_TRY(zg_json_read_file(movie->keyframe_file, &movie->keyframes, err));
    if (movie->keyframe_file)
        ZG_TRY(zg_path_folder(movie->keyframe_file, &folder, err));
    zg_timeline_close(&movie->timeline);
    zg_status status = zg_timeline_open(movie->scene, &movie->motion, movie->keyframes, folder,
                                        cancel, &movie->timeline, err);
    free(folder);
    movie->resolved = status == ZG_OK;
    return status;
}

zg_status zg_movie_resolve(zg_movie *movie, int64_t *frames, zg_cancel *cancel, zg_error *err) {
    if (!movie->resolved)
        ZG_TRY(open_timeline(movie, cancel, err));
    if (frames)
        *frames = movie->timeline.motion.frames;
    return ZG_OK;
}

/* The device is chosen for the whole movie, whichever of its frames are drawn here. */
static zg_status prepare(zg_movie *movie, zg_cancel *cancel, zg_renderer **renderer,
                         zg_error *err) {
    int64_t frames = 0;
    ZG_TRY(zg_movie_resolve(movie, &frames, cancel, err));
    ZG_TRY(zg_engine_renderer(movie->scene->engine, renderer, err));
    return zg_renderer_choose_device(*renderer, movie->timeline.scene, frames, err);
}

zg_status zg_movie_frame(zg_movie *movie, int64_t index, zg_scene **scene, zg_error *err) {
    zg_renderer *renderer = nullptr;
    ZG_TRY(prepare(movie, nullptr, &renderer, err));
    return zg_timeline_frame(&movie->timeline, index, nullptr, scene, err);
}

/* A part is a run of neighbouring frames, which share most of their bricks. */
zg_status zg_movie_selection(zg_movie *movie, int64_t *first, int64_t *stop, zg_error *err) {
    int64_t frames = 0;
    ZG_TRY(zg_movie_resolve(movie, &frames, nullptr, err));
    if (movie->range[1] > frames)
        return zg_fail(err, ZG_ERR_USAGE, "--range: the movie has only %" PRId64 " frames", frames);
    int64_t start = ZG_MAX(movie->range[0], 0);
    int64_t count = (movie->range[1] < 0 ? frames : movie->range[1]) - start;
    int64_t part = ZG_MAX(movie->part[0], 0), parts = ZG_MAX(movie->part[1], 1);
    *first = start + count * part / parts;
    *stop = start + count * (part + 1) / parts;
    return ZG_OK;
}

zg_status zg_movie_encode(zg_movie *movie, const char *output, zg_frame_supplier *supply,
                          zg_progress_callback *progress, void *user, zg_cancel *cancel,
                          zg_error *err) {
    zg_sequence sequence = {.timeline = &movie->timeline,
                            .output = output,
                            .meter = {.callback = progress, .user = user},
                            .cancel = cancel,
                            .supply = supply};
    ZG_TRY(prepare(movie, cancel, &sequence.renderer, err));
    ZG_TRY(zg_movie_selection(movie, &sequence.first, &sequence.stop, err));
    return zg_sequence_write(&sequence, err);
}

zg_status zg_movie_write(zg_movie *movie, const char *output, zg_progress_callback *progress,
                         void *user, zg_cancel *cancel, zg_error *err) {
    return zg_movie_encode(movie, output, nullptr, progress, user, cancel, err);
}
