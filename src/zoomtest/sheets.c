/* The report's pictures: contact sheets around the findings and in calm stretches, and the churn
 * map. */
#include <stdlib.h>
#include <string.h>

#include "output/picture.h"
#include "scene/color.h"
#include "zoomtest/trial.h"

enum { MOST_SIDE = 480, DETAIL_WIDTH = 240, DETAIL_HEIGHT = 136, CALM_SHEETS = 2, QUALITY = 92 };

typedef struct {
    zg_trial *trial;
    int factor, width, height; /* a small picture averages factor x factor pixels */
    int workers;
    zg_sheet *sheet;
    uint8_t *rgb, *small;
    size_t small_size;
    float *means;
    zg_plane luminance[2];
} studio;

static zg_status encode(const studio *self, int width, int height, zg_encoded *out, zg_error *err) {
    return zg_jpeg_encode(&(zg_picture){self->small, width, height}, QUALITY, self->trial->pool,
                          out, err);
}

static zg_status make_thumbnail(const studio *self, zg_encoded *out, zg_error *err) {
    size_t row = (size_t)self->trial->settings.width * 3;
    int factor = self->factor, area = factor * factor;
    uint8_t *pixel = self->small;
    for (int y = 0; y < self->height; y++) {
        for (int x = 0; x < self->width; x++, pixel += 3) {
            const uint8_t *block =
                self->rgb + (size_t)(y * factor) * row + (size_t)(x * factor) * 3;
            int sums[3] = {area / 2, area / 2, area / 2};
            for (int j = 0; j < factor; j++, block += row)
                for (int i = 0; i < factor; i++)
                    for (int c = 0; c < 3; c++)
                        sums[c] += block[3 * i + c];
            for (int c = 0; c < 3; c++)
                pixel[c] = (uint8_t)(sums[c] / area);
        }
    }
    return encode(self, self->width, self->height, out, err);
}

static zg_status make_detail(const studio *self, zg_rect part, zg_encoded *out, zg_error *err) {
    size_t row = (size_t)self->trial->settings.width * 3, kept = (size_t)part.width * 3;
    for (size_t y = 0; y < (size_t)part.height; y++)
        memcpy(self->small + y * kept,
               self->rgb + ((size_t)part.top + y) * row + (size_t)part.left * 3, kept);
    return encode(self, part.width, part.height, out, err);
}

/* Fills `means`, and returns the largest in size within a region. */
static double shrink_plane(const studio *self, const zg_plane *plane, double scale, int region) {
    zg_rect rect = zg_gauge_region(&self->trial->gauge, region);
    double most = 0;
    for (int y = 0, at = 0; y < self->height; y++) {
        for (int x = 0; x < self->width; x++, at++) {
            double sum = 0;
            for (int j = 0; j < self->factor; j++)
                for (int i = 0; i < self->factor; i++)
                    sum += zg_plane_row(plane, y * self->factor + j)[x * self->factor + i];
            self->means[at] = (float)(sum * scale / (self->factor * self->factor));
            int column = x * self->factor - rect.left, row = y * self->factor - rect.top;
            if (column >= 0 && column < rect.width && row >= 0 && row < rect.height)
                most = fmax(most, fabsf(self->means[at]));
        }
    }
    return most;
}

/* Orange where the later frame is lighter, and blue where it is darker. */
static zg_status make_difference(const studio *self, zg_sheet *sheet, zg_error *err) {
    static const double lighter[3] = {255, 150, 40}, darker[3] = {60, 160, 255};
    const zg_gauge *gauge = &self->trial->gauge;
    const zg_plane *blurred = &self->luminance[0];
    zg_pair_score scores[ZG_MAX_REGIONS];
    zg_gauge_pair(gauge, &self->luminance[0], &self->luminance[1], &gauge->difference, nullptr,
                  scores);
    zg_blur blur = zg_blur_of(2);
    for (int row = 0; row < blurred->height; row++)
        zg_blur_row(&gauge->difference, &blur, row, gauge->scratch.data,
                    zg_plane_row(blurred, row));
    double most = shrink_plane(self, blurred, gauge->settings.ratio > 1 ? -1 : 1,
                               sheet->about ? sheet->about->region : 0);
    sheet->difference_range = fmax(ceil(0.7 * most), 4);
    for (int i = 0; i < self->width * self->height; i++) {
        double share = fmin(fabsf(self->means[i]) / sheet->difference_range, 1);
        for (int c = 0; c < 3; c++)
            self->small[3 * i + c] = (uint8_t)(share * (self->means[i] > 0 ? lighter : darker)[c]);
    }
    return encode(self, self->width, self->height, &sheet->difference, err);
}

static zg_status make_churn_map(const studio *self, zg_error *err) {
    zg_trial *trial = self->trial;
    float colors[ZG_COLOR_STEPS][3];
    ZG_TRY(zg_color_table(ZG_CHURN_COLORS, colors, &(bool){false}, err));
    double most = shrink_plane(self, &trial->churn_map, 1.0 / (trial->series.count - 1), 0);
    trial->churn_range = fmax(ceil(2 * most) / 2, 1);
    for (int i = 0; i < self->width * self->height; i++) {
        long step = lround(fmin(self->means[i] / trial->churn_range, 1) * (ZG_COLOR_STEPS - 1));
        for (int c = 0; c < 3; c++)
            self->small[3 * i + c] = (uint8_t)lroundf(255 * colors[step][c]);
    }
    return encode(self, self->width, self->height, &trial->churn_picture, err);
}

