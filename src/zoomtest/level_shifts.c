/* Blending spreads the jump to a misplaced level over so many frames that no pair stands out,
 * though the picture slides. So each stored level that the zoom passes through is also drawn
 * alone, and registered against the next finer one. */
#include <stdlib.h>
#include <string.h>

#include "zoomtest/trial.h"

/* Pyramids that record no translation are a quarter of a voxel out, which nobody sees. */
static constexpr double MOST_VOXELS = 0.375;
static constexpr double LEAST_PIXELS = 0.15;
static constexpr double LEAST_EXPLAINED = 0.4;

enum { TERMS = 5, MARGIN = 8 };

typedef struct {
    zg_trial *trial;
    zg_scene *scene; /* shares all that it points to with the subject's */
    uint8_t *rgb;
    zg_plane planes[3]; /* two levels, blurred, and scratch */
} survey;

static zg_status draw_level(survey *self, int level, const zg_plane *blurred, zg_error *err) {
    const zg_trial *trial = self->trial;
    self->scene->level = level;
    ZG_TRY(zg_renderer_draw(trial->subject.renderer, self->scene, &(zg_target){.rgb = self->rgb},
                            trial->cancel, err));
    zg_gauge_luminance(&trial->gauge, self->rgb, &self->planes[2]);
    zg_blur blur = zg_blur_of(2);
    for (int row = 0; row < blurred->height; row++)
        zg_blur_row(&self->planes[2], &blur, row, trial->gauge.scratch.data,
                    zg_plane_row(blurred, row));
    return ZG_OK;
}

/* The sums of products of: the difference's likely causes (an offset, a gain, more blur, and a
 * shift along each side), and the difference itself. */
static void sum_products(const zg_plane blurred[2], double sums[TERMS + 1][TERMS + 1]) {
    ptrdiff_t down = (ptrdiff_t)blurred->stride;
    for (int y = MARGIN; y < blurred->height - MARGIN; y += 2) {
        for (int x = MARGIN; x < blurred->width - MARGIN; x += 2) {
            const float *a = zg_plane_row(&blurred[0], y) + x,
                        *b = zg_plane_row(&blurred[1], y) + x;
            double middle = a[0] + b[0], left = a[-1] + b[-1], right = a[1] + b[1];
            double above = a[-down] + b[-down], below = a[down] + b[down];
            const double terms[TERMS + 1] = {1,
                                             middle,
                                             left + right + above + below - 4 * middle,
                                             (left - right) / 4,
                                             (above - below) / 4,
                                             b[0] - a[0]};
            for (int i = 0; i <= TERMS; i++)
                for (int j = 0; j <= TERMS; j++)
                    sums[i][j] += terms[i] * terms[j];
        }
    }
}

/* Least squares by elimination. Returns the share that the shift explains of what the other causes
 * leave, with a floor for rounding to 8 bits. */
static double fit_shift(const zg_plane blurred[2], double pixels[2]) {
    double sums[TERMS + 1][TERMS + 1] = {{0}}, unexplained = 0;
    sum_products(blurred, sums);
    double rounding = 0.01 * sums[0][0] + 1;
    for (int pivot = 0; pivot < TERMS; pivot++) {
        unexplained = pivot == TERMS - 2 ? sums[TERMS][TERMS] : unexplained;
        sums[pivot][pivot] += rounding / 100;
        for (int i = 0; i <= TERMS; i++) {
            double factor = i == pivot ? 0 : sums[i][pivot] / sums[pivot][pivot];
            for (int j = 0; j <= TERMS; j++)
                sums[i][j] -= factor * sums[pivot][j];
        }
    }
    for (int side = 0, term = TERMS - 2; side < 2; side++, term++)
        pixels[side] = sums[term][TERMS] / sums[term][term];
    return (unexplained - sums[TERMS][TERMS]) / (unexplained + rounding);
}

static zg_status measure_shift(survey *self, const zg_layer *layer, int level, int frame,
                               zg_error *err) {
    zg_trial *trial = self->trial;
    ZG_TRY(draw_level(self, level - 1, &self->planes[0], err));
    ZG_TRY(draw_level(self, level, &self->planes[1], err));
    double pixels[2], world[3];
    zg_level_shift shift = {layer->name, level, frame,
                            .explained = fit_shift(self->planes, pixels)};
    zg_view view = zg_view_of(&self->scene->camera);
    zg_affine to_voxels;
    if (trial->shift_count == ZG_MAX_SHIFTS || !zg_affine_invert(&layer->to_world, &to_voxels))
        return ZG_OK;
    for (int axis = 0; axis < 3; axis++)
        world[axis] =
            (pixels[0] * view.right[axis] + pixels[1] * view.down[axis]) * view.pixel_size;
    zg_affine_vector(&to_voxels, world, shift.voxels);
    /* The shift is judged against a voxel's breadth in its own direction. */
    double length = zg_length(world), breadth = 0;
    for (int axis = 0; axis < 3; axis++) {
        int own = layer->image->space_axis[axis];
        double edge[3] = {};
        edge[axis] = own < 0 ? 0 : layer->image->levels[level].scale[own];
        shift.voxels[axis] = own < 0 ? 0 : shift.voxels[axis] / edge[axis];
        zg_affine_vector(&layer->to_world, edge, edge);
        breadth += fabs(zg_dot(edge, world));
    }
    shift.misplaced = length * length > MOST_VOXELS * breadth &&
                      length > LEAST_PIXELS * view.pixel_size && shift.explained > LEAST_EXPLAINED;
    trial->shifts[trial->shift_count++] = shift;
    return ZG_OK;
}

/* Each level is compared at the frame where it gives way to the finer one, or takes over. */
static zg_status survey_layer(survey *self, int index, zg_error *err) {
    const zg_trial *trial = self->trial;
    const zg_layer *layer = &trial->subject.scene->layers[index];
    memcpy(self->scene, trial->subject.scene, sizeof *self->scene);
    for (int i = 0; i < self->scene->layer_count; i++)
        self->scene->layers[i].visible = i == index;
    for (int frame = 0, before = -1; frame < trial->series.count; frame++) {
        zg_level_mix mix;
        self->scene->level = trial->subject.scene->level;
        self->scene->camera.pixel_size = trial->series.steps[frame].pixel_size;
        ZG_TRY(zg_renderer_levels(trial->subject.renderer, self->scene, index, &mix, err));
        int level = mix.level + (mix.coarse_weight > 0.5), coarser = ZG_MAX(level, before);
        if (before >= 0 && level != before && coarser < layer->image->level_count)
            ZG_TRY(measure_shift(self, layer, coarser, frame, err));
        before = level;
    }
    return ZG_OK;
}

zg_status zg_find_level_shifts(zg_trial *trial, zg_error *err) {
    const zg_scene *scene = trial->subject.scene;
    survey self = {trial, malloc(sizeof *scene), .rgb = malloc(zg_trial_picture_size(trial))};
    zg_status status = self.scene && self.rgb ? ZG_OK : zg_out_of_memory(err);
    for (size_t i = 0; i < ZG_COUNT(self.planes) && status == ZG_OK; i++)
        status = zg_plane_new(trial->settings.width, trial->settings.height, &self.planes[i], err);
    for (int i = 0; i < scene->layer_count && status == ZG_OK; i++)
        if (scene->layers[i].visible && scene->layers[i].kind == ZG_LAYER_IMAGE)
            status = survey_layer(&self, i, err);
    for (size_t i = 0; i < ZG_COUNT(self.planes); i++)
        free(self.planes[i].data);
    free(self.scene);
    free(self.rgb);
    return status;
}
