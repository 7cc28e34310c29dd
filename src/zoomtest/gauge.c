#include "zoomtest/gauge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "image/convert.h"

enum { MARGIN = 6, BAND_ROWS = 24, ROW_SUMS = ZG_GRID + ZG_MAX_MASKS };

typedef struct pass pass;

/* Work on the rows of a rectangle, in parallel. Each row has two scratch rows. */
struct pass {
    const zg_gauge *gauge;
    zg_rect rows;
    void (*step)(const pass *self, int row, float *scratch, float *line);
    const uint8_t *rgb;
    const zg_plane *in, *other, *out;
    zg_blur blur;
};

static zg_status run_band(void *context, size_t band, int worker, [[maybe_unused]] zg_error *err) {
    const pass *self = context;
    const zg_plane *scratch = &self->gauge->scratch;
    int first = (int)band * BAND_ROWS, stop = ZG_MIN(first + BAND_ROWS, self->rows.height);
    for (int row = first; row < stop; row++)
        self->step(self, self->rows.top + row, zg_plane_row(scratch, 2 * worker),
                   zg_plane_row(scratch, 2 * worker + 1));
    return ZG_OK;
}

static void run(pass job) {
    size_t bands = (size_t)zg_ceil_div(job.rows.height, BAND_ROWS);
    (void)zg_pool_run(job.gauge->pool, bands, run_band, &job, nullptr);
}

static zg_rect whole(const zg_gauge *gauge) {
    return (zg_rect){0, 0, gauge->settings.width, gauge->settings.height};
}

ZG_VECTORISED static void subtract(const float *from, const float *taken, int count, float *out) {
    for (int i = 0; i < count; i++)
        out[i] = from[i] - taken[i];
}

ZG_VECTORISED static void add_sizes(const float *restrict values, int count, float *restrict out) {
    for (int i = 0; i < count; i++)
        out[i] += fabsf(values[i]);
}

ZG_VECTORISED static void round_to_levels(float *values, int count) {
    for (int i = 0; i < count; i++)
        values[i] = (float)(int)(values[i] + 0.5F); // NOLINT(bugprone-incorrect-roundings)
}

/* Both rows are indexed by the frame's columns. */
static void sum_regions(const pass *self, int row, const float *plain, const float *values) {
    const zg_gauge *gauge = self->gauge;
    zg_sums *sums = gauge->row_sums + (size_t)row * ROW_SUMS;
    int left = self->rows.left, right = left + self->rows.width;
    for (int cell = 0; cell < ZG_GRID; cell++) {
        int from = ZG_MAX(gauge->cuts[0][cell], left), to = ZG_MIN(gauge->cuts[0][cell + 1], right);
        sums[cell] = zg_sum_row(plain + from, values + from, nullptr, to - from);
    }
    size_t start = (size_t)row * (size_t)gauge->settings.width + (size_t)left;
    for (int mask = 0; mask < gauge->settings.mask_count; mask++)
        sums[ZG_GRID + mask] = zg_sum_row(plain + left, values + left,
                                          gauge->settings.masks[mask] + start, right - left);
}

static void add(zg_sums *total, zg_sums more) {
    *total =
        (zg_sums){total->plain + more.plain, total->size + more.size, total->square + more.square};
}

/* In the order of the rows, so that the thread count changes nothing. */
static void total_regions(const zg_gauge *gauge, zg_rect rows, zg_sums totals[ZG_MAX_REGIONS]) {
    memset(totals, 0, ZG_MAX_REGIONS * sizeof *totals);
    for (int row = rows.top, band = 0; row < rows.top + rows.height; row++) {
        const zg_sums *sums = gauge->row_sums + (size_t)row * ROW_SUMS;
        band += row >= gauge->cuts[1][band + 1];
        for (int cell = 0; cell < ZG_GRID; cell++) {
            add(&totals[0], sums[cell]);
            add(&totals[1 + band * ZG_GRID + cell], sums[cell]);
        }
        for (int mask = 0; mask < gauge->settings.mask_count; mask++)
            add(&totals[ZG_FIRST_MASK + mask], sums[ZG_GRID + mask]);
    }
}

static void luminance_step(const pass *self, int row, [[maybe_unused]] float *scratch,
                           [[maybe_unused]] float *line) {
    int width = self->rows.width;
    zg_luminance_row(self->rgb + (size_t)row * (size_t)width * 3, width,
                     zg_plane_row(self->out, row));
}

void zg_gauge_luminance(const zg_gauge *gauge, const uint8_t *rgb, const zg_plane *out) {
    run((pass){gauge, whole(gauge), luminance_step, .rgb = rgb, .out = out});
}

static void grain_step(const pass *self, int row, float *scratch, float *line) {
    zg_blur_row(self->in, &self->blur, row, scratch, line);
    subtract(zg_plane_row(self->in, row), line, self->in->width, scratch);
    sum_regions(self, row, zg_plane_row(self->in, row), scratch);
    if (self->out) {
        memset(zg_plane_row(self->out, row), 0, (size_t)self->in->width * sizeof *scratch);
        add_sizes(scratch, self->in->width, zg_plane_row(self->out, row));
    }
}

