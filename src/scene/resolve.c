#include "scene/resolve.h"

#include "scene/marks_layer.h"

zg_status zg_scene_resolve(zg_scene *scene, zg_cancel *cancel, zg_error *err) {
    ZG_TRY(zg_resolve_grids(scene, cancel, err));
    ZG_TRY(zg_resolve_marks(scene, cancel, err));
    ZG_TRY(zg_resolve_indexes(scene, err));
    ZG_TRY(zg_resolve_camera(scene, err));
    return zg_resolve_styles(scene, cancel, err);
}
