#include "brick/grid.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "align/contract.h"
#include "base/numbers.h"
#include "brick/layout.h"
#include "image/averaged.h"

enum {
    BRICK_SHIFT = 5,
    TILE_SHIFT = 8,
    /* Up to this many bricks on an axis are measured one by one; more get the worst case. */
    MEASURED_BRICKS = 256,
    MOST_REACH = 12
};

/* Kernels hold positions in 32-bit integers. */
static const int64_t LONGEST_AXIS = INT32_MAX - (2 << TILE_SHIFT);

typedef struct {
    zg_grid *grid;
    int level, axis;
} fitting;

static int64_t base_size(const zg_grid *grid, int axis) {
    return zg_image_size(grid->image, grid->image->space_axis[grid->space[axis]]);
}

/* floor(u + margin) at the low face of `cell`, or at the end of level 0 if that comes first. */
static int64_t voxel_at_face(const zg_grid *grid, int level, int axis, int64_t cell,
                             double margin) {
    int64_t start = ZG_MIN(cell, grid->cells[axis]) << grid->block_shift[axis];
    double face = (double)ZG_MIN(start, base_size(grid, axis)) - 0.5;
    double u = zg_grid_voxel_at(grid, level, axis, face) + margin;
    return (int64_t)floor(fmin(fmax(u, -0x1p52), 0x1p52));
}

int64_t zg_grid_corner(const zg_grid *grid, int level, int axis, int64_t brick) {
    if (grid->space[axis] == grid->flat_axis)
        return 0;
    int64_t cell = brick * grid->levels[level].axes[axis].span;
    return voxel_at_face(grid, level, axis, cell, -(grid->reach + ZG_GRID_SLACK));
}

static int64_t voxels_needed(const fitting *fit, int64_t brick) {
    const zg_grid *grid = fit->grid;
    const zg_grid_axis *cut = &grid->levels[fit->level].axes[fit->axis];
    int64_t end = brick == cut->bricks - 1 ? grid->cells[fit->axis] : (brick + 1) * cut->span;
    int64_t last = voxel_at_face(grid, fit->level, fit->axis, end, grid->reach + ZG_GRID_SLACK) + 1;
    return last + 1 - zg_grid_corner(grid, fit->level, fit->axis, brick);
}

/* Cuts the axis into `bricks`, and returns the voxels that the fullest needs. */
static int64_t cut_into(const fitting *fit, int64_t bricks) {
    const zg_grid *grid = fit->grid;
    zg_grid_axis *cut = &fit->grid->levels[fit->level].axes[fit->axis];
    cut->bricks = bricks;
    int64_t most = voxels_needed(fit, bricks - 1);
    double pitch = ldexp((double)cut->span, grid->block_shift[fit->axis]) / cut->scale;
    bool all_alike = pitch == floor(pitch);
    if (bricks > MEASURED_BRICKS && !all_alike)
        return ZG_MAX(most, (int64_t)ceil(pitch + 2 * (grid->reach + ZG_GRID_SLACK)) + 2);
    for (int64_t brick = 0; brick < (all_alike ? 1 : bricks - 1); brick++) {
        int64_t needed = voxels_needed(fit, brick);
        most = ZG_MAX(most, needed);
    }
    return most;
}

/* The last brick takes on the tail if that fits `limit` and wastes no more than another brick. */
static int64_t cut_with_span(const fitting *fit, int64_t span, int64_t limit) {
    zg_grid_axis *cut = &fit->grid->levels[fit->level].axes[fit->axis];
    cut->span = span;
    int64_t by_cells = zg_ceil_div(fit->grid->cells[fit->axis], span);
    int64_t by_voxels = zg_ceil_div(cut->size, INT64_C(1) << fit->grid->block_shift[fit->axis]);
    int64_t plain = cut_into(fit, by_cells);
    if (by_voxels >= by_cells)
        return plain;
    int64_t with_tail = cut_into(fit, by_voxels);
    if (with_tail <= limit && with_tail * by_voxels <= plain * by_cells)
        return with_tail;
    cut->bricks = by_cells;
    return plain;
}

static zg_status fit_axis(const fitting *fit, zg_error *err) {
    zg_grid *grid = fit->grid;
    zg_grid_axis *cut = &grid->levels[fit->level].axes[fit->axis];
    int64_t block = INT64_C(1) << grid->block_shift[fit->axis], cells = grid->cells[fit->axis];
    int64_t limit = block + block * 3 / 16 + 2 * grid->reach;
    int64_t previous = fit->level ? grid->levels[fit->level - 1].axes[fit->axis].span : 1;
    /* Once a brick spans every cell, spans stop growing, so that they cannot overflow. */
    double most = previous >= cells ? 1 : (double)ZG_MAX(zg_ceil_div(cells, previous), 2);
    int64_t multiple = (int64_t)fmin(fmax(floor(cut->scale / (double)previous + 0.5), 1), most);
    int64_t slot = cut_with_span(fit, previous * multiple, limit);
    while (slot > limit && multiple > 1)
        slot = cut_with_span(fit, previous * --multiple, limit);
    if (slot > 2 * block)
        return zg_fail(err, ZG_ERR_UNSUPPORTED,
                       "level %d of '%s' is finer along %c than the level before it", fit->level,
                       grid->image->name, "xyz"[grid->space[fit->axis]]);
    cut->slot = (int)slot;
    return ZG_OK;
}

