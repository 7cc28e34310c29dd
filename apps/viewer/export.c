/* Stills and movies for download. They are rendered into a scratch folder, so a client never names
 * a file. The response is lines of JSON: progress, then {"error"}, or {"bytes"} and the file. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "server.h"

static constexpr double max_still_pixels = 16384.0 * 16384;
static constexpr double max_movie_pixels = 8192.0 * 4320;
enum { MAX_MOVIE_FRAMES = 100000 };

typedef struct {
    zg_viewer *viewer;
    struct mg_connection *connection;
    zg_cancel abandoned;
} download;

/* Takes `line`. False if the client has gone. */
static bool send_line(struct mg_connection *connection, json_object *line) {
    const char *text = line ? spell(line) : nullptr;
    bool sent = text && mg_send_chunk(connection, text, (unsigned)strlen(text)) > 0 &&
                mg_send_chunk(connection, "\n", 1) > 0;
    json_object_put(line);
    return sent;
}

static void send_progress(void *user, const zg_progress *progress) {
    download *job = user;
    json_object *line = json_object_new_object();
    put(line, "done", json_object_new_int64(progress->done));
    put(line, "total", json_object_new_int64(progress->total));
    put(line, "seconds_left", json_object_new_double(progress->seconds_left));
    if (!send_line(job->connection, line) || atomic_load(&job->viewer->stopped))
        zg_cancel_request(&job->abandoned);
}

static zg_status check_movie(zg_movie *movie, zg_cancel *cancel, zg_error *err) {
    int64_t frames = 0;
    zg_status status = zg_movie_resolve(movie, &frames, cancel, err);
    if (!status && frames > MAX_MOVIE_FRAMES)
        return viewer_fail(err, ZG_ERR_LIMIT,
                           "the viewer renders at most %d frames; use `ziggurat movie`",
                           MAX_MOVIE_FRAMES);
    zg_scene *first = nullptr;
    if (!status)
        status = zg_movie_frame(movie, 0, &first, err);
    if (!status)
        status = resolve_within(first, max_movie_pixels, cancel, err);
    zg_scene_close(&first);
    return status;
}

static zg_status write_movie(download *job, const zg_scene *scene, json_object *request,
                             const char *path, zg_error *err) {
    const char *keyframes = spell(member(request, "keyframes")),
               *fps = spell(member(request, "fps"));
    if (!keyframes || !fps)
        return viewer_no_memory(err);
    zg_movie *movie = nullptr;
    zg_status status = zg_movie_open(scene, &movie, err);
    if (!status)
        status = zg_movie_set_keyframes(movie, keyframes, err);
    if (!status)
        status = zg_movie_set(movie, "fps", fps, err);
    if (!status)
        status = check_movie(movie, &job->viewer->stopping, err);
    if (!status)
        status = zg_movie_write(movie, path, send_progress, job, &job->abandoned, err);
    zg_movie_close(&movie);
    return status;
}

static zg_status send_file(struct mg_connection *connection, const char *path, zg_error *err) {
    struct stat about;
    FILE *file = stat(path, &about) ? nullptr : fopen(path, "rbe");
    if (!file)
        return viewer_fail(err, ZG_ERR_IO, "cannot read %s: %s", path, strerror(errno));
    json_object *line = json_object_new_object();
    put(line, "bytes", json_object_new_int64(about.st_size));
    char block[1 << 16];
    size_t length = 0;
    for (bool sent = send_line(connection, line);
         sent && !feof(file) && !ferror(file) && (length = fread(block, 1, sizeof block, file));)
        sent = mg_send_chunk(connection, block, (unsigned)length) > 0;
    fclose(file);
    return ZG_OK;
}

/* Gives up `exporting` before the answer goes out, so that the client may ask again at once. */
static void render_and_send(download *job, zg_scene *scene, json_object *request,
                            const char *folder, const char *format) {
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/export.%s", folder, format);
    reply_head(job->connection, 200, "application/octet-stream", -1);
    zg_error err;
    zg_status status = strcmp(format, "mp4") == 0
                           ? write_movie(job, scene, request, path, &err)
                           : zg_render_file(scene, path, &job->viewer->stopping, &err);
    atomic_store(&job->viewer->exporting, false);
    if (status || send_file(job->connection, path, &err)) {
        json_object *line = json_object_new_object();
        put(line, "error", json_object_new_string(err.message));
        send_line(job->connection, line);
    }
    mg_send_chunk(job->connection, "", 0);
}

static const char *format_of(json_object *request) {
    static const char *const formats[] = {"png", "jpg", "mp4"};
    const char *asked = json_object_get_string(member(request, "format"));
    for (size_t i = 0; asked && i < sizeof formats / sizeof *formats; i++)
        if (strcmp(asked, formats[i]) == 0)
            return formats[i];
    return nullptr;
}

zg_status export_send(zg_viewer *viewer, struct mg_connection *connection, json_object *request,
                      zg_error *err) {
    const char *format = format_of(request);
    if (!format)
        return viewer_fail(err, ZG_ERR_USAGE, "the format must be png, jpg or mp4");

    zg_scene *scene = nullptr;
    char folder[PATH_MAX];
    zg_status status = scene_of_message(viewer->engine, request, &scene, err);
    if (!status)
        status = resolve_within(scene, max_still_pixels, &viewer->stopping, err);
    if (!status)
        status = scratch_open(folder, err);
    if (!status) {
        download job = {.viewer = viewer, .connection = connection};
        if (atomic_exchange(&viewer->exporting, true))
            status = viewer_fail(err, ZG_ERR_LIMIT, "another still or movie is being rendered");
        else
            render_and_send(&job, scene, request, folder, format);
        scratch_remove(folder);
    }
    zg_scene_close(&scene);
    return status;
}