void zg_gauge_frame(const zg_gauge *gauge, const zg_plane *frame, const zg_plane *grain,
                    zg_frame_score *scores) {
    zg_sums totals[ZG_MAX_REGIONS];
    run((pass){gauge, whole(gauge), grain_step, .in = frame, .out = grain,
               .blur = zg_blur_of(1.5)});
    total_regions(gauge, whole(gauge), totals);
    for (int region = 0; region < gauge->region_count; region++) {
        zg_sums sums = totals[region];
        double area = gauge->areas[0][region];
        scores[region] =
            (zg_frame_score){sums.plain / area, sums.size / area,
                             sums.square > 0 ? sums.size / sqrt(sums.square * area) : 0};
    }
}

static void difference_step(const pass *self, int row, float *scratch, float *line) {
    zg_rect overlap = self->rows;
    zg_resample_row(self->in, self->gauge->shrink, row - overlap.top, scratch, line);
    subtract(line, zg_plane_row(self->other, row) + overlap.left, overlap.width,
             zg_plane_row(self->out, row) + overlap.left);
}

static void change_step(const pass *self, int row, float *scratch, float *line) {
    zg_rect overlap = self->gauge->overlap;
    zg_resample_row(self->in, self->gauge->shrink, row - overlap.top, scratch, line);
    subtract(line, zg_plane_row(self->other, row) + overlap.left, overlap.width,
             scratch + overlap.left);
    sum_regions(self, row, scratch, scratch);
}

void zg_gauge_change(const zg_gauge *gauge, const zg_plane *earlier, const zg_plane *later,
                     double *changes) {
    zg_sums totals[ZG_MAX_REGIONS];
    bool recedes = gauge->settings.ratio > 1;
    run((pass){gauge, gauge->compared, change_step, .in = recedes ? earlier : later,
               .other = recedes ? later : earlier});
    total_regions(gauge, gauge->compared, totals);
    for (int region = 0; region < gauge->region_count; region++)
        changes[region] = (recedes ? -1 : 1) * totals[region].plain / gauge->areas[1][region];
}

/* Blurring is linear, so the difference is blurred once in place of both frames. */
static void churn_step(const pass *self, int row, float *scratch, float *line) {
    const zg_gauge *gauge = self->gauge;
    zg_plane overlap = zg_plane_part(self->in, gauge->overlap);
    zg_blur_row(&overlap, &self->blur, row - gauge->overlap.top, scratch,
                line + gauge->overlap.left);
    sum_regions(self, row, zg_plane_row(self->in, row), line);
    if (self->out)
        add_sizes(line + self->rows.left, self->rows.width,
                  zg_plane_row(self->out, row) + self->rows.left);
}

static void compare(const zg_gauge *gauge, const zg_plane *nearer, const zg_plane *farther,
                    const zg_plane *difference, const zg_plane *churn_map, zg_pair_score *scores) {
    zg_sums totals[ZG_MAX_REGIONS];
    run((pass){gauge, gauge->overlap, difference_step, .in = nearer, .other = farther,
               .out = difference});
    run((pass){gauge, gauge->compared, churn_step, .in = difference, .out = churn_map,
               .blur = zg_blur_of(2)});
    total_regions(gauge, gauge->compared, totals);
    double sign = gauge->settings.ratio > 1 ? -1 : 1;
    for (int region = 0; region < gauge->region_count; region++)
        scores[region] = (zg_pair_score){sign * totals[region].plain / gauge->areas[1][region],
                                         totals[region].size / gauge->areas[1][region]};
}

void zg_gauge_pair(const zg_gauge *gauge, const zg_plane *earlier, const zg_plane *later,
                   const zg_plane *difference, const zg_plane *churn_map, zg_pair_score *scores) {
    bool recedes = gauge->settings.ratio > 1;
    compare(gauge, recedes ? earlier : later, recedes ? later : earlier,
            difference ? difference : &gauge->difference, churn_map, scores);
}

static void enlarge_step(const pass *self, int row, float *scratch, [[maybe_unused]] float *line) {
    zg_resample_row(self->in, self->gauge->enlarge, row, scratch, zg_plane_row(self->out, row));
    round_to_levels(zg_plane_row(self->out, row), self->out->width);
}

void zg_gauge_resampled(const zg_gauge *gauge, const zg_plane *earlier, const zg_plane *later,
                        zg_pair_score *scores) {
    const zg_plane *farther = gauge->settings.ratio > 1 ? later : earlier;
    run((pass){gauge, whole(gauge), enlarge_step, .in = farther, .out = &gauge->enlarged});
    compare(gauge, &gauge->enlarged, farther, &gauge->difference, nullptr, scores);
}

