#include "marks/lens.h"

#include <string.h>

bool zg_lens_is_plain(const zg_lens *lens, const zg_marks *marks) {
    return !marks->table.links && lens->plane_count == 0 && isinf(lens->now[1]) &&
           lens->point.per_column == 0;
}

static double world_radius(const zg_radius_rule *rule, const zg_marks *marks, size_t mark) {
    return rule->world + (marks->radii ? rule->per_column * marks->radii[mark] : 0);
}

static float full_radius(const zg_radius_rule *rule, float from_world, bool is_stroke) {
    float radius = (float)rule->pixels + from_world;
    return ZG_CLAMP(radius, is_stroke ? ZG_LEAST_STROKE : ZG_LEAST_POINT, 1e9F);
}

float zg_lens_radius(const zg_radius_rule *rule, double value, double pixel_size, bool is_stroke) {
    return full_radius(rule, (float)((rule->world + rule->per_column * value) / pixel_size),
                       is_stroke);
}

float zg_lens_mean_ink(const zg_lens *lens, const zg_marks *marks, double pixel_size,
                       float *radius) {
    float point = zg_lens_radius(&lens->point, marks->mean_radius, pixel_size, false);
    float stroke = zg_lens_radius(&lens->stroke, marks->mean_radius, pixel_size, true);
    float share = (float)marks->stroke_share, ink = (1 - share) * zg_shape_ink(false, point, 0);
    *radius = share * stroke + (1 - share) * point;
    if (share == 0)
        return ink;
    double scale = hypot(zg_length(lens->across[0]), zg_length(lens->across[1])) * M_SQRT1_2;
    float length = (float)(marks->mean_length * scale / pixel_size) / share;
    return ink + share * zg_shape_ink(true, stroke, fmaxf(length, 1e-6F));
}

/* Narrows `span`, a part of 0 to 1, to where a linear function with these ends is at most 0. */
static bool keep_inside(double from, double to, double span[2]) {
    if (from > 0 && to > 0)
        return false;
    if (from > 0)
        span[0] = fmax(span[0], from / (from - to));
    else if (to > 0)
        span[1] = fmin(span[1], from / (from - to));
    return span[0] <= span[1];
}

static double between(double from, double to, double share) {
    return share == 1 ? to : from + (to - from) * share;
}

bool zg_lens_project(const zg_lens *lens, const double from[3], const double to[3],
                     const double radii[2], double pixel_size, zg_shape *shape) {
    double span[2] = {0, 1};
    for (int i = 0; i < lens->plane_count; i++) {
        bool soft = i < lens->slice_planes;
        if (!keep_inside(zg_lens_row(lens->planes[i], from) - (soft ? radii[0] : 0),
                         zg_lens_row(lens->planes[i], to) - (soft ? radii[1] : 0), span))
            return false;
    }
    shape->is_stroke = from != to;
    for (int end = 0; end <= shape->is_stroke; end++) {
        double at[3], radius = between(radii[0], radii[1], span[end]), outside = 0;
        for (int axis = 0; axis < 3; axis++)
            at[axis] = between(from[axis], to[axis], span[end]);
        /* A slice shows its section of a ball. */
        for (int i = 0; !shape->is_stroke && i < lens->slice_planes; i++)
            outside = fmax(outside, zg_lens_row(lens->planes[i], at));
        if (outside > 0)
            radius = sqrt(fmax(radius * radius - outside * outside, 0));
        double behind = zg_lens_row(lens->behind, at), *place = shape->at[end];
        for (int side = 0; side < 2; side++)
            place[side] = zg_lens_row(lens->across[side], at);
        if (lens->eye_distance > 0) {
            double shrink = lens->eye_distance / (lens->eye_distance + behind);
            for (int side = 0; side < 2; side++)
                place[side] = lens->axis[side] + (place[side] - lens->axis[side]) * shrink;
            radius *= shrink;
        }
        shape->behind[end] = (float)behind;
        shape->radius[end] = (float)(radius / pixel_size);
    }
    return true;
}

bool zg_lens_unproject(const zg_lens *lens, const double place[2], double z, double at[2]) {
    const double *right = lens->across[0], *down = lens->across[1];
    double u = place[0] - right[ZG_Z] * z - right[3], v = place[1] - down[ZG_Z] * z - down[3];
    double area = zg_lens_area(lens);
    at[ZG_X] = (u * down[ZG_Y] - v * right[ZG_Y]) / area;
    at[ZG_Y] = (v * right[ZG_X] - u * down[ZG_X]) / area;
    return area != 0;
}

static bool add_shape(const zg_lens *lens, const zg_marks *marks, const zg_radius_rule *rule,
                      const size_t ends[2], double pixel_size, zg_shape *shape) {
    double at[2][3], radii[2];
    for (int end = 0; end < 2; end++) {
        zg_mark_position(marks, ends[end], at[end]);
        radii[end] = world_radius(rule, marks, ends[end]);
    }
    if (!zg_lens_project(lens, at[0], at[ends[0] != ends[1]], radii, pixel_size, shape))
        return false;
    for (int end = 0; end <= shape->is_stroke; end++)
        shape->radius[end] = full_radius(rule, shape->radius[end], shape->is_stroke);
    return true;
}

