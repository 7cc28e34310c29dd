#include "render/cull.h"

#include "base/numbers.h"

enum { MOST_PLANES = ZG_MAX_CUTS + 12 };

/* In the level's voxels: more than a kernel's position can be off by. */
static constexpr double MARGIN = 0.15;

typedef struct {
    const zg_volume *volume;
    int level;
    zg_affine to_world;
    zg_clip_plane planes[MOST_PLANES]; /* in level-0 voxels along the grid's axes */
    int plane_count;
    double margin[3];
    zg_box holes[ZG_MAX_TAPS]; /* what coarser levels draw */
    int hole_count;
    zg_brick_visitor *visit;
    void *context;
} search;

int zg_scene_cuts(const zg_scene *scene, zg_clip_plane cuts[ZG_MAX_CUTS]) {
    int count = 0;
    for (int i = 0; i < scene->clip_plane_count; i++)
        cuts[count++] = scene->clip_planes[i];
    for (int side = 0; side < 6; side++) {
        int axis = side / 2;
        zg_clip_plane cut = {.distance = side % 2 ? scene->clip_box.high[axis]
                                                  : -scene->clip_box.low[axis]};
        cut.normal[axis] = side % 2 ? 1 : -1;
        if (isfinite(cut.distance))
            cuts[count++] = cut;
    }
    return count;
}

zg_box zg_bricks_box(const zg_volume *volume, int level, const int32_t first[3],
                     const int32_t end[3]) {
    zg_box box = zg_volume_cover(volume, 0);
    for (int axis = 0; axis < 3; axis++) {
        double size = zg_volume_entry_size(volume, level, axis);
        box.low[axis] = first[axis] * size - 0.5;
        if (end[axis] < volume->grid->levels[level].axes[axis].bricks)
            box.high[axis] = end[axis] * size - 0.5;
    }
    return box;
}

/* Keeps the world's points where sense * (normal . point) <= sense * distance. */
static void add_plane(search *s, const double normal[3], double distance, double sense) {
    zg_clip_plane *plane = &s->planes[s->plane_count++];
    plane->distance = sense * distance;
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++)
            plane->normal[axis] += sense * normal[row] * s->to_world.m[row][axis];
        plane->distance -= sense * normal[row] * s->to_world.m[row][3];
    }
}

static void add_frustum(search *s, const zg_view *view, const zg_cast_plan *cast) {
    for (int side = 0; side < 4; side++) {
        int along = side / 2;
        double edge = side % 2 ? (along ? view->height : view->width) - 1 : 0, normal[3];
        double slope =
            view->eye_distance > 0 ? (edge - view->middle[along]) / view->eye_distance : 0;
        for (int axis = 0; axis < 3; axis++)
            normal[axis] = (along ? view->down : view->right)[axis] / view->pixel_size -
                           slope * view->forward[axis];
        add_plane(s, normal,
                  (double)view->first[along] + view->phase[along] + edge - slope * view->depth,
                  side % 2 ? 1 : -1);
    }
    add_plane(s, view->forward, view->depth + cast->near, -1);
    add_plane(s, view->forward, view->depth + cast->far, 1);
}

/* Tiles lie in the picture whatever their third coordinate: the view is a parallelogram on them. */
static void add_outline(search *s, const zg_view *view) {
    double corners[4][3], normals[4][3] = {{1, 0, 0}, {0, 1, 0}};
    for (int i = 0; i < 4; i++) {
        zg_view_point(view, i & 1 ? view->width - 1 : 0, i & 2 ? view->height - 1 : 0, 0,
                      corners[i]);
        zg_affine_point(&s->volume->to_grid, corners[i], corners[i]);
    }
    for (int i = 1; i <= 2; i++) {
        normals[i + 1][0] = corners[i][1] - corners[0][1];
        normals[i + 1][1] = corners[0][0] - corners[i][0];
    }
    for (int side = 0; side < 8; side++) {
        double sense = side % 2 ? 1 : -1;
        zg_clip_plane plane = {{sense * normals[side / 2][0], sense * normals[side / 2][1], 0},
                               -INFINITY};
        for (int i = 0; i < 4; i++)
            plane.distance = fmax(plane.distance, zg_dot(plane.normal, corners[i]));
        s->planes[s->plane_count++] = plane;
    }
}

static bool inside_hole(const search *s, const zg_box *box) {
    for (int i = 0; i < s->hole_count; i++) {
        bool inside = true;
        for (int axis = 0; axis < 3; axis++)
            inside &= s->holes[i].low[axis] <= box->low[axis] &&
                      box->high[axis] <= s->holes[i].high[axis];
        if (inside)
            return true;
    }
    return false;
}

