#include "render/overlay_pass.h"

#include <stdlib.h>

#include "marks/density.h"
#include "scene/marks_layer.h"

enum {
    ALWAYS_WHOLE = 1 << 16, /* marks: so few cost less to draw than their tone would */
    TABLE_SPAN = 16,        /* the crowding at which a table's last mark is gone */
    GENERATOR_SPAN = 64,
    MOST_GENERATED = 64 /* crowding that may be drawn whole when the hand-off is held */
};

/* Marks to a pixel up to which all are drawn. A smaller set can afford more. */
static double affordable_density(int64_t shown) {
    return 0.04 * ZG_CLAMP(8e6 / (double)shown, 0.6, 100);
}

static int64_t floor_div(int64_t a, int64_t b) {
    return a / b - (a % b < 0);
}

static int64_t tiles_along(const zg_view *view, int side) {
    int64_t last = view->first[side] + (side ? view->height : view->width) - 1;
    return floor_div(last, ZG_TILE) - floor_div(view->first[side], ZG_TILE) + 1;
}

size_t zg_view_tile_count(const zg_view *view) {
    return (size_t)(tiles_along(view, 0) * tiles_along(view, 1));
}

void zg_view_tile(const zg_view *view, size_t index, int64_t low[2], int64_t high[2]) {
    int64_t across = tiles_along(view, 0),
            place[2] = {(int64_t)index % across, (int64_t)index / across};
    for (int side = 0; side < 2; side++) {
        int64_t start = (floor_div(view->first[side], ZG_TILE) + place[side]) * ZG_TILE;
        low[side] = ZG_MAX(start, view->first[side]);
        high[side] =
            ZG_MIN(start + ZG_TILE, view->first[side] + (side ? view->height : view->width));
    }
}

/* Which samples of the density pyramid to draw. */
typedef struct {
    int step, margin, channels; /* the first two in pixels */
    double cell;                /* the size in pixels that levels are chosen for */
} sampling;

/* A plain slice of the pyramid, with a pixel for each sample. */
static void frame_density(const zg_view *view, const sampling *how, zg_field *field,
                          zg_scene *scene) {
    zg_camera *camera = &scene->camera;
    camera->pixel_size = view->pixel_size * how->step;
    for (int side = 0; side < 2; side++) {
        int64_t end = view->first[side] + (side ? view->height : view->width) + how->margin;
        field->first[side] = floor_div(view->first[side] - how->margin, how->step);
        field->size[side] = (int)(floor_div(end - 1, how->step) - field->first[side] + 1);
        /* Rounded here, so that no pan can round it another way. */
        double phase = round((view->phase[side] + (how->step - 1) / 2.0) / how->step * 0x1p16);
        camera->center[side] =
            ((double)field->first[side] + (field->size[side] - 1) / 2.0 + phase * 0x1p-16) *
            camera->pixel_size;
    }
    camera->width = field->size[0];
    camera->height = field->size[1];
    field->channels = how->channels;
    scene->lod_bias = how->cell / how->step;
}