/* Each worker has pictures of its own. */
static zg_status add_frame(void *context, size_t place, int worker, zg_error *err) {
    studio self = *(const studio *)context;
    zg_trial *trial = self.trial;
    zg_sheet *sheet = self.sheet;
    const zg_frame_source *source = &trial->subject.source;
    self.rgb += (size_t)worker * zg_trial_picture_size(trial);
    self.small += (size_t)worker * self.small_size;
    zg_frame_request request = zg_trial_request(trial, sheet->first + (int)place);
    ZG_TRY(zg_check_cancel(trial->cancel, err));
    ZG_TRY(source->draw(source->user, &request, self.rgb, err));
    int side = request.index - sheet->pair;
    if (side == 0 || side == 1)
        zg_gauge_luminance(&trial->gauge, self.rgb, &self.luminance[side]);
    if (sheet->detail.width > 0)
        ZG_TRY(make_detail(&self, sheet->detail, &sheet->details[place], err));
    return make_thumbnail(&self, &sheet->frames[place], err);
}

static zg_status fill_sheet(studio *self, zg_sheet *sheet, zg_error *err) {
    self->sheet = sheet;
    ZG_TRY(zg_pool_run_on(self->trial->pool, self->workers, (size_t)sheet->count, add_frame, self,
                          err));
    zg_meter_step(&self->trial->meter);
    return make_difference(self, sheet, err);
}

static bool is_shown(const zg_trial *trial, int pair) {
    for (int i = 0; i < trial->sheet_count; i++)
        if (pair >= trial->sheets[i].first &&
            pair + 1 < trial->sheets[i].first + trial->sheets[i].count)
            return true;
    return false;
}

/* Small pictures hide grain, so large frames are also shown in part, pixel for pixel. */
static void add_sheet(const studio *self, const zg_outlier *about, int pair) {
    zg_trial *trial = self->trial;
    int count = ZG_MIN(ZG_SHEET_FRAMES, trial->series.count);
    zg_sheet *sheet = &trial->sheets[trial->sheet_count++];
    *sheet =
        (zg_sheet){about, pair, ZG_CLAMP(pair - 1, 0, trial->series.count - count), .count = count};
    if (self->factor == 1)
        return;
    zg_rect region = zg_gauge_region(&trial->gauge, about ? about->region : 0);
    int width = trial->settings.width, height = trial->settings.height;
    zg_rect *detail = &sheet->detail;
    *detail = (zg_rect){0, 0, ZG_MIN(DETAIL_WIDTH, width), ZG_MIN(DETAIL_HEIGHT, height)};
    detail->left =
        ZG_CLAMP(region.left + (region.width - detail->width) / 2, 0, width - detail->width);
    detail->top =
        ZG_CLAMP(region.top + (region.height - detail->height) / 2, 0, height - detail->height);
}

static bool is_outlier(const zg_trial *trial, int pair) {
    for (int i = 0; i < trial->outlier_count; i++)
        if (pair >= trial->outliers[i].first && pair <= trial->outliers[i].last)
            return true;
    return false;
}

static int by_pair(const void *a, const void *b) {
    return ((const zg_sheet *)a)->pair - ((const zg_sheet *)b)->pair;
}

/* In the order of the frames, so that a video is read once. */
static void choose_sheets(const studio *self) {
    zg_trial *trial = self->trial;
    int pairs = trial->series.count - 1;
    for (int i = 0; i < trial->outlier_count && i < ZG_MAX_SHEETS - CALM_SHEETS; i++)
        add_sheet(self, &trial->outliers[i], trial->outliers[i].worst);
    for (int part = 0; part < CALM_SHEETS; part++) {
        int pair = pairs * (2 * part + 1) / (2 * CALM_SHEETS),
            stop = pairs * (part + 1) / CALM_SHEETS;
        while (pair < stop && (is_shown(trial, pair) || is_outlier(trial, pair)))
            pair++;
        if (pair < stop)
            add_sheet(self, nullptr, pair);
    }
    qsort(trial->sheets, (size_t)trial->sheet_count, sizeof *trial->sheets, by_pair);
}

zg_status zg_make_sheets(zg_trial *trial, zg_error *err) {
    int width = trial->settings.width, height = trial->settings.height;
    int factor = (int)ZG_MIN(zg_ceil_div(ZG_MAX(width, height), MOST_SIDE), ZG_MIN(width, height));
    studio self = {trial, factor, width / factor, .height = height / factor};
    size_t pixels = (size_t)ZG_MAX(self.width * self.height, DETAIL_WIDTH * DETAIL_HEIGHT);
    self.workers = trial->subject.parallel ? ZG_MIN(zg_pool_size(trial->pool), ZG_SHEET_FRAMES) : 1;
    self.small_size = pixels * 3;
    self.rgb = calloc((size_t)self.workers, zg_trial_picture_size(trial));
    self.small = calloc((size_t)self.workers, self.small_size);
    self.means = calloc(pixels, sizeof *self.means);
    zg_status status = self.rgb && self.small && self.means ? ZG_OK : zg_out_of_memory(err);
    for (int i = 0; i < 2 && status == ZG_OK; i++)
        status = zg_plane_new(width, height, &self.luminance[i], err);
    choose_sheets(&self);
    zg_meter_start(&trial->meter, "contact sheets", trial->sheet_count, 0);
    for (int i = 0; i < trial->sheet_count && status == ZG_OK; i++)
        status = fill_sheet(&self, &trial->sheets[i], err);
    if (status == ZG_OK)
        status = make_churn_map(&self, err);
    free(self.rgb);
    free(self.small);
    free(self.means);
    free(self.luminance[0].data);
    free(self.luminance[1].data);
    return status;
}
