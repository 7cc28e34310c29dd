/* Finished frames from any program: numbered PNG or JPEG files, or a video that ffmpeg decodes. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "movie/numbered.h"
#include "output/decode.h"
#include "output/ffmpeg.h"
#include "zoomtest/subject.h"

typedef struct {
    zg_numbered names;
    int64_t first;
} files;

static zg_status draw_file(void *user, const zg_frame_request *frame, uint8_t *rgb, zg_error *err) {
    const files *self = user;
    char path[PATH_MAX];
    zg_numbered_path(&self->names, self->first + frame->index, path);
    return zg_picture_read(path, (int[]){frame->width, frame->height}, rgb, err);
}

/* The number in a file's own name, or -1 if it is not one of the frames. */
static int64_t number_of(const zg_numbered *names, const char *name) {
    int folder = zg_numbered_folder_length(names);
    size_t start = strlen(names->before + folder);
    int64_t number = strlen(name) > start ? strtoll(name + start, nullptr, 10) : -1;
    char path[PATH_MAX];
    zg_numbered_path(names, number, path);
    return number >= 0 && !strcmp(path + folder, name) ? number : -1;
}

/* They may start at any number, but a gap would be taken for a pop. */
static zg_status count_files(files *self, const char *pattern, int *count, zg_error *err) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s.", zg_numbered_folder_length(&self->names),
             self->names.before);
    DIR *folder = opendir(path);
    if (!folder)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "cannot read %s: %s", pattern, strerror(errno));
    int64_t found = 0, last = -1;
    self->first = INT64_MAX;
    for (const struct dirent *entry = nullptr; (entry = readdir(folder));) {
        int64_t number = number_of(&self->names, entry->d_name);
        found += number >= 0;
        self->first = number >= 0 ? ZG_MIN(self->first, number) : self->first;
        last = ZG_MAX(last, number);
    }
    closedir(folder);
    if (found < 2)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "%s names %s, and a zoom needs two or more", pattern,
                       found ? "one file" : "no file");
    if (found > ZG_MAX_ZOOM_FRAMES)
        return zg_fail(err, ZG_ERR_LIMIT, "%s names more files than the limit of %d", pattern,
                       ZG_MAX_ZOOM_FRAMES);
    for (int64_t place = 0; last - self->first >= found && place <= found; place++) {
        zg_numbered_path(&self->names, self->first + place, path);
        if (access(path, F_OK) != 0)
            return zg_fail(err, ZG_ERR_NOT_FOUND, "%s is missing from the frames", path);
    }
    *count = (int)found;
    return ZG_OK;
}

static zg_status open_files(const char *pattern, zg_subject *subject, zg_error *err) {
    files *self = subject->source.user = malloc(sizeof *self);
    if (!self)
        return zg_out_of_memory(err);
    subject->close = free;
    subject->source.draw = draw_file;
    subject->parallel = true;
    ZG_TRY(zg_numbered_parse(pattern, &self->names, err));
    ZG_TRY(count_files(self, pattern, &subject->frame_count, err));
    subject->first_number = self->first;
    char path[PATH_MAX];
    int size[2] = {0, 0};
    zg_numbered_path(&self->names, self->first, path);
    ZG_TRY(zg_picture_read(path, size, nullptr, err));
    subject->source.width = size[0];
    subject->source.height = size[1];
    return ZG_OK;
}

/* ffmpeg sends one PPM picture after another. An earlier frame is reached by starting again. */
typedef struct {
    char address[PATH_MAX + 8];
    zg_ffmpeg ffmpeg;
    bool running;
    int next, size[2]; /* the frame whose header comes next, and the size in the last header */
} video;

static void stop_video(video *self) {
    if (self->running)
        (void)zg_ffmpeg_finish(&self->ffmpeg, ZG_ERR_CANCELLED, nullptr);
    self->running = false;
}

static void close_video(void *user) {
    stop_video(user);
    free(user);
}

static zg_status start_video(video *self, zg_error *err) {
    /* New times, one second apart, keep ffmpeg from dropping or repeating a frame. */
    // clang-format off
    const char *const arguments[] = {
        "-xerror", "-protocol_whitelist", "file", "-r", "1", "-i", self->address, "-map", "0:v:0",
        "-sws_flags", "bicubic+accurate_rnd+full_chroma_int", "-pix_fmt", "rgb24",
        "-c:v", "ppm", "-f", "image2pipe", "pipe:1", nullptr};
    // clang-format on
    stop_video(self);
    ZG_TRY(zg_ffmpeg_start(arguments, &self->ffmpeg, err));
    self->running = true;
    self->next = 0;
    return ZG_OK;
}

static zg_status receive(video *self, void *bytes, size_t size, zg_error *err) {
    if (zg_ffmpeg_receive(&self->ffmpeg, bytes, size))
        return ZG_OK;
    self->running = false;
    ZG_TRY(zg_ffmpeg_finish(&self->ffmpeg, ZG_OK, err));
    return zg_fail(err, ZG_ERR_NOT_FOUND, "%s has no frame %d", strchr(self->address, ':') + 1,
                   self->next);
}

static zg_status receive_header(video *self, zg_error *err) {
    char header[64] = "", *end = nullptr;
    for (size_t used = 0, lines = 0; lines < 3 && used + 1 < sizeof header; used++) {
        ZG_TRY(receive(self, header + used, 1, err));
        lines += header[used] == '\n';
    }
    long width = strtol(header + 2, &end, 10), height = strtol(end, nullptr, 10);
    if (width < 1 || height < 1 || width > ZG_MAX_DECODED_PIXELS / height)
        return zg_fail(err, ZG_ERR_LIMIT, "a video of %ldx%ld is past the limit of %d pixels",
                       width, height, ZG_MAX_DECODED_PIXELS);
    self->size[0] = (int)width;
    self->size[1] = (int)height;
    return ZG_OK;
}

static zg_status draw_video(void *user, const zg_frame_request *frame, uint8_t *rgb,
                            zg_error *err) {
    video *self = user;
    if (!self->running || frame->index < self->next)
        ZG_TRY(start_video(self, err));
    for (; self->next <= frame->index; self->next++) {
        ZG_TRY(receive_header(self, err));
        if (self->size[0] != frame->width || self->size[1] != frame->height)
            return zg_fail(err, ZG_ERR_FORMAT, "the video changes size at frame %d", self->next);
        ZG_TRY(receive(self, rgb, (size_t)frame->width * (size_t)frame->height * 3, err));
    }
    return ZG_OK;
}

static zg_status open_video(const char *path, zg_subject *subject, zg_error *err) {
    if (access(path, R_OK) != 0)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "cannot read %s: %s", path, strerror(errno));
    video *self = subject->source.user = calloc(1, sizeof *self);
    if (!self)
        return zg_out_of_memory(err);
    subject->close = close_video;
    subject->source.draw = draw_video;
    snprintf(self->address, sizeof self->address, "file:%s", path);
    ZG_TRY(start_video(self, err));
    ZG_TRY(receive_header(self, err));
    stop_video(self);
    subject->source.width = self->size[0];
    subject->source.height = self->size[1];
    return ZG_OK;
}

zg_status zg_subject_of_images(const char *images, zg_subject *subject, zg_error *err) {
    *subject = (zg_subject){.source = {.pixel_size = 1}, .name = images, .finished = true};
    return strchr(images, '%') && access(images, F_OK) != 0 ? open_files(images, subject, err)
                                                            : open_video(images, subject, err);
}
