/* Progressive frames: what a draft can show, what it did show, and loading ahead of it. */
#include <stdlib.h>

#include "base/numbers.h"
#include "render/absence.h"
#include "render/band.h"
#include "render/cull.h"

enum { MOST_COARSENING = 24, FIRST_BATCH_BYTES = 4 << 20, REMOTE_BATCH_BYTES = 64 << 20 };

/* The rest of the cache is left to stand-ins and to the view before. */
static constexpr double DRAFT_SHARE = 0.8;

static zg_status whole_needs(const zg_plan *plan, size_t capacity, bool stand_ins, zg_needs *needs,
                             zg_error *err) {
    /* Outlines and supersampling read a little beyond the picture. */
    int margin = plan->margin + (plan->scene->supersample > 1);
    zg_view view = zg_view_cropped(&plan->view, -margin, -margin, plan->view.width + 2 * margin,
                                   plan->view.height + 2 * margin);
    zg_needs_query query = {plan, &view, 0, plan->cast_count, nullptr, capacity, stand_ins};
    return zg_needs_open(&query, needs, err);
}

zg_status zg_renderer_draft_plan(zg_renderer *renderer, const zg_scene *scene, zg_plan **plan,
                                 zg_draft *draft, zg_error *err) {
    size_t capacity = (size_t)(DRAFT_SHARE * (double)zg_renderer_capacity(renderer));
    zg_status status = ZG_OK;
    for (int coarsen = 0; coarsen < MOST_COARSENING && status == ZG_OK; coarsen++) {
        zg_needs needs;
        ZG_TRY(zg_renderer_plan(renderer, scene, ZG_FOR_PICTURE, coarsen, plan, err));
        status = whole_needs(*plan, capacity, false, &needs, err);
        bool fits = needs.fits;
        draft->too_large = coarsen > 0;
        draft->budget_share =
            coarsen > 0 ? 1 : (double)needs.bytes / (double)zg_renderer_capacity(renderer);
        zg_needs_close(&needs);
        if (fits)
            return ZG_OK;
        zg_plan_close(plan);
    }
    return status;
}

static void report_brick(zg_draft *draft, const zg_volume *volume, const zg_brick_key *key,
                         int level) {
    const int32_t *first = key->brick, end[3] = {first[0] + 1, first[1] + 1, first[2] + 1};
    zg_box box = zg_bricks_box(volume, key->level, first, end);
    if (volume->grid->flat_axis >= 0)
        box.low[2] = box.high[2] = volume->plane;
    zg_affine to_world;
    zg_affine_invert(&volume->to_grid, &to_world);
    double corner[3], edges[3][3] = {{0}};
    zg_affine_point(&to_world, box.low, corner);
    for (int axis = 0; axis < 3; axis++) {
        edges[axis][axis] = box.high[axis] - box.low[axis];
        zg_affine_vector(&to_world, edges[axis], edges[axis]);
    }
    draft->brick(draft->user, level, corner, &edges[0][0]);
}

static void report_tap(const zg_band *band, const zg_volume *volume, const zg_needs *needs,
                       const zg_tap_needs *tap, const int32_t *tables) {
    zg_draft *draft = band->draft;
    size_t bytes = 0;
    const uint8_t *atlas = zg_cache_atlas(band->renderer->cache, &bytes);
    for (size_t i = 0; i < tap->use_count; i++) {
        const zg_brick_use *use = &needs->uses[tap->first_use + i];
        const zg_brick_key *key = &needs->keys[use->key];
        if (use->stands_in)
            continue;
        int64_t entry = use->channel;
        for (int axis = 2; axis >= 0; axis--)
            entry = entry * tap->table.count[axis] + key->brick[axis] - tap->table.first[axis];
        bool resident = needs->slots[use->key] != ZG_NO_SLOT;
        draft->bricks_wanted++;
        draft->bricks_resident += resident;
        draft->complete &= resident;
        draft->holes |= tables[entry] == ZG_NO_SLOT;
        if (tables[entry] == ZG_NO_SLOT || volume != band->plan->volumes)
            continue;
        int level = resident
                        ? key->level
                        : ((const zg_slot *)(atlas + (size_t)tables[entry] * ZG_SLOT_UNIT))->level;
        draft->coarsest_level = ZG_MAX(draft->coarsest_level, level);
        if (draft->brick && use->channel == 0)
            report_brick(draft, volume, key, level);
    }
}

zg_status zg_band_report(const zg_band *band, const zg_needs *needs, zg_error *err) {
    const zg_tap_needs *tap = needs->taps;
    for (int i = 0; i < band->plan->cast_count; i++)
        for (int t = 0; t < band->plan->casts[i].tap_count; t++, tap++) {
            const zg_volume *volume = band->plan->casts[i].taps[t].volume;
            int32_t *tables = malloc(
                (zg_table_size(&tap->table) * (size_t)volume->channel_count + 1) * sizeof *tables);
            if (!tables)
                return zg_out_of_memory(err);
            zg_needs_paint(needs, tap, volume->channel_count, tables);
            report_tap(band, volume, needs, tap, tables);
            free(tables);
        }
    return ZG_OK;
}

typedef struct {
    zg_brick_key key;
    int finer; /* than its image's coarsest stored level */
    double off_centre;
} errand;

static int by_urgency(const void *a, const void *b) {
    const errand *x = a, *y = b;
    return x->finer != y->finer ? x->finer - y->finer
                                : (x->off_centre > y->off_centre) - (x->off_centre < y->off_centre);
}

