#include "movie/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <isa-l/crc64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"

typedef struct {
    uint64_t seal, checksum;
} entry;

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    return zg_mix64(crc64_ecma_refl(hash, bytes, size));
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text) + 1);
}

/* Changes when a local file or folder is written or replaced. */
static uint64_t hash_identity(uint64_t hash, const char *path) {
    struct stat file;
    if (!path || stat(path, &file) != 0)
        return hash;
    const uint64_t marks[] = {file.st_ino, (uint64_t)file.st_size, (uint64_t)file.st_mtim.tv_sec,
                              (uint64_t)file.st_mtim.tv_nsec};
    return hash_bytes(hash, marks, sizeof marks);
}

zg_status zg_journal_open(const zg_numbered *names, const zg_scene *scene, int frames,
                          const char *device, zg_journal *journal, zg_error *err) {
    *journal = (zg_journal){.names = names,
                            .setting = hash_text(hash_text((uint64_t)frames, ZG_VERSION), device)};
    for (int i = 0; i < scene->layer_count; i++) {
        journal->setting = hash_identity(journal->setting, scene->layers[i].source);
        journal->setting = hash_identity(journal->setting, scene->layers[i].timestamps);
    }
    char first[PATH_MAX];
    zg_numbered_path(names, 0, first);
    int folder = zg_numbered_folder_length(names);
    snprintf(journal->path, sizeof journal->path, "%.*s.ziggurat-frames-%08" PRIx32, folder, first,
             (uint32_t)hash_text(0, first + folder));
    journal->descriptor = open(journal->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (journal->descriptor < 0)
        return zg_fail(err, ZG_ERR_IO, "cannot write %s: %s", journal->path, strerror(errno));
    return ZG_OK;
}

void zg_journal_close(zg_journal *journal) {
    /* A run that finished no frame leaves nothing behind. */
    if (lseek(journal->descriptor, 0, SEEK_END) == 0)
        unlink(journal->path);
    close(journal->descriptor);
    journal->descriptor = -1;
}

uint64_t zg_journal_checksum(const void *pixels, size_t size) {
    return hash_bytes(0, pixels, size);
}

static zg_status seal(const zg_journal *journal, int64_t frame, const zg_scene *scene,
                      uint64_t checksum, uint64_t *out, zg_error *err) {
    char *json = nullptr, path[PATH_MAX];
    ZG_TRY(zg_scene_to_json(scene, &json, err));
    zg_numbered_path(journal->names, frame, path);
    *out = hash_identity(hash_text(journal->setting ^ checksum, json), path) | 1;
    free(json);
    return ZG_OK;
}

static zg_status write_entry(const zg_journal *journal, int64_t frame, entry made, zg_error *err) {
    if (pwrite(journal->descriptor, &made, sizeof made, frame * (off_t)sizeof made) < 0)
        return zg_fail(err, ZG_ERR_IO, "cannot write %s: %s", journal->path, strerror(errno));
    return ZG_OK;
}

zg_status zg_journal_add(const zg_journal *journal, int64_t frame, const zg_scene *scene,
                         uint64_t checksum, zg_error *err) {
    entry made = {.checksum = checksum};
    ZG_TRY(seal(journal, frame, scene, checksum, &made.seal, err));
    return write_entry(journal, frame, made, err);
}

zg_status zg_journal_strike(const zg_journal *journal, int64_t frame, zg_error *err) {
    return write_entry(journal, frame, (entry){0, 0}, err);
}

static entry read_entry(const zg_journal *journal, int64_t frame) {
    entry found;
    ssize_t size = pread(journal->descriptor, &found, sizeof found, frame * (off_t)sizeof found);
    return size == sizeof found ? found : (entry){0, 0};
}

bool zg_journal_lists(const zg_journal *journal, int64_t frame, uint64_t *checksum) {
    entry found = read_entry(journal, frame);
    *checksum = found.checksum;
    return found.seal != 0;
}

zg_status zg_journal_vouches(const zg_journal *journal, int64_t frame, const zg_scene *scene,
                             bool *vouches, zg_error *err) {
    entry found = read_entry(journal, frame);
    uint64_t expected = 0;
    ZG_TRY(seal(journal, frame, scene, found.checksum, &expected, err));
    *vouches = found.seal == expected;
    return ZG_OK;
}
