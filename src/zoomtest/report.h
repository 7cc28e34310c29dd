/* The sections of report.html: one for each instrument, written only if it ran. */
#ifndef ZG_ZOOMTEST_REPORT_H
#define ZG_ZOOMTEST_REPORT_H

#include "zoomtest/page.h"
#include "zoomtest/trial.h"

/* `values` is scratch, with room for every frame. */
typedef struct {
    FILE *out;
    const zg_trial *trial;
    double *values;
} zg_report;

void zg_report_pop(const zg_report *report);
void zg_report_floors(const zg_report *report);
void zg_report_freeze(const zg_report *report);
void zg_report_pan(const zg_report *report);
void zg_report_ladder(const zg_report *report);
void zg_report_look(const zg_report *report);

void zg_report_level_shifts(const zg_report *report);

static inline void zg_report_region(const zg_report *report, int region) {
    char name[ZG_REGION_NAME_SIZE];
    zg_html_text(report->out, zg_region_name(report->trial, region, name));
}

#endif
