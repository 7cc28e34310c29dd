/* What was drawn at a pixel, as JSON. */
#include "api/engine.h"
#include "base/json_write.h"
#include "render/overlay.h"

/* An image that was missed still has its place among the values. */
static void put_values(zg_json_writer *out, json_object *list, const zg_layer *layer,
                       const zg_layer_pick *pick) {
    for (int i = 0, shown = 0; i < layer->channel_count; i++) {
        if (!layer->channels[i].visible)
            continue;
        bool found = pick->hit && shown < pick->value_count;
        zg_json_put_number(out, list, nullptr, found ? pick->values[shown] : NAN);
        shown++;
    }
}

zg_status zg_pick(zg_scene *scene, int column, int row, char **json, zg_error *err) {
    zg_renderer *renderer = nullptr;
    ZG_TRY(zg_scene_prepare(scene, nullptr, &renderer, err));
    if (column < 0 || column >= scene->camera.width || row < 0 || row >= scene->camera.height)
        return zg_fail(err, ZG_ERR_USAGE, "pixel %d,%d is outside the picture of %dx%d", column,
                       row, scene->camera.width, scene->camera.height);
    zg_pixel_pick pick;
    ZG_TRY(zg_renderer_pick(renderer, scene, column, row, &pick, err));
    json_object *marks = nullptr;
    ZG_TRY(zg_overlay_pick(renderer, scene, column, row, pick.behind, &marks, err));
    zg_affine unwarp;
    if (zg_affine_invert(&scene->warp, &unwarp))
        zg_affine_point(&unwarp, pick.world, pick.world);

    zg_json_writer out = {json_object_new_object(), false};
    zg_json_put_point(&out, out.root, "world", pick.world);
    json_object *values = zg_json_put(&out, out.root, "values", json_object_new_array());
    json_object *labels = zg_json_put(&out, out.root, "labels", json_object_new_object());
    zg_json_put(&out, out.root, "marks", marks);
    for (int i = 0; i < scene->layer_count; i++) {
        const zg_layer *layer = &scene->layers[i];
        const zg_layer_pick *found = &pick.layers[i];
        char id[ZG_DECIMAL_SIZE];
        if (layer->visible && layer->kind == ZG_LAYER_IMAGE)
            put_values(&out, values, layer, found);
        if (layer->visible && layer->kind == ZG_LAYER_LABELS)
            zg_json_put_text(&out, labels, layer->name,
                             zg_label_id_text(layer, found->hit ? found->id : 0, id));
    }
    return zg_json_finish(&out, json, err);
}
