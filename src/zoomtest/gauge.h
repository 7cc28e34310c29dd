/* The pop metric on frames of one size and zoom ratio, for the whole frame and for each region. */
#ifndef ZG_ZOOMTEST_GAUGE_H
#define ZG_ZOOMTEST_GAUGE_H

#include "base/pool.h"
#include "zoomtest/plane.h"

/* Region 0 is the frame. Then come the cells of the grid, row by row, and the masks. */
enum {
    ZG_GRID = 4,
    ZG_FIRST_MASK = 1 + ZG_GRID * ZG_GRID,
    ZG_MAX_MASKS = 8,
    ZG_MAX_REGIONS = ZG_FIRST_MASK + ZG_MAX_MASKS
};

typedef struct {
    int width, height;
    double ratio;     /* a frame's pixel size over the one before */
    zg_filter filter; /* of the resampled floor */
    int mask_count;
    const uint8_t *masks[ZG_MAX_MASKS]; /* 1 inside, 0 outside */
} zg_gauge_settings;

typedef struct {
    zg_gauge_settings settings;
    zg_pool *pool;
    int region_count;
    zg_rect overlap;          /* the pixels of the farther frame that the nearer one covers */
    zg_rect compared;         /* those less the margin */
    int cuts[2][ZG_GRID + 1]; /* the grid, which divides `compared` and runs on to the edges */
    double areas[2][ZG_MAX_REGIONS]; /* of each region: in the frame, and within `compared` */
    zg_taps shrink[2], enlarge[2];
    zg_plane difference, enlarged, scratch;
    zg_sums *row_sums;
} zg_gauge;

typedef struct {
    double tone;     /* the mean luminance */
    double grain;    /* the mean size of the fine detail */
    double fullness; /* that over its root mean square: low where the detail is sparse */
} zg_frame_score;

typedef struct {
    double tone;  /* signed: the later frame less the earlier */
    double churn; /* "struct" */
} zg_pair_score;

/* Close it even after a failure. */
zg_status zg_gauge_open(const zg_gauge_settings *settings, zg_pool *pool, zg_gauge *gauge,
                        zg_error *err);
void zg_gauge_close(zg_gauge *gauge);

void zg_gauge_luminance(const zg_gauge *gauge, const uint8_t *rgb, const zg_plane *out);

/* These write one score for each region. Planes that they write to may be nullptr. */

/* `grain` gets the size of each pixel's fine detail. */
void zg_gauge_frame(const zg_gauge *gauge, const zg_plane *frame, const zg_plane *grain,
                    zg_frame_score *scores);

/* Only the difference of the means over the same part of the world: later less earlier. */
void zg_gauge_change(const zg_gauge *gauge, const zg_plane *earlier, const zg_plane *later,
                     double *changes);

/* `difference` gets the nearer less the farther, within `overlap`. Each pixel's churn is added to
 * `churn_map`. */
void zg_gauge_pair(const zg_gauge *gauge, const zg_plane *earlier, const zg_plane *later,
                   const zg_plane *difference, const zg_plane *churn_map, zg_pair_score *scores);

/* What the pair would score if its nearer frame were only the farther one, enlarged. */
void zg_gauge_resampled(const zg_gauge *gauge, const zg_plane *earlier, const zg_plane *later,
                        zg_pair_score *scores);

/* The compared part of a cell; all of `compared` for the frame or a mask. */
zg_rect zg_gauge_region(const zg_gauge *gauge, int region);

#endif
