#include "render/absence.h"

#include "image/sample.h"
#include "scene/sources.h"

zg_presence zg_presence_now(const zg_counters *counters) {
    return (zg_presence){counters->chunks_read + counters->present_hits + counters->brick_hits,
                         counters->chunks_absent + counters->absent_hits};
}

/* A 403 may mean absent or denied. One chunk that can be read, anywhere, settles it. */
static zg_status check_access(const zg_scene *scene, const zg_io *io, zg_error *err) {
    const zg_counters *counters = io->counters;
    if (!counters->chunks_forbidden)
        return ZG_OK;
    for (int i = 0; i < scene->layer_count && !counters->chunks_read; i++) {
        const zg_image *image = scene->layers[i].image;
        if (image && image->remote)
            ZG_TRY(zg_image_sample(image, &(int64_t){}, 1, &(zg_sample){}, io, err));
    }
    return counters->chunks_read ? ZG_OK
                                 : zg_fail(err, ZG_ERR_IO,
                                           "HTTP 403 for every chunk that was tried: access to "
                                           "them is denied, or the image has none");
}

zg_status zg_absence_check(const zg_scene *scene, zg_presence before, bool only_grids,
                           const zg_io *io, zg_error *err) {
    zg_presence after = zg_presence_now(io->counters);
    ZG_TRY(check_access(scene, io, err));
    if (!scene->sources || after.present != before.present)
        return ZG_OK;
    if (after.absent > before.absent)
        zg_sources_notice(scene->sources,
                          "every chunk in view is absent, so the picture shows the fill value");
    else if (only_grids)
        zg_sources_notice(
            scene->sources,
            "the view misses the data: check --center and the clipping against `ziggurat info`");
    return ZG_OK;
}
