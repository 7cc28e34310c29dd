#include "render/overlay.h"

static zg_status not_yet(zg_error *err) {
    return zg_fail(err, ZG_ERR_UNSUPPORTED, "this build cannot draw marks");
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
zg_status zg_overlay_draw(zg_renderer *renderer, const zg_scene *scene, const zg_view *view,
                          const zg_overlay *overlay, const zg_cancel *cancel, zg_error *err) {
    return not_yet(err);
}

zg_status zg_overlay_inspect(zg_renderer *renderer, const zg_scene *scene, int layer,
                             zg_overlay_internals *internals, zg_error *err) {
    return not_yet(err);
}

zg_status zg_overlay_pick(zg_renderer *renderer, const zg_scene *scene, int column, int row,
                          double surface, struct json_object **list, zg_error *err) {
    return not_yet(err);
}

zg_status zg_overlay_legend(const zg_scene *scene, int layer, zg_legend *legend, zg_error *err) {
    return not_yet(err);
}
