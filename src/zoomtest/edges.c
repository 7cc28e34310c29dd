#include "zoomtest/edges.h"

#include <math.h>

#include "image/convert.h"

/* The blur carries a line this far into the next cell. */
enum { SPILL = 4, MOST_LINES = 6 };

static constexpr double LEAST_LEVELS = 6;
static constexpr double DEVIATIONS = 3.5;
static constexpr double ONE_SIGN_SHARE = 0.7;

typedef struct {
    const zg_gauge *gauge;
    const zg_plane *difference;
    double *allowances;
} survey;

ZG_VECTORISED static void add_row(const float *restrict row, int count, float *restrict sums) {
    for (int i = 0; i < count; i++) {
        sums[i] += row[i];
        sums[count + i] += fabsf(row[i]);
    }
}

/* What the few lines that stand out add up to. Many of them are a shape, and one whose sign keeps
 * changing is noise. After the lines' sums come the sums of their sizes. */
static double weigh_lines(const float *sums, int count, int length) {
    double mean = 0, spread = 0, weight = 0;
    for (int i = 0; i < count; i++)
        mean += (double)sums[i] / count;
    for (int i = 0; i < count; i++)
        spread += fabs(sums[i] - mean) / count;
    int lines = 0;
    for (int i = 0; i < count; i++) {
        double excess = fabs(sums[i] - mean);
        bool stands_out = excess > fmax(LEAST_LEVELS * length, DEVIATIONS * spread) &&
                          fabsf(sums[i]) > ONE_SIGN_SHARE * sums[count + i];
        lines += stands_out;
        weight += stands_out ? excess : 0;
    }
    return lines <= MOST_LINES ? weight : 0;
}

static zg_status survey_cell(void *context, size_t cell, int worker,
                             [[maybe_unused]] zg_error *err) {
    const survey *self = context;
    const zg_gauge *gauge = self->gauge;
    zg_rect own = zg_gauge_region(gauge, 1 + (int)cell);
    zg_plane part =
        zg_plane_part(self->difference, (zg_rect){own.left - SPILL, own.top - SPILL,
                                                  own.width + 2 * SPILL, own.height + 2 * SPILL});
    float *columns = zg_plane_row(&gauge->scratch, 2 * worker);
    float *rows = zg_plane_row(&gauge->scratch, 2 * worker + 1);
    for (int x = 0; x < 2 * part.width; x++)
        columns[x] = 0;
    for (int y = 0; y < part.height; y++) {
        const float *row = zg_plane_row(&part, y);
        add_row(row, part.width, columns);
        zg_sums sums = zg_sum_row(row, row, nullptr, part.width);
        rows[y] = (float)sums.plain;
        rows[part.height + y] = (float)sums.size;
    }
    self->allowances[1 + cell] = (weigh_lines(columns, part.width, part.height) +
                                  weigh_lines(rows, part.height, part.width)) /
                                 gauge->areas[1][1 + cell];
    return ZG_OK;
}

void zg_edge_allowances(const zg_gauge *gauge, const zg_plane *difference, double *allowances) {
    (void)zg_pool_run(gauge->pool, ZG_GRID * ZG_GRID, survey_cell,
                      &(survey){gauge, difference, allowances}, nullptr);
    allowances[0] = 0;
    for (int region = 1; region < ZG_FIRST_MASK; region++)
        allowances[0] += allowances[region] / (ZG_GRID * ZG_GRID);
    for (int region = ZG_FIRST_MASK; region < gauge->region_count; region++)
        allowances[region] = allowances[0];
}