static zg_box cover_of(const zg_image *image, int level) {
    zg_box cover = zg_image_box(image);
    const zg_level *array = &image->levels[level];
    for (int i = 0; i < 3; i++) {
        int axis = image->space_axis[i];
        zg_breach breaches[ZG_MAX_BREACHES];
        int count = axis < 0 ? 0 : zg_contract_breaches(image, level, axis, breaches);
        for (int k = 0; k < count; k++) {
            double end = (double)array->shape[axis] - 0.5;
            if (breaches[k].kind == ZG_BREACH_SHIFT)
                cover.low[i] = fmax(cover.low[i], zg_level_to_base(array, axis, -0.5));
            if (breaches[k].kind == ZG_BREACH_END)
                cover.high[i] = fmin(cover.high[i], zg_level_to_base(array, axis, end));
        }
    }
    return cover;
}

static zg_status fit_level(zg_grid *grid, int level, zg_error *err) {
    const zg_level *array = &grid->image->levels[level];
    zg_grid_level *fitted = &grid->levels[level];
    for (int i = 0; i < 3; i++) {
        int axis = grid->image->space_axis[grid->space[i]];
        zg_grid_axis *cut = &fitted->axes[i];
        *cut = (zg_grid_axis){.size = 1, .scale = 1, .span = 1, .bricks = 1, .slot = 1};
        if (axis >= 0) {
            cut->size = array->shape[axis];
            cut->scale = array->scale[axis];
            cut->shift = array->shift[axis];
        }
        if (grid->space[i] != grid->flat_axis)
            ZG_TRY(fit_axis(&(fitting){grid, level, i}, err));
    }
    /* An averaged level knows no more of the data than the one that it is made from. */
    fitted->cover = cover_of(grid->stored, ZG_MIN(level, grid->stored_levels - 1));
    /* The cache puts one unit of its own before each slot. */
    size_t bytes = zg_slot_layout_of(grid, level).bytes + ZG_SLOT_UNIT;
    fitted->slot_bytes = ZG_MAX(bytes, ZG_LEAST_SLOT_BYTES);
    return ZG_OK;
}

static void lay_out_cells(zg_grid *grid) {
    for (int i = 0, next = 0; i < 3; i++)
        grid->space[i == grid->flat_axis ? 2 : next++] = i;
    for (int i = 0; i < 3; i++) {
        bool flat = grid->space[i] == grid->flat_axis;
        grid->block_shift[i] = flat ? 0 : grid->flat_axis < 0 ? BRICK_SHIFT : TILE_SHIFT;
        grid->cells[i] = flat ? 1 : zg_ceil_div(base_size(grid, i), 1 << grid->block_shift[i]);
    }
}

zg_status zg_grid_open(const zg_image *image, bool labels, int flat_axis, int reach, zg_grid **grid,
                       zg_error *err) {
    assert(reach >= 0 && (flat_axis >= 0 || reach <= MOST_REACH));
    for (int axis = 0; axis < image->rank; axis++)
        if (zg_image_size(image, axis) > LONGEST_AXIS)
            return zg_fail(err, ZG_ERR_LIMIT,
                           "axis '%s' of '%s' is %" PRId64 " long, and the limit is %" PRId64,
                           image->axes[axis].name, image->name, zg_image_size(image, axis),
                           LONGEST_AXIS);
    zg_grid *made = malloc(sizeof *made);
    if (!made)
        return zg_out_of_memory(err);
    *made = (zg_grid){.image = image,
                      .stored = image,
                      .stored_levels = image->level_count,
                      .labels = labels,
                      .flat_axis = flat_axis,
                      .reach = reach};
    lay_out_cells(made);
    zg_status status = labels ? ZG_OK : zg_averaged_open(image, flat_axis, &made->averaged, err);
    if (made->averaged)
        made->image = made->averaged;
    for (int level = 0; level < made->image->level_count && status == ZG_OK; level++)
        status = fit_level(made, level, err);
    if (status != ZG_OK)
        zg_grid_close(&made);
    *grid = made;
    return status;
}

void zg_grid_close(zg_grid **grid) {
    if (*grid)
        zg_image_close(&(*grid)->averaged);
    free(*grid);
    *grid = nullptr;
}