/* Rounded to pairs of bricks, so that those that share chunks load together. */
static double distance_from_centre(const zg_volume *volume, const zg_camera *camera,
                                   const zg_brick_key *key) {
    double centre[3], sum = 0;
    zg_affine_point(&volume->to_grid, camera->center, centre);
    for (int axis = 0; axis < (volume->grid->flat_axis < 0 ? 3 : 2); axis++) {
        double away =
            ((key->brick[axis] & ~1) + 1) * zg_volume_entry_size(volume, key->level, axis) -
            centre[axis];
        sum += away * away;
    }
    return sum;
}

/* Lists the missing bricks of a tap: its own, and stand-ins from the coarsest stored level and from
 * two levels up. An averaged level is never worth it: it costs more than the level it is made from.
 */
static size_t list_errands(const zg_plan *plan, const zg_tap_plan *tap, const zg_tap_needs *own,
                           zg_needs *needs, errand *errands) {
    int coarsest = tap->volume->grid->stored_levels - 1;
    bool complete = true;
    size_t count = 0;
    for (size_t i = own->use_count; i-- > 0;) { /* its own level comes last */
        const zg_brick_use *use = &needs->uses[own->first_use + i];
        const zg_brick_key *key = &needs->keys[use->key];
        bool helps = !complete && key->level <= coarsest &&
                     (key->level == coarsest || key->level == tap->level + 2);
        if (needs->slots[use->key] != ZG_NO_SLOT || (use->stands_in && !helps))
            continue;
        complete = false;
        needs->slots[use->key] = 0; /* listed */
        errands[count++] = (errand){*key, coarsest - key->level,
                                    distance_from_centre(tap->volume, &plan->scene->camera, key)};
    }
    return count;
}

/* Batches grow, so that the first picture comes soon and the rest at full speed. A remote store has
 * large ones from the start, as each costs a round trip. */
static zg_status run_errands(zg_renderer *renderer, const errand *errands, size_t count,
                             zg_needs *scratch, void (*arrived)(void *), void *user,
                             const zg_io *io, zg_error *err) {
    size_t limit = FIRST_BATCH_BYTES;
    for (size_t first = 0, end = 0; first < count;
         first = end, limit = ZG_MIN(2 * limit, (size_t)REMOTE_BATCH_BYTES)) {
        size_t room = errands[first].key.grid->stored->remote ? REMOTE_BATCH_BYTES : limit,
               bytes = 0;
        room = ZG_MIN(room, zg_renderer_capacity(renderer) / 8);
        for (; end == first ||
               (end < count && bytes < room && errands[end].finer == errands[first].finer);
             end++) {
            const zg_brick_key *key = &errands[end].key;
            scratch->keys[end - first] = *key;
            bytes += key->grid->levels[key->level].slot_bytes;
        }
        ZG_TRY(zg_cache_load(renderer->cache, scratch->keys, end - first, scratch->slots, io, err));
        zg_cache_unpin(renderer->cache, scratch->slots, end - first, false);
        arrived(user);
    }
    return ZG_OK;
}

static zg_status load_by_urgency(zg_renderer *renderer, const zg_plan *plan, zg_needs *needs,
                                 void (*arrived)(void *), void *user, const zg_io *io,
                                 zg_error *err) {
    errand *errands = malloc((needs->key_count + 1) * sizeof *errands);
    if (!errands)
        return zg_out_of_memory(err);
    zg_cache_find(renderer->cache, needs->keys, needs->key_count, needs->slots);
    zg_cache_unpin(renderer->cache, needs->slots, needs->key_count, false);
    /* Only a load of the whole view can tell that all of it is absent. */
    bool whole = true;
    for (size_t i = 0; i < needs->key_count; i++)
        whole &= needs->slots[i] == ZG_NO_SLOT;
    zg_presence before = zg_presence_now(io->counters);
    size_t count = 0;
    const zg_tap_needs *own = needs->taps;
    for (int i = 0; i < plan->cast_count; i++)
        for (int t = 0; t < plan->casts[i].tap_count; t++)
            count += list_errands(plan, &plan->casts[i].taps[t], own++, needs, errands + count);
    qsort(errands, count, sizeof *errands, by_urgency);
    zg_status status = run_errands(renderer, errands, count, needs, arrived, user, io, err);
    free(errands);
    return status == ZG_OK && whole ? zg_absence_check(plan->scene, before, false, io, err)
                                    : status;
}

zg_status zg_renderer_load(zg_renderer *renderer, const zg_scene *scene, void (*arrived)(void *),
                           void *user, const zg_cancel *cancel, zg_error *err) {
    zg_plan *plan = nullptr;
    if (arrived) {
        ZG_TRY(zg_renderer_choose_device(renderer, scene, ZG_FRAMES_OF_A_VIEWER, err));
        ZG_TRY(zg_renderer_draft_plan(renderer, scene, &plan, &(zg_draft){}, err));
    } else {
        ZG_TRY(zg_renderer_plan(renderer, scene, ZG_FOR_PICTURE, 0, &plan, err));
    }
    if (!plan)
        return ZG_OK;
    /* A prefetch must not push out the frame that is being drawn. */
    zg_needs needs;
    zg_io io = zg_renderer_io(renderer, cancel);
    zg_status status =
        whole_needs(plan, arrived ? SIZE_MAX : zg_cache_capacity(renderer->cache) / 2,
                    arrived != nullptr, &needs, err);
    if (needs.fits && arrived)
        status = load_by_urgency(renderer, plan, &needs, arrived, user, &io, err);
    else if (needs.fits && (status = zg_cache_load(renderer->cache, needs.keys, needs.key_count,
                                                   needs.slots, &io, err)) == ZG_OK)
        zg_cache_unpin(renderer->cache, needs.slots, needs.key_count, false);
    zg_needs_close(&needs);
    zg_plan_close(&plan);
    return status;
}
