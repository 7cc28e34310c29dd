/* Lets the program link until the renderer and the marks reader are in. */
#include <stdlib.h>

#include "marks/marks.h"
#include "render/renderer.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))
#define MISSING return zg_fail(err, ZG_ERR_UNSUPPORTED, "the renderer is not built yet")

static zg_counters counters;
WEAK const zg_marks_info *zg_marks_about(const zg_marks *m) {
    return NULL;
}
WEAK zg_status zg_renderer_open(const zg_renderer_settings *s, zg_renderer **r, zg_error *err) {
    return zg_pool_open(s->threads, (zg_pool **)r, err);
}
WEAK void zg_renderer_close(zg_renderer **r) {
    zg_pool_close((zg_pool **)r);
}
WEAK zg_io zg_renderer_io(zg_renderer *r, const zg_cancel *c) {
    return (zg_io){(zg_pool *)r, c, &counters, NULL, 64 << 20};
}
WEAK const char *zg_renderer_device_name(const zg_renderer *r) {
    return "none";
}
WEAK zg_status zg_renderer_frame_times(zg_renderer *r, double **m, size_t *c, zg_error *err) {
    return ZG_OK;
}
WEAK zg_status zg_renderer_choose_device(zg_renderer *r, const zg_scene *s, int64_t f,
                                         zg_error *err) {
    MISSING;
}
WEAK zg_status zg_renderer_levels(zg_renderer *r, const zg_scene *s, int l, zg_level_mix *m,
                                  zg_error *err) {
    MISSING;
}
WEAK zg_status zg_renderer_draw(zg_renderer *r, const zg_scene *s, const zg_target *t,
                                const zg_cancel *c, zg_error *err) {
    MISSING;
}
WEAK zg_status zg_renderer_load(zg_renderer *r, const zg_scene *s, void (*a)(void *), void *u,
                                const zg_cancel *c, zg_error *err) {
    MISSING;
}
WEAK zg_status zg_renderer_pick(zg_renderer *r, const zg_scene *s, int c, int w, zg_pixel_pick *p,
                                zg_error *err) {
    MISSING;
}
WEAK zg_status zg_devices(char **json, zg_error *err) {
    MISSING;
}
#include "ome/ome.h"
WEAK zg_status zg_ome_open(const char *a, const zg_io *io, zg_ome_source *s, zg_error *err) { MISSING; }
WEAK void zg_ome_close(zg_ome_source *s) {}
