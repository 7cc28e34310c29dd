/* The record of finished frames that lets an interrupted run resume: a hidden file beside them.
 *
 * Each frame has a place of its own in it, so the parts of a movie share it without a lock. An
 * entry vouches for one scene and one very file; a lost or torn entry only costs a frame. */
#ifndef ZG_MOVIE_JOURNAL_H
#define ZG_MOVIE_JOURNAL_H

#include "movie/numbered.h"
#include "scene/scene.h"

typedef struct {
    const zg_numbered *names;
    char path[PATH_MAX + 64];
    int descriptor;
    uint64_t setting; /* what all frames depend on beyond their scenes */
} zg_journal;

zg_status zg_journal_open(const zg_numbered *names, const zg_scene *scene, int frames,
                          const char *device, zg_journal *journal, zg_error *err);
void zg_journal_close(zg_journal *journal);

uint64_t zg_journal_checksum(const void *pixels, size_t size);

/* Call it once the frame's file is in place. Safe from several threads at once. */
zg_status zg_journal_add(const zg_journal *journal, int64_t frame, const zg_scene *scene,
                         uint64_t checksum, zg_error *err);

zg_status zg_journal_strike(const zg_journal *journal, int64_t frame, zg_error *err);

/* Cheap: whether the frame has any entry, and the checksum of its pixels if so. */
bool zg_journal_lists(const zg_journal *journal, int64_t frame, uint64_t *checksum);

/* Whether the frame's file is still the one that was written, and was drawn from this scene. */
zg_status zg_journal_vouches(const zg_journal *journal, int64_t frame, const zg_scene *scene,
                             bool *vouches, zg_error *err);

#endif