int zg_lens_shapes(const zg_lens *lens, const zg_marks *marks, size_t mark, double pixel_size,
                   zg_shape shapes[2]) {
    const size_t point[2] = {mark, mark}, stroke[2] = {mark, zg_mark_link(marks, mark)};
    bool linked = marks->table.links && marks->table.links[mark] != ZG_NO_LINK;
    double time = marks->times ? marks->times[mark] : 0;
    int count = 0;
    if (time >= lens->now[1])
        return 0;
    /* A root is a dot as wide as its strokes, which is what remains of them from afar. */
    if (linked && (marks->times ? marks->times[stroke[1]] : 0) >= lens->strokes_from)
        count += add_shape(lens, marks, &lens->stroke, stroke, pixel_size, shapes);
    if (linked ? !isinf(lens->now[1]) && time >= lens->now[0] : time >= lens->points_from)
        count += add_shape(lens, marks, &lens->point, point, pixel_size, shapes + count);
    return count;
}

bool zg_shape_clip(zg_shape *shape, const zg_rect *rect) {
    double span[2] = {0, 1};
    for (int side = 0; side < 2; side++) {
        double from = shape->at[0][side], to = shape->at[1][side];
        if (!keep_inside(rect->low[side] - from, rect->low[side] - to, span) ||
            !keep_inside(from - rect->high[side], to - rect->high[side], span))
            return false;
    }
    const zg_shape whole = *shape;
    for (int end = 0; end < 2; end++) {
        if (span[end] == end)
            continue;
        for (int side = 0; side < 2; side++)
            shape->at[end][side] = between(whole.at[0][side], whole.at[1][side], span[end]);
        shape->behind[end] = (float)between(whole.behind[0], whole.behind[1], span[end]);
        shape->radius[end] = (float)between(whole.radius[0], whole.radius[1], span[end]);
    }
    return true;
}

static void row_range(const double row[4], const zg_box *box, double *low, double *high) {
    *low = *high = row[3];
    for (int axis = 0; axis < 3; axis++) {
        double a = row[axis] * box->low[axis], b = row[axis] * box->high[axis];
        *low += ZG_MIN(a, b);
        *high += ZG_MAX(a, b);
    }
}

/* Where a node's marks lie in the plane. `*radius`, their largest, is scaled as they are. */
static bool node_rect(const zg_lens *lens, const zg_mark_node *node, zg_rect *rect,
                      double *radius) {
    double low = 0, high = 0;
    if (node->time[0] >= lens->now[1] ||
        node->time[1] < ZG_MIN(lens->points_from, lens->strokes_from))
        return false;
    for (int i = 0; i < lens->plane_count; i++) {
        row_range(lens->planes[i], &node->box, &low, &high);
        if (low > (i < lens->slice_planes ? *radius : 0) + 1e-12 * fabs(lens->planes[i][3]))
            return false;
    }
    for (int side = 0; side < 2; side++)
        row_range(lens->across[side], &node->box, &rect->low[side], &rect->high[side]);
    if (lens->eye_distance > 0) {
        row_range(lens->behind, &node->box, &low, &high);
        double most = 1 / fmax(1 + low / lens->eye_distance, 1e-9);
        double least = 1 / fmax(1 + high / lens->eye_distance, 1e-9);
        for (int side = 0; side < 2; side++) {
            double from = rect->low[side] - lens->axis[side];
            double to = rect->high[side] - lens->axis[side];
            rect->low[side] = lens->axis[side] + from * (from < 0 ? most : least);
            rect->high[side] = lens->axis[side] + to * (to > 0 ? most : least);
        }
        *radius *= most;
    }
    return true;
}

static bool search_node(const zg_lens *lens, const zg_marks *marks, const zg_mark_query *query,
                        size_t at) {
    const zg_index *index = &marks->index;
    const zg_mark_node *node = &index->nodes[at];
    double radius = ZG_MAX(lens->point.world, lens->stroke.world) +
                    ZG_MAX(lens->point.per_column, lens->stroke.per_column) * node->radius;
    zg_rect part;
    if (!node_rect(lens, node, &part, &radius))
        return true;
    radius += (ZG_MAX(lens->point.pixels, lens->stroke.pixels) + 1.5) * query->pixel_size;
    for (int side = 0; side < 2; side++) {
        part.low[side] = ZG_MAX(part.low[side], query->rect.low[side] - radius);
        part.high[side] = ZG_MIN(part.high[side], query->rect.high[side] + radius);
        if (!(part.low[side] <= part.high[side]))
            return true;
    }
    int limit = query->rank_limit ? query->rank_limit(query->context, &part) : ZG_RANKS;
    if (node->least_rank >= limit)
        return true;
    size_t end = node->first + node->count;
    if (at >= index->leaf_count) {
        for (size_t child = node->first; child < end; child++)
            if (!search_node(lens, marks, query, child))
                return false;
        return true;
    }
    if (limit < ZG_RANKS)
        for (size_t last = end, i = end = node->first; i < last && index->ranks[i] < limit; i++)
            end = i + 1;
    return query->take(query->context, node->first, end);
}

bool zg_lens_search(const zg_lens *lens, const zg_marks *marks, const zg_mark_query *query) {
    return marks->index.node_count == 0 ||
           search_node(lens, marks, query, marks->index.node_count - 1);
}
