/* One run of the instruments, and all that it found. */
#ifndef ZG_ZOOMTEST_TRIAL_H
#define ZG_ZOOMTEST_TRIAL_H

#include "output/picture.h"
#include "zoomtest/series.h"
#include "zoomtest/subject.h"

typedef enum {
    ZG_POP,
    ZG_FLOORS,
    ZG_FREEZE,
    ZG_PAN,
    ZG_LADDER,
    ZG_LOOK,
    ZG_INSTRUMENTS
} zg_instrument;

extern const char *const zg_instrument_names[ZG_INSTRUMENTS + 1];

typedef enum { ZG_TONE, ZG_STRUCT, ZG_GRAIN_CHANGE, ZG_MEASURES } zg_measure;

extern const char *const zg_measure_names[ZG_MEASURES];

/* A stretch of pairs that stands out, in the region and the measure where it does so most. */
typedef struct {
    int first, last, worst; /* pairs; all one for a spike */
    int region;
    zg_measure measure;
    double value, usual; /* at the worst pair; `usual` is its neighbours' median, or the floor */
    uint32_t regions;    /* a bit for each region in which it stands out */
    bool boils;          /* else it is a spike */
} zg_outlier;

typedef struct {
    const char *suspect;      /* nullptr for the zoom as it is */
    double churn, most_churn; /* mean and greatest */
    double most_tone;
    double value; /* of the outlier's measure, at its worst pair */
    bool guilty;
} zg_freeze_row;

typedef struct {
    const char *name;
    int64_t differing;
} zg_pan_layer;

typedef struct {
    int frame, pan[2];
    int64_t compared, differing;
    /* After a failure: */
    zg_pan_layer *layers;
    int layer_count;
    const char *layer;      /* the first that differs when drawn alone, or nullptr */
    int pixel[2];           /* a differing one, before the pan */
    uint8_t colors[2][3];   /* before and after the pan, as are the traces */
    json_object *traces[2]; /* may be nullptr */
    const char *stage;      /* the first member in which they differ, or nullptr */
} zg_pan_result;

/* How far a stored level's picture lies from that of the next finer one. */
typedef struct {
    const char *layer;
    int level, frame;
    double voxels[3]; /* in its own voxels */
    double explained; /* the share of the two pictures' difference that the shift accounts for */
    bool misplaced;
} zg_level_shift;

enum { ZG_PANS = 3, ZG_SHEET_FRAMES = 4, ZG_MAX_SHEETS = 7, ZG_MAX_SHIFTS = 64 };

#define ZG_CHURN_COLORS "inferno"

/* Pictures are JPEG. */
typedef struct {
    const zg_outlier *about; /* nullptr for a calm stretch */
    int pair, first, count;
    zg_encoded frames[ZG_SHEET_FRAMES], details[ZG_SHEET_FRAMES]; /* `details` may be empty */
    zg_rect detail;
    zg_encoded difference;
    double difference_range;
} zg_sheet;

/* How the verdict starts if there is no finding. */
#define ZG_STEADY "Steady. "

typedef struct {
    zg_instrument instrument;
    char text[640];
} zg_finding;

typedef struct {
    /* Given: */
    zg_subject subject;
    zg_gauge_settings settings;
    char mask_names[ZG_MAX_MASKS][ZG_NAME_SIZE];
    int frames; /* 0 for all that there are */
    double last_pixel_size;
    unsigned instruments; /* a bit for each that was asked for */
    zg_pool *pool;
    zg_meter meter;
    const zg_cancel *cancel;

    /* Found: */
    const char *skipped[ZG_INSTRUMENTS]; /* why an instrument did not run, or nullptr */
    zg_gauge gauge;
    zg_series series;
    zg_plane churn_map;   /* summed over the pairs */
    zg_outlier *outliers; /* the worst first */
    int outlier_count, label_switches;
    zg_level_shift shifts[ZG_MAX_SHIFTS];
    int shift_count;

    int frozen_first, frozen_count; /* frames, about the first outlier if there is one */
    zg_freeze_row *freezes;
    int freeze_count;

    zg_pan_result pans[ZG_PANS];
    int pan_count;

    zg_series ladder;
    double *ladder_tones;
    int kink;                   /* the step at which the ladder kinks most, or -1 */
    double kink_size, reversal; /* levels */
    bool reverses;

    zg_sheet sheets[ZG_MAX_SHEETS];
    int sheet_count;
    zg_encoded churn_picture;
    double churn_range;

    zg_finding *findings;
    int finding_count;
    char *verdict;
} zg_trial;

/* Fill in what is given, and zero the rest. Close it, and with it its subject, whatever happens. */
zg_status zg_trial_run(zg_trial *trial, zg_error *err);
void zg_trial_close(zg_trial *trial);

zg_status zg_trial_json(const zg_trial *trial, char **json, zg_error *err);
zg_status zg_trial_html(const zg_trial *trial, char **html, zg_error *err);

/* The steps of a run, each in a file of its name. */
zg_status zg_find_outliers(zg_trial *trial, zg_error *err);
zg_status zg_find_level_shifts(zg_trial *trial, zg_error *err);
zg_status zg_run_freeze(zg_trial *trial, zg_error *err);
zg_status zg_run_pan(zg_trial *trial, zg_error *err);
zg_status zg_run_ladder(zg_trial *trial, zg_error *err);
zg_status zg_make_sheets(zg_trial *trial, zg_error *err);
zg_status zg_write_verdict(zg_trial *trial, zg_error *err);

/* What they share: */

/* The plain request for a frame that has been measured. */
zg_frame_request zg_trial_request(const zg_trial *trial, int frame);

static inline size_t zg_trial_picture_size(const zg_trial *trial) {
    return (size_t)trial->settings.width * (size_t)trial->settings.height * 3;
}

double zg_measure_of(const zg_step *step, zg_measure measure, int region);

/* The spike rule, for one of `count` values. `*usual` is the median of its neighbours. */
bool zg_stands_out(const double *values, int count, int at, double *usual);

/* The one in which most pixels differ; nullptr if none do. */
const zg_pan_result *zg_worst_pan(const zg_trial *trial);

typedef struct {
    double most_tone, tone, churn, resampled_floor, stroke_floor, floor, grain;
} zg_summary;

/* Means over a series, but for `most_tone`. */
zg_summary zg_summarize(const zg_series *series, int region);

/* Such as "row 1, column 4". Returns `text`. */
enum { ZG_REGION_NAME_SIZE = 160 };
const char *zg_region_name(const zg_trial *trial, int region, char text[ZG_REGION_NAME_SIZE]);

static inline int zg_count_names(const char *const *names) {
    int count = 0;
    while (names && names[count])
        count++;
    return count;
}

#endif
