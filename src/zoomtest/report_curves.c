/* The report's charts. */
#include "zoomtest/chart.h"
#include "zoomtest/report.h"

enum { WORST_CELL = -1 };

typedef enum { TONE, STRUCT, GRAIN, RESAMPLED, STROKES } quantity;

typedef struct {
    quantity what;
    int region;
    const char *style, *name;
} curve;

static double value_of(const zg_step *step, quantity what, int region) {
    if (region == WORST_CELL) {
        double most = 0;
        for (int cell = 1; cell < ZG_FIRST_MASK; cell++)
            most = fmax(most, zg_measure_of(step, what == TONE ? ZG_TONE : ZG_STRUCT, cell));
        return most;
    }
    const double values[] = {fabs(step->pair[region].tone), step->pair[region].churn,
                             step->frame[region].grain, step->resampled_floor[region],
                             step->stroke_floor[region]};
    return values[what];
}

static int fill_values(const zg_report *report, const curve *line) {
    const zg_series *series = &report->trial->series;
    int count = series->count - (line->what != GRAIN);
    for (int k = 0; k < count; k++)
        report->values[k] = value_of(&series->steps[k], line->what, line->region);
    return count;
}

static void mark_events(const zg_chart *chart, const zg_trial *trial, bool labelled) {
    char text[2 * ZG_NAME_SIZE];
    for (const zg_outlier *at = trial->outliers; at < trial->outliers + trial->outlier_count;
         at++) {
        snprintf(text, sizeof text, "%s: frames %d to %d", at->boils ? "boiling" : "spike",
                 at->first, at->last + 1);
        zg_chart_band(chart, at->first, at->last + 1, at->boils, text);
    }
    for (int k = 0, free_from = 0; k + 1 < chart->steps; k++) {
        if (!zg_step_changes(&trial->series.steps[k], "level", text, sizeof text))
            continue;
        zg_chart_rule(chart, k + 0.5, text, labelled && k >= free_from);
        free_from = k >= free_from ? k + chart->steps / 9 : free_from;
    }
}

static void name_scale(const zg_trial *trial, char *text, size_t capacity) {
    const char *unit = trial->subject.unit;
    if (trial->subject.finished)
        snprintf(text, capacity, "pixel size, relative to frame 0");
    else
        snprintf(text, capacity, unit && *unit ? "pixel size (%s)" : "pixel size", unit);
}

/* The axis never spans less than one level, so that what nobody could see looks as small as it is.
 */
static void write_chart(const zg_report *report, const char *title, const curve *curves,
                        int count) {
    const zg_series *series = &report->trial->series;
    char scale_name[2 * ZG_NAME_SIZE];
    name_scale(report->trial, scale_name, sizeof scale_name);
    zg_chart chart = {report->out,
                      series->count,
                      {series->steps[0].pixel_size, series->steps[series->count - 1].pixel_size},
                      0,
                      1,
                      title,
                      scale_name,
                      true};
    fprintf(report->out, "<h3>%s", title);
    for (const curve *line = curves; line < curves + count; line++) {
        for (int k = fill_values(report, line) - 1; k >= 0; k--)
            chart.high = fmax(chart.high, report->values[k]);
        fprintf(report->out, " <span class='key %s'>", line->style);
        if (line->name)
            fputs(line->name, report->out);
        else
            zg_report_region(report, line->region);
        fputs("</span>", report->out);
    }
    fputs("</h3>", report->out);
    zg_chart_begin(&chart);
    mark_events(&chart, report->trial, curves->what == TONE);
    for (const curve *line = curves + count - 1; line >= curves; line--)
        zg_chart_curve(&chart, report->values, fill_values(report, line),
                       line->what == GRAIN ? 0 : 0.5, line->style);
    zg_chart_end(&chart);
}

void zg_report_pop(const zg_report *report) {
    const zg_trial *trial = report->trial;
    int region = trial->outlier_count ? trial->outliers->region : 0;
    int floors = trial->skipped[ZG_FLOORS] ? 0 : 2;
    const char *worst = "the worst region of each pair";
    write_chart(report, "Tone step",
                (const curve[]){{TONE, 0, "frame", nullptr}, {TONE, WORST_CELL, "cells", worst}},
                2);
    write_chart(report, "Struct",
                (const curve[]){{STRUCT, 0, "frame", nullptr},
                                {STRUCT, WORST_CELL, "cells", worst},
                                {RESAMPLED, 0, "resampled", "resampled floor"},
                                {STROKES, 0, "strokes", "stroke floor"}},
                2 + floors);
    if (region > 0)
        write_chart(report, "Struct where the worst finding is",
                    (const curve[]){{STRUCT, region, "region", nullptr},
                                    {RESAMPLED, region, "resampled", "its resampled floor"},
                                    {STROKES, region, "strokes", "its stroke floor"}},
                    1 + floors);
    write_chart(report, "Grain",
                (const curve[]){{GRAIN, 0, "frame", nullptr}, {GRAIN, region, "region", nullptr}},
                1 + (region > 0));
    zg_report_level_shifts(report);
}

void zg_report_ladder(const zg_report *report) {
    const zg_trial *trial = report->trial;
    const zg_step *first = trial->ladder.steps, *last = first + trial->ladder.count - 1;
    double mark = trial->subject.mark_size;
    zg_chart chart = {report->out,
                      trial->ladder.count,
                      {mark ? mark / first->pixel_size : first->pixel_size,
                       mark ? mark / last->pixel_size : last->pixel_size},
                      255,
                      0,
                      "Tone ladder",
                      mark ? "mark size (pixels)" : "pixel size",
                      false};
    for (int k = 0; k < chart.steps; k++) {
        chart.low = fmin(chart.low, trial->ladder_tones[k] - 2);
        chart.high = fmax(chart.high, trial->ladder_tones[k] + 2);
    }
    zg_chart_begin(&chart);
    if (trial->kink >= 0)
        zg_chart_band(&chart, trial->kink, trial->kink + 1, false, "kink");
    zg_chart_curve(&chart, trial->ladder_tones, chart.steps, 0, "frame");
    zg_chart_end(&chart);
}