static zg_status draw_density(const zg_overlay_frame *frame, const zg_density *density,
                              const sampling *how, zg_field *field, zg_level_mix *levels,
                              zg_error *err) {
    zg_channel_style channels[ZG_TONE_CHANNELS];
    for (int i = 0; i < how->channels; i++)
        channels[i] = (zg_channel_style){
            .index = i, .visible = true, .window = {0, 1}, .gamma = 1, .color = "white"};
    zg_scene *scene = calloc(1, sizeof *scene);
    if (!scene)
        return zg_out_of_memory(err);
    scene->slab = INFINITY;
    scene->clip_box = (zg_box){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    scene->level = -1;
    scene->level_blend = frame->scene->level_blend;
    scene->steps_per_voxel = scene->supersample = scene->layer_count = 1;
    zg_layer *layer = scene->layers;
    layer->visible = layer->flat = true;
    layer->channels = channels;
    layer->channel_count = how->channels;
    layer->image = layer->stored = density->image;
    layer->to_world = density->image->to_world;
    layer->box = zg_image_box(density->image);
    frame_density(frame->view, how, field, scene);
    field->values = malloc(sizeof(float) * field->size[0] * field->size[1] * field->channels);
    zg_target target = {.values = field->values};
    zg_status status = field->values
                           ? zg_renderer_draw(frame->renderer, scene, &target, frame->cancel, err)
                           : zg_out_of_memory(err);
    if (status == ZG_OK && levels)
        status = zg_renderer_levels(frame->renderer, scene, 0, levels, err);
    free(scene);
    return status;
}

static zg_status take_density(const zg_view *view, const zg_mark_pass *pass,
                              const zg_density **density, zg_error *err) {
    double middle[2];
    for (int side = 0; side < 2; side++)
        middle[side] = ((double)view->first[side] + view->middle[side]) * view->pixel_size;
    return zg_density_take(pass->look, &pass->lens, middle, view->pixel_size, density, err);
}

/* How many times as crowded marks are held to be as they are, while the keep fraction is frozen. */
static double held_crowding(const zg_scene *scene, const zg_mark_style *style) {
    double ratio = style->keep_pixel_size / scene->camera.pixel_size;
    return ratio > 0 && isfinite(ratio) ? ratio * ratio : 1;
}

static zg_status open_generated(const zg_overlay_frame *frame, const zg_mark_style *style,
                                zg_mark_pass *pass, zg_level_mix *levels, zg_error *err) {
    const zg_mark_generator *generator = &pass->marks->generator;
    pass->blend = ZG_BLEND_OVER;
    if (!generator->tone)
        return ZG_OK;
    double size = frame->scene->camera.pixel_size / generator->full_pixel_size;
    double crowding = size * size / fabs(zg_lens_area(&pass->lens));
    if (!style->hand_off && !(crowding <= MOST_GENERATED))
        return zg_fail(err, ZG_ERR_LIMIT,
                       "without the hand-off, generated marks need a pixel size below %.3g",
                       frame->scene->camera.pixel_size * sqrt(MOST_GENERATED / crowding));
    if (style->hand_off)
        pass->threshold = zg_keep_threshold(
            (float)fmin(crowding * held_crowding(frame->scene, style), 1e9), GENERATOR_SPAN);
    if (!(crowding * pass->threshold <= 2 * MOST_GENERATED) && pass->threshold > 0)
        return zg_fail(err, ZG_ERR_LIMIT,
                       "--mark-keep-at keeps too many marks for this pixel size");
    pass->tone_scale = style->tone_lock;
    const zg_density *density = nullptr;
    ZG_TRY(take_density(frame->view, pass, &density, err));
    /* Cells a little coarser than pixels churn least: finer ones alias, and coarser ones blur. */
    sampling how = {.step = 1, .channels = density->channels, .cell = 1.17};
    zg_status status = draw_density(frame, density, &how, &pass->tone, levels, err);
    zg_density_put_back(pass->look, density);
    return status;
}

/* The part of a view in which marks are dropped, and so tone is needed. It may have no pixels. */
static zg_view thinned_part(const zg_view *view, const zg_field *keep) {
    int low[2] = {keep->size[0], keep->size[1]}, high[2] = {-1, -1};
    for (int row = 0; row < keep->size[1]; row++)
        for (int column = 0; column < keep->size[0]; column++)
            if (keep->values[row * keep->size[0] + column] < ZG_KEEP_ALL) {
                low[0] = ZG_MIN(low[0], column);
                high[0] = ZG_MAX(high[0], column);
                low[1] = ZG_MIN(low[1], row);
                high[1] = row;
            }
    for (int side = 0; side < 2; side++) {
        int start = (int)(keep->first[side] * ZG_KEEP_STEP - view->first[side]);
        low[side] = ZG_MAX(start + (low[side] - 1) * ZG_KEEP_STEP, 0);
        high[side] =
            ZG_MIN(start + (high[side] + 2) * ZG_KEEP_STEP, side ? view->height : view->width);
    }
    return zg_view_cropped(view, low[0], low[1], high[0] - low[0], high[1] - low[1]);
}

/* The keep threshold follows the density of a much coarser level than the tone does. */
static zg_status draw_table_fields(const zg_overlay_frame *frame, const zg_mark_style *style,
                                   const zg_density *density, zg_mark_pass *pass,
                                   zg_level_mix *levels, zg_error *err) {
    float radius = 0, ink = zg_lens_mean_ink(&pass->lens, pass->marks, pass->pixel_size, &radius);
    double grain = ZG_CLAMP(radius / 1.5, 1, 16); /* wider marks make a coarser tone */
    double cells = pass->pixel_size / density->cell, held = held_crowding(frame->scene, style);
    sampling tone = {ZG_TONE_STEP, 2 * ZG_TONE_STEP, density->channels, ZG_DENSITY_CELL * grain};
    sampling keep = {ZG_KEEP_STEP, 2 * ZG_STROKE_PIECE + (int)fmin(5 * radius, 1024), 1,
                     ZG_CLAMP(2 * ZG_KEEP_STEP * grain * sqrt(held), 1, 512)};
    ZG_TRY(draw_density(frame, density, &keep, &pass->keep, nullptr, err));
    float to_crowding =
        (float)(cells * cells * held * grain * grain / affordable_density(pass->look->shown));
    float *values = pass->keep.values;
    for (int i = 0; i < pass->keep.size[0] * pass->keep.size[1]; i++)
        values[i] = zg_keep_threshold(values[i] * to_crowding, TABLE_SPAN);
    pass->tone_scale = style->tone_lock ? (float)(cells * cells) * ink : 0;
    zg_view part = levels ? *frame->view : thinned_part(frame->view, &pass->keep);
    zg_overlay_frame cropped = *frame;
    cropped.view = &part;
    if (part.width <= 0 || part.height <= 0)
        return ZG_OK;
    return draw_density(&cropped, density, &tone, &pass->tone, levels, err);
}

/* Tone has no depth, so marks that something may hide are all drawn. */
static bool may_be_hidden(const zg_scene *scene) {
    bool opaque_images = scene->mode == ZG_MODE_ISO || scene->mode == ZG_MODE_COMPOSITE;
    for (const zg_layer *layer = scene->layers;
         scene->mode != ZG_MODE_SLICE && layer < scene->layers + scene->layer_count; layer++)
        if (layer->visible &&
            (layer->kind == ZG_LAYER_LABELS || (layer->kind == ZG_LAYER_IMAGE && opaque_images)))
            return true;
    return false;
}

/* Marks that the world makes wide are solid things, which neither pale nor become tone. */
static float smallness_of(const zg_mark_pass *pass) {
    const zg_marks *marks = pass->marks;
    const zg_radius_rule *rule = marks->stroke_share > 0.5 ? &pass->lens.stroke : &pass->lens.point;
    double radius = (rule->world + rule->per_column * marks->mean_radius) / pass->pixel_size;
    double share = ZG_CLAMP(log2(4 / radius) / 2, 0, 1);
    return (float)(share * share * (3 - 2 * share));
}

static zg_status open_table(const zg_overlay_frame *frame, const zg_layer *layer,
                            const zg_crowd_key *crowd, zg_mark_pass *pass, zg_level_mix *levels,
                            zg_error *err) {
    const zg_lens *lens = &pass->lens;
    bool deep = frame->scene->mode != ZG_MODE_SLICE && !layer->flat;
    bool colored = zg_look_has_colors(pass->look);
    pass->has_relief = deep && pass->look->coloring != ZG_COLOR_BY_DENSITY &&
                       lens->point.pixels + lens->stroke.pixels == 0;
    pass->blend = pass->has_relief || (deep && colored) ? ZG_BLEND_OVER
                  : colored                             ? ZG_BLEND_SUM
                                                        : ZG_BLEND_COUNT;
    pass->smallness = smallness_of(pass);

    float radius = 0, ink = zg_lens_mean_ink(lens, pass->marks, pass->pixel_size, &radius);
    double side = 2 * radius + 1, neighbours = 0;
    double edge = sqrt(zg_affine_edge(&layer->to_world, (int)(crowd->depth_axis + 1) % 3) *
                       zg_affine_edge(&layer->to_world, (int)(crowd->depth_axis + 2) % 3));
    ZG_TRY(
        zg_crowd_neighbours(pass->look, crowd, side * pass->pixel_size / edge, &neighbours, err));
    /* A stroke's neighbours along its own line do not overlap it. */
    double overlap =
        neighbours * ink / (side * side) - pass->marks->stroke_share * 2 * radius / side;
    if (pass->marks->table.role[ZG_ROLE_PARENT] >= 0 && pass->look->shown <= ALWAYS_WHOLE)
        overlap = 0; /* a traced cell is one solid thing */
    pass->curve = zg_tone_curve_for((float)overlap * pass->smallness);

    if (!layer->marks.hand_off || pass->look->shown <= ALWAYS_WHOLE || pass->smallness == 0 ||
        may_be_hidden(frame->scene))
        return ZG_OK;
    const zg_density *density = nullptr;
    ZG_TRY(take_density(frame->view, pass, &density, err));
    zg_status status = draw_table_fields(frame, &layer->marks, density, pass, levels, err);
    zg_density_put_back(pass->look, density);
    return status;
}

zg_status zg_pass_open(const zg_overlay_frame *frame, const zg_layer *layer, zg_mark_pass *pass,
                       zg_level_mix *levels, zg_error *err) {
    const zg_view *view = frame->view;
    *pass = (zg_mark_pass){.marks = layer->mark_set,
                           .pixel_size = view->pixel_size,
                           .phase = {view->phase[0], view->phase[1]},
                           .has_depth = frame->has_depth,
                           .opacity = (float)layer->marks.opacity,
                           .threshold = ZG_KEEP_ALL};
    zg_crowd_key crowd;
    zg_layer_lens(frame->scene, layer, view, &pass->lens, &crowd);
    ZG_TRY(zg_layer_look(frame->scene, layer, &pass->map, &pass->look, err));
    return pass->marks->generator.generate ? open_generated(frame, &layer->marks, pass, levels, err)
                                           : open_table(frame, layer, &crowd, pass, levels, err);
}

void zg_pass_close(zg_mark_pass *pass) {
    zg_look_put_back(pass->look);
    free(pass->tone.values);
    free(pass->keep.values);
}
