/* Curves as SVG, over a logarithmic scale whose steps are evenly spaced. */
#ifndef ZG_ZOOMTEST_CHART_H
#define ZG_ZOOMTEST_CHART_H

#include <stdio.h>

typedef struct {
    FILE *out;
    int steps;        /* frames or rungs */
    double scale[2];  /* at the first and the last */
    double low, high; /* of the values; rounded outwards when the chart begins */
    const char *title, *scale_name;
    bool numbers_steps; /* along the top */
} zg_chart;

void zg_chart_begin(zg_chart *chart);
void zg_chart_end(const zg_chart *chart);

/* `style` is a CSS class. A place counts steps, so pair k is at k + 0.5. */
void zg_chart_curve(const zg_chart *chart, const double *values, int count, double first_place,
                    const char *style);
void zg_chart_rule(const zg_chart *chart, double place, const char *label, bool labelled);
void zg_chart_band(const zg_chart *chart, double from, double to, bool thin, const char *note);

#endif