/* False if the box is outside. Planes that it lies wholly within leave `open`. */
static bool may_meet(const search *s, const zg_box *box, unsigned *open) {
    for (int i = 0; i < s->plane_count; i++) {
        if (!(*open >> i & 1))
            continue;
        double middle = -s->planes[i].distance, radius = 0;
        for (int axis = 0; axis < 3; axis++) {
            middle += s->planes[i].normal[axis] * (box->low[axis] + box->high[axis]) / 2;
            radius += fabs(s->planes[i].normal[axis]) *
                      ((box->high[axis] - box->low[axis]) / 2 + s->margin[axis]);
        }
        if (middle - radius > 0)
            return false;
        if (middle + radius <= 0)
            *open &= ~(1U << i);
    }
    return !inside_hole(s, box);
}

static bool visit_all(const search *s, const int32_t first[3], const int32_t end[3]) {
    int32_t row[3] = {first[0], 0, 0};
    for (row[2] = first[2]; row[2] < end[2]; row[2]++)
        for (row[1] = first[1]; row[1] < end[1]; row[1]++)
            if (!s->visit(s->context, row, end[0] - first[0]))
                return false;
    return true;
}

/* Halves a box of bricks until it is outside the view, inside it, or one brick. */
static bool descend(const search *s, const int32_t first[3], const int32_t end[3], unsigned open) {
    zg_box box = zg_bricks_box(s->volume, s->level, first, end);
    if (!may_meet(s, &box, &open))
        return true;
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (end[axis] - first[axis] > end[longest] - first[longest])
            longest = axis;
    if (end[longest] - first[longest] == 1 || (open == 0 && s->hole_count == 0))
        return visit_all(s, first, end);
    int32_t front_end[3] = {end[0], end[1], end[2]}, back_first[3] = {first[0], first[1], first[2]};
    front_end[longest] = back_first[longest] = first[longest] + (end[longest] - first[longest]) / 2;
    return descend(s, first, front_end, open) && descend(s, back_first, end, open);
}

static void add_holes(search *s, const zg_cast_plan *cast, int tap) {
    zg_box whole = zg_volume_cover(s->volume, 0);
    for (; cast->taps[tap].fallback; tap--) {
        int level = cast->taps[tap - 1].level;
        zg_box *hole = &s->holes[s->hole_count++];
        *hole = zg_volume_cover(s->volume, level);
        for (int axis = 0; axis < 3; axis++) {
            double margin = MARGIN * s->volume->grid->levels[level].axes[axis].scale;
            bool flat = axis == 2 && s->volume->grid->flat_axis >= 0;
            hole->low[axis] += flat || hole->low[axis] <= whole.low[axis] ? -INFINITY : margin;
            hole->high[axis] += flat || hole->high[axis] >= whole.high[axis] ? INFINITY : -margin;
        }
    }
}

/* The bricks that meet a box. One that only touches it is left out: a ray on the very face between
 * two parts is within the table's tolerance of both. */
static bool bricks_within(const search *s, const zg_box *box, int32_t first[3], int32_t end[3]) {
    for (int axis = 0; axis < 3; axis++) {
        double size = zg_volume_entry_size(s->volume, s->level, axis);
        double last = (double)(s->volume->grid->levels[s->level].axes[axis].bricks - 1);
        if (!(box->low[axis] < box->high[axis]))
            return false;
        first[axis] = (int32_t)ZG_CLAMP(floor((box->low[axis] + 0.5) / size), 0, last);
        end[axis] =
            (int32_t)ZG_CLAMP(ceil((box->high[axis] + 0.5) / size), first[axis] + 1, last + 1);
    }
    return true;
}

bool zg_cull(const zg_plan *plan, const zg_cast_plan *cast, int tap, int level, const zg_view *view,
             const zg_box *part, zg_brick_visitor *visit, void *context) {
    const zg_volume *volume = cast->taps[tap].volume, *primary = cast->taps[0].volume;
    search s = {.volume = volume, .level = level, .visit = visit, .context = context};
    zg_affine_invert(&volume->to_grid, &s.to_world);
    zg_box box = zg_volume_cover(volume, cast->taps[tap].level);
    for (int axis = 0; axis < 3; axis++) {
        s.margin[axis] = MARGIN * volume->grid->levels[level].axes[axis].scale;
        box.low[axis] -= s.margin[axis];
        box.high[axis] += s.margin[axis];
        if (part && volume == primary) {
            box.low[axis] = fmax(box.low[axis], part->low[axis]);
            box.high[axis] = fmin(box.high[axis], part->high[axis]);
        } else if (part) {
            const double *row = primary->to_grid.m[axis];
            add_plane(&s, row, part->low[axis] - row[3], -1);
            add_plane(&s, row, part->high[axis] - row[3], 1);
        }
    }
    if (volume->grid->flat_axis >= 0) {
        add_outline(&s, view);
    } else {
        zg_clip_plane cuts[ZG_MAX_CUTS];
        for (int i = zg_scene_cuts(plan->scene, cuts) - 1; i >= 0; i--)
            add_plane(&s, cuts[i].normal, cuts[i].distance, 1);
        add_frustum(&s, view, cast);
    }
    add_holes(&s, cast, tap);
    int32_t first[3], end[3];
    return !bricks_within(&s, &box, first, end) ||
           descend(&s, first, end, (1U << s.plane_count) - 1);
}
