/* From a scene and a view to the lens of a marks layer. */
#include <string.h>
#include <strings.h>

#include "scene/marks_layer.h"
#include "scene/values.h"

/* `direction . world - offset`, as a row that acts on the marks' own coordinates. */
static void set_row(double row[4], const zg_layer *layer, const double direction[3],
                    double offset) {
    for (int i = 0; i < 4; i++) {
        const double (*m)[4] = layer->to_world.m;
        row[i] = zg_dot(direction, (double[]){m[0][i], m[1][i], m[2][i]}) + 0.0;
    }
    row[3] -= offset;
}

/* Keeps the points where sign * normal . world <= sign * distance. */
static void add_plane(zg_lens *lens, const zg_layer *layer, const double normal[3], double sign,
                      double distance) {
    if (isfinite(distance))
        set_row(lens->planes[lens->plane_count++], layer,
                (double[]){sign * normal[0], sign * normal[1], sign * normal[2]}, sign * distance);
}

/* A slice of a volume shows the marks within its voxels, which lie about the nearest stored plane.
 */
static double slice_thickness(const zg_scene *scene, const zg_view *view, double *middle) {
    const zg_layer *grid = zg_scene_first_grid(scene);
    zg_affine to_voxels;
    if (!grid || grid->flat || !zg_affine_invert(&grid->to_world, &to_voxels))
        return INFINITY;
    double step[3], centre[3], thickness = 0;
    zg_affine_vector(&to_voxels, view->forward, step);
    for (int axis = 0; axis < 3; axis++) {
        const double (*m)[4] = grid->to_world.m;
        thickness += fabs(zg_dot(view->forward, (double[]){m[0][axis], m[1][axis], m[2][axis]}));
        centre[axis] = view->forward[axis] * view->depth;
    }
    zg_affine_point(&to_voxels, centre, centre);
    for (int axis = 0; axis < 3; axis++) {
        if (step[(axis + 1) % 3] != 0 || step[(axis + 2) % 3] != 0)
            continue;
        double plane[3] = {}, index = floor(centre[axis] + 0.5);
        plane[axis] = index;
        zg_affine_point(&grid->to_world, plane, plane);
        if (fabs(zg_dot(plane, view->forward) - view->depth) <= thickness)
            *middle = zg_dot(plane, view->forward);
    }
    return thickness;
}

/* Returns the world thickness that is shown. */
static double add_planes(const zg_scene *scene, const zg_layer *layer, const zg_view *view,
                         zg_lens *lens) {
    double middle = view->depth, thickness = scene->slab;
    if (scene->mode == ZG_MODE_SLICE && !isnan(layer->marks.depth))
        thickness = layer->marks.depth;
    else if (scene->mode == ZG_MODE_SLICE && isinf(thickness))
        thickness = slice_thickness(scene, view, &middle);
    if (layer->flat)
        thickness = INFINITY;
    add_plane(lens, layer, view->forward, -1, middle - thickness / 2);
    /* A mark on the face between two voxels belongs to one of them. */
    add_plane(lens, layer, view->forward, 1, middle + thickness / 2 * (1 - 1e-9));
    lens->slice_planes = scene->mode == ZG_MODE_SLICE ? lens->plane_count : 0;
    for (int axis = 0; axis < (layer->flat ? 2 : 3); axis++) {
        const double normal[3] = {axis == ZG_X, axis == ZG_Y, axis == ZG_Z};
        add_plane(lens, layer, normal, -1, scene->clip_box.low[axis]);
        add_plane(lens, layer, normal, 1, scene->clip_box.high[axis]);
    }
    for (int i = 0; i < scene->clip_plane_count; i++)
        add_plane(lens, layer, scene->clip_planes[i].normal, 1, scene->clip_planes[i].distance);
    if (lens->eye_distance > 0)
        add_plane(lens, layer, view->forward, -1, view->depth - 0.999 * lens->eye_distance);
    return thickness;
}

/* The time points that marks are shown at: an image's, or else their own. */
typedef struct {
    const zg_layer *clock; /* if set, the marks' times are in its unit */
    const double *times;
    int64_t count, current; /* the second is -1 if time is not limited */
} timeline;

static double time_at(const timeline *line, int64_t index) {
    return line->clock   ? zg_layer_time(line->clock, index)
           : line->times ? line->times[index]
                         : (double)index;
}

/* Halfway to the time point before. */
static double start_of(const timeline *line, double index) {
    if (index <= 0 || index >= (double)line->count)
        return index <= 0 ? -INFINITY : ZG_MAX_COORDINATE * 2;
    return time_at(line, (int64_t)index - 1) / 2 + time_at(line, (int64_t)index) / 2;
}