static zg_rect cell_within(const zg_gauge *gauge, int region, zg_rect bounds) {
    if (region == 0 || region >= ZG_FIRST_MASK)
        return bounds;
    const int *x = gauge->cuts[0] + (region - 1) % ZG_GRID;
    const int *y = gauge->cuts[1] + (region - 1) / ZG_GRID;
    int left = ZG_MAX(x[0], bounds.left), top = ZG_MAX(y[0], bounds.top);
    return (zg_rect){left, top, ZG_MIN(x[1], bounds.left + bounds.width) - left,
                     ZG_MIN(y[1], bounds.top + bounds.height) - top};
}

zg_rect zg_gauge_region(const zg_gauge *gauge, int region) {
    return cell_within(gauge, region, gauge->compared);
}

static double area_within(const zg_gauge *gauge, int region, zg_rect bounds) {
    zg_rect rect = cell_within(gauge, region, bounds);
    if (region < ZG_FIRST_MASK)
        return (double)rect.width * rect.height;
    const uint8_t *mask = gauge->settings.masks[region - ZG_FIRST_MASK];
    double area = 0;
    for (int y = rect.top; y < rect.top + rect.height; y++)
        for (int x = rect.left; x < rect.left + rect.width; x++)
            area += mask[(size_t)y * (size_t)gauge->settings.width + (size_t)x];
    return area;
}

/* The nearer frame is resampled straight onto the farther one's pixels, so nothing is rounded. */
static zg_status lay_out_side(zg_gauge *gauge, int side, int size, int *first, int *count,
                              zg_error *err) {
    double shrink = fmin(gauge->settings.ratio, 1 / gauge->settings.ratio);
    double middle = (size - 1) / 2.0;
    *first = (int)ceil(size * (1 - shrink) / 2 - 1e-9);
    *count = size - 2 * *first;
    int compared = *count - 2 * MARGIN;
    if (compared < 2 * ZG_GRID)
        return zg_fail(err, ZG_ERR_USAGE,
                       "frames of %dx%d pixels at a ratio of %.3g overlap too little to compare; "
                       "use larger frames, or more of them",
                       gauge->settings.width, gauge->settings.height, gauge->settings.ratio);
    for (int cut = 1; cut < ZG_GRID; cut++)
        gauge->cuts[side][cut] = *first + MARGIN + compared * cut / ZG_GRID;
    gauge->cuts[side][ZG_GRID] = size;
    ZG_TRY(zg_taps_new(ZG_FILTER_AREA, size, middle + (*first - middle) / shrink, 1 / shrink,
                       *count, &gauge->shrink[side], err));
    return zg_taps_new(gauge->settings.filter, size, middle - middle * shrink, shrink, size,
                       &gauge->enlarge[side], err);
}

zg_status zg_gauge_open(const zg_gauge_settings *settings, zg_pool *pool, zg_gauge *gauge,
                        zg_error *err) {
    *gauge = (zg_gauge){*settings, pool, .region_count = ZG_FIRST_MASK + settings->mask_count};
    int width = settings->width, height = settings->height;
    zg_rect *overlap = &gauge->overlap;
    ZG_TRY(lay_out_side(gauge, 0, width, &overlap->left, &overlap->width, err));
    ZG_TRY(lay_out_side(gauge, 1, height, &overlap->top, &overlap->height, err));
    gauge->compared = (zg_rect){overlap->left + MARGIN, overlap->top + MARGIN,
                                overlap->width - 2 * MARGIN, overlap->height - 2 * MARGIN};
    for (int region = 0; region < gauge->region_count; region++) {
        gauge->areas[0][region] = area_within(gauge, region, whole(gauge));
        gauge->areas[1][region] = area_within(gauge, region, gauge->compared);
        if (gauge->areas[1][region] == 0)
            return zg_fail(err, ZG_ERR_FORMAT, "mask %d is black wherever frames are compared",
                           region - ZG_FIRST_MASK + 1);
    }
    ZG_TRY(zg_plane_new(width, height, &gauge->difference, err));
    ZG_TRY(zg_plane_new(width, height, &gauge->enlarged, err));
    ZG_TRY(zg_plane_new(ZG_MAX(width, height) + ZG_SCRATCH_EXTRA, 2 * zg_pool_size(pool),
                        &gauge->scratch, err));
    gauge->row_sums = calloc((size_t)height * ROW_SUMS, sizeof *gauge->row_sums);
    return gauge->row_sums ? ZG_OK : zg_out_of_memory(err);
}

void zg_gauge_close(zg_gauge *gauge) {
    for (int side = 0; side < 2; side++) {
        zg_taps_free(&gauge->shrink[side]);
        zg_taps_free(&gauge->enlarge[side]);
    }
    free(gauge->difference.data);
    free(gauge->enlarged.data);
    free(gauge->scratch.data);
    free(gauge->row_sums);
    *gauge = (zg_gauge){.pool = nullptr};
}
