/* A cast that needs more bricks than fit. Space is halved until a part fits, and the parts are
 * drawn front to back. A ray stops at the first brick that is not in a pass, and resumes in a later
 * one. */
#include "base/numbers.h"
#include "render/band.h"

/* Rounding can put a ray's own order of parts at odds with ours; another round then finishes it. */
enum { MOST_ROUNDS = 4 };

typedef struct {
    zg_band *band;
    int index;
    const zg_cast_plan *cast;
    const zg_volume *volume; /* of its first tap, whose grid the parts are cut in */
    bool waiting;            /* after the last pass */
} passes;

/* Around every tap, so that nothing lies outside all the parts. */
static zg_box whole_space(const passes *p) {
    zg_box all = zg_volume_cover(p->volume, 0);
    for (int t = 0; t < p->cast->tap_count; t++) {
        const zg_layer *layer = p->cast->taps[t].volume->layer;
        if (layer == p->volume->layer)
            continue;
        zg_affine to_primary = zg_affine_then(&layer->to_world, &p->volume->to_grid);
        zg_box box = zg_image_box(layer->image);
        box = zg_affine_box(&to_primary, &box);
        for (int axis = 0; axis < 3; axis++) {
            all.low[axis] = fmin(all.low[axis], box.low[axis]);
            all.high[axis] = fmax(all.high[axis], box.high[axis]);
        }
    }
    return all;
}

/* Level-0 voxels in a chunk of the stored level that the first tap reads. */
static double chunk_size(const passes *p, int axis) {
    const zg_grid *grid = p->volume->grid;
    const zg_level *level =
        &grid->stored->levels[ZG_MIN(p->cast->taps[0].level, grid->stored_levels - 1)];
    int image_axis = grid->stored->space_axis[grid->space[axis]];
    return image_axis < 0 ? 1 : (double)level->chunk[image_axis] * level->scale[image_axis];
}

/* A multiple of `unit` near the middle, if there is one inside. */
static bool middle_of(const zg_box *part, int axis, double unit, double *face) {
    *face = round(((part->low[axis] + part->high[axis]) / 2 + 0.5) / unit) * unit - 0.5;
    return part->low[axis] < *face && *face < part->high[axis];
}

/* Cuts where the fewest chunks are shared: across the axis with the most of them, between bricks,
 * and between chunks if it can. Returns the axis, or -1 if the part is one brick. */
static int find_cut(const passes *p, const zg_box *part, double *face) {
    int level = p->cast->taps[0].level, best = -1;
    for (int t = 1; t < p->cast->tap_count; t++)
        if (p->cast->taps[t].volume == p->volume)
            level = ZG_MIN(level, p->cast->taps[t].level);
    double most = 0;
    for (int axis = 0; axis < (p->volume->grid->flat_axis < 0 ? 3 : 2); axis++) {
        double brick = zg_volume_entry_size(p->volume, level, axis), chunk = chunk_size(p, axis),
               cut = 0;
        double chunks = (part->high[axis] - part->low[axis]) / chunk;
        if (chunks > most && (middle_of(part, axis, brick * fmax(1, round(chunk / brick)), &cut) ||
                              middle_of(part, axis, brick, &cut))) {
            most = chunks;
            best = axis;
            *face = cut;
        }
    }
    return best;
}

static bool low_side_first(const passes *p, int axis, double face) {
    const zg_view *view = &p->band->view;
    const double *row = p->volume->to_grid.m[axis];
    if (view->eye_distance == 0)
        return zg_dot(row, view->forward) >= 0;
    double eye[3];
    zg_view_point(view, view->middle[0], view->middle[1], -view->eye_distance, eye);
    return zg_dot(row, eye) + row[3] < face;
}

static zg_status run_pass(passes *p, zg_needs *needs, zg_error *err) {
    zg_band *band = p->band;
    zg_cache *cache = band->renderer->cache;
    ZG_TRY(zg_cache_load(cache, needs->keys, needs->key_count, needs->slots, &band->io, err));
    zg_cast_options options = {
        ZG_STEP_CASTS_RAYS(p->cast->kind) ? band->plan->plane_count : ZG_NO_PLANE, false};
    zg_write_cast(&band->writer, p->cast, needs, needs->taps, &options);
    zg_status status = zg_band_run(band, needs, false, &p->waiting, err);
    zg_cache_unpin(cache, needs->slots, needs->key_count, false);
    return status;
}

static zg_status draw_part(passes *p, const zg_box *part, zg_error *err) {
    zg_band *band = p->band;
    zg_needs_query query = {
        band->plan, &band->view, p->index, 1, part, zg_renderer_capacity(band->renderer), false};
    zg_needs needs;
    ZG_TRY(zg_check_cancel(band->io.cancel, err));
    ZG_TRY(zg_needs_open(&query, &needs, err));
    bool fits = needs.fits;
    zg_status status = fits && needs.key_count > 0 ? run_pass(p, &needs, err) : ZG_OK;
    zg_needs_close(&needs);
    if (fits)
        return status;

    double face = 0;
    int axis = find_cut(p, part, &face);
    if (axis < 0)
        return zg_fail(err, ZG_ERR_LIMIT,
                       "--memory is too small to hold one brick of each of the %d channels of '%s'",
                       p->cast->channel_count, p->volume->layer->name);
    zg_box halves[2] = {*part, *part};
    halves[0].high[axis] = halves[1].low[axis] = face;
    int first = !low_side_first(p, axis, face);
    ZG_TRY(draw_part(p, &halves[first], err));
    return draw_part(p, &halves[!first], err);
}

zg_status zg_band_cast_in_passes(zg_band *band, int cast, zg_error *err) {
    const zg_plan *plan = band->plan;
    passes p = {band, cast, &plan->casts[cast], plan->casts[cast].taps[0].volume, false};
    zg_box space = whole_space(&p);
    if (!ZG_STEP_CASTS_RAYS(p.cast->kind))
        return draw_part(&p, &space, err);
    zg_write_fill(&band->writer, plan->plane_count, band->job.plane_count - plan->plane_count,
                  -INFINITY);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        ZG_TRY(draw_part(&p, &space, err));
        if (!p.waiting)
            return ZG_OK;
    }
    return zg_fail(err, ZG_ERR_LIMIT,
                   "the rays through '%s' could not be finished in passes: raise --memory",
                   p.volume->layer->name);
}