static timeline timeline_of(const zg_scene *scene, const zg_marks *marks) {
    const zg_marks_info *info = &marks->info;
    const zg_layer *clock = zg_scene_clock(scene);
    timeline line = {.times = info->times, .count = info->time_count, .current = -1};
    if (!marks->times || info->count == 0)
        return line;
    int64_t frames = clock ? zg_image_size(clock->stored, clock->stored->time_axis) : 1;
    if (frames > 1) {
        /* Whole numbers count frames, unless they are too large to and are not named so. */
        const char *name = info->fields[marks->table.role[ZG_ROLE_T]].name;
        bool counted = !info->times && (info->time_count <= frames || !strcasecmp(name, "frame"));
        return (timeline){.clock = counted ? nullptr : clock,
                          .count = counted ? frames + 1 : frames,
                          .current = clock->index[clock->stored->time_axis]};
    }
    line.count += !line.times; /* later frames are empty */
    for (int i = 0; !clock && i < scene->at.count; i++)
        if (zg_is_word(scene->at.entries[i].axis, "t"))
            line.current = ZG_CLAMP(scene->at.entries[i].index, 0, line.count - 1);
    if (isnan(scene->wanted_time))
        return line;
    line.current = 0;
    for (int64_t step = INT64_C(1) << 31; step > 0; step /= 2)
        if (start_of(&line, (double)(line.current + step)) <=
            fmin(scene->wanted_time, ZG_MAX_COORDINATE))
            line.current += step;
    return line;
}

/* Returns the span of time that is shown. */
static double set_times(const zg_scene *scene, const zg_layer *layer, zg_lens *lens) {
    timeline line = timeline_of(scene, layer->mark_set);
    lens->now[0] = lens->points_from = lens->strokes_from = -INFINITY;
    lens->now[1] = INFINITY;
    if (line.current < 0)
        return INFINITY;
    double tail = floor(layer->marks.tail), current = (double)line.current;
    lens->now[0] = start_of(&line, current);
    lens->now[1] = start_of(&line, current + 1);
    lens->points_from = start_of(&line, current - (isnan(tail) ? 0 : tail));
    lens->strokes_from = isnan(tail) ? -INFINITY : lens->points_from;
    if (!layer->mark_set->table.links)
        lens->strokes_from = lens->points_from;
    if (line.count < 2 || (isnan(tail) && layer->mark_set->info.has_strokes))
        return INFINITY;
    double step =
        fabs(time_at(&line, line.count - 1) - time_at(&line, 0)) / (double)(line.count - 1);
    return step * (isnan(tail) ? 1 : tail + 1);
}

static zg_radius_rule radius_rule(zg_mark_size size, double share, double magnified,
                                  double per_column, double usual_pixels) {
    if (isnan(size.value))
        return (zg_radius_rule){.pixels = per_column > 0 ? 0 : usual_pixels * magnified,
                                .per_column = per_column};
    return size.in_pixels ? (zg_radius_rule){.pixels = size.value * share * magnified}
                          : (zg_radius_rule){.world = size.value * share};
}

static void set_sizes(const zg_scene *scene, const zg_layer *layer, const zg_view *view,
                      zg_lens *lens) {
    const zg_marks *marks = layer->mark_set;
    /* Radii scale as x and y do: z is often in planes, or stretched. */
    double scale =
        sqrt(zg_affine_edge(&layer->to_world, ZG_X) * zg_affine_edge(&layer->to_world, ZG_Y));
    if (marks->generator.generate) {
        lens->stroke.per_column = scale;
        return;
    }
    double magnified = round(scene->camera.pixel_size / view->pixel_size);
    double per_column = marks->mean_radius > 0 ? scale : 0;
    bool few = marks->info.count <= 2000, many = marks->info.count > 100000;
    lens->point = radius_rule(layer->marks.radius, 1, magnified, per_column,
                              few    ? 3
                              : many ? 1.25
                                     : 2);
    /* A track's radii are those of its spots; a tree's are those of its branches. */
    if (marks->table.links)
        lens->stroke =
            radius_rule(layer->marks.width, 0.5, magnified,
                        marks->table.role[ZG_ROLE_PARENT] >= 0 ? per_column : 0, many ? 0.6 : 1);
}

/* Crowding is measured across the slice's axis, or else the thinnest, so that no orbit changes it.
 */
static int depth_axis(const zg_layer *layer, const zg_lens *lens, bool is_slice) {
    int best = ZG_Z;
    double scores[3];
    for (int axis = ZG_Z; axis >= 0; axis--) {
        double edge = zg_affine_edge(&layer->to_world, axis);
        scores[axis] = is_slice ? fabs(lens->behind[axis]) / edge
                                : edge * (layer->box.low[axis] - layer->box.high[axis]);
        best = scores[axis] > scores[best] ? axis : best;
    }
    return best;
}

void zg_layer_lens(const zg_scene *scene, const zg_layer *layer, const zg_view *view, zg_lens *lens,
                   zg_crowd_key *crowd) {
    bool is_slice = scene->mode == ZG_MODE_SLICE;
    memset(lens, 0, sizeof *lens);
    set_row(lens->across[0], layer, view->right, 0);
    set_row(lens->across[1], layer, view->down, 0);
    set_row(lens->behind, layer, view->forward, view->depth);
    /* A generator's tone has one scale, so it could not reach a horizon. */
    if (view->eye_distance > 0 && !is_slice && !layer->mark_set->generator.tone) {
        lens->eye_distance = view->eye_distance;
        for (int side = 0; side < 2; side++)
            lens->axis[side] =
                ((double)view->first[side] + view->middle[side] + view->phase[side]) *
                view->pixel_size;
    }
    set_sizes(scene, layer, view, lens);
    double thickness = add_planes(scene, layer, view, lens);
    int axis = depth_axis(layer, lens, is_slice && isfinite(thickness));
    *crowd = (zg_crowd_key){.thickness = thickness / zg_affine_edge(&layer->to_world, axis),
                            .duration = set_times(scene, layer, lens),
                            .depth_axis = axis};
}
