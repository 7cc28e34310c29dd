#include "zoomtest/chart.h"

#include <math.h>

#include "output/quantity.h"
#include "zoomtest/page.h"

enum { WIDTH = 1040, HEIGHT = 196, LEFT = 48, RIGHT = 1020, TOP = 24, BOTTOM = 156 };

static double x_of(const zg_chart *chart, double place) {
    return LEFT + (RIGHT - LEFT) * place / (chart->steps - 1);
}

static double y_of(const zg_chart *chart, double value) {
    return BOTTOM - (BOTTOM - TOP) * (value - chart->low) / (chart->high - chart->low);
}

static double round_step(double most) {
    char text[ZG_QUANTITY_SIZE];
    return zg_round_length(most, "", text);
}

static void draw_values(zg_chart *chart) {
    double step = round_step((chart->high - chart->low) / 2);
    long first = (long)floor(chart->low / step), last = (long)ceil(chart->high / step);
    chart->low = (double)first * step;
    chart->high = (double)last * step;
    for (long tick = first; tick <= last; tick++) {
        double y = y_of(chart, (double)tick * step);
        fprintf(
            chart->out,
            "<path class='%s' d='M%d %.1fH%d'/><text x='%d' y='%.1f' text-anchor='end'>%g</text>",
            tick == first ? "axis" : "grid", LEFT, y, RIGHT, LEFT - 8, y + 4, (double)tick * step);
    }
}

static void draw_tick(const zg_chart *chart, double place, double scale) {
    double x = x_of(chart, place);
    fprintf(
        chart->out,
        "<path class='axis' d='M%.1f %dv4'/><text x='%.1f' y='%d' text-anchor='middle'>%.3g</text>",
        x, BOTTOM, x, BOTTOM + 18, scale);
}

static void draw_scale(const zg_chart *chart) {
    double least = fmin(chart->scale[0], chart->scale[1]),
           most = fmax(chart->scale[0], chart->scale[1]);
    double span = log(chart->scale[1] / chart->scale[0]), decades = log10(most / least);
    if (decades < 1 || decades > 12) {
        for (int i = 0; i <= 4; i++)
            draw_tick(chart, (chart->steps - 1) * i / 4.0, chart->scale[0] * exp(span * i / 4));
        return;
    }
    double scale = round_step(most);
    while (scale >= least * (1 - 1e-9)) {
        if (decades < 5 || fabs(remainder(log10(scale), 1)) < 1e-6)
            draw_tick(chart, (chart->steps - 1) * log(scale / chart->scale[0]) / span, scale);
        scale = round_step(scale * 0.99);
    }
}

void zg_chart_begin(zg_chart *chart) {
    FILE *out = chart->out;
    fprintf(out, "<svg viewBox='0 0 %d %d' role='img' aria-label='%s'>", WIDTH, HEIGHT,
            chart->title);
    draw_values(chart);
    draw_scale(chart);
    fprintf(out, "<text class='faint' x='%d' y='%d' text-anchor='middle'>", (LEFT + RIGHT) / 2,
            HEIGHT - 4);
    zg_html_text(out, chart->scale_name);
    fputs("</text>", out);
    int every = (int)round_step(fmax(chart->steps / 6.0, 1));
    for (int step = 0; chart->numbers_steps && step < chart->steps; step += every)
        fprintf(out, "<text class='faint' x='%.1f' y='%d' text-anchor='%s'>%s%d</text>",
                x_of(chart, step), TOP - 9, step ? "middle" : "start", step ? "" : "frame ", step);
}

void zg_chart_end(const zg_chart *chart) {
    fputs("</svg>\n", chart->out);
}

void zg_chart_curve(const zg_chart *chart, const double *values, int count, double first_place,
                    const char *style) {
    fprintf(chart->out, "<path class='curve %s' d='", style);
    for (int i = 0; i < count; i++)
        fprintf(chart->out, "%c%.1f %.1f", i ? 'L' : 'M', x_of(chart, first_place + i),
                y_of(chart, values[i]));
    fputs("h0'/>", chart->out);
}

void zg_chart_rule(const zg_chart *chart, double place, const char *label, bool labelled) {
    double x = x_of(chart, place);
    bool flips = x > RIGHT - 90;
    fprintf(chart->out, "<path class='rule' d='M%.1f %dV%d'><title>", x, TOP, BOTTOM);
    zg_html_text(chart->out, label);
    fputs("</title></path>", chart->out);
    if (!labelled)
        return;
    fprintf(chart->out, "<text class='level' x='%.1f' y='%d' text-anchor='%s'>",
            x + (flips ? -5 : 5), TOP + 14, flips ? "end" : "start");
    zg_html_text(chart->out, label);
    fputs("</text>", chart->out);
}

void zg_chart_band(const zg_chart *chart, double from, double to, bool thin, const char *note) {
    double left = x_of(chart, from);
    fprintf(chart->out, "<rect class='%s' x='%.1f' y='%d' width='%.1f' height='%d'><title>",
            thin ? "bar" : "band", left, thin ? TOP - 4 : TOP, fmax(x_of(chart, to) - left, 2),
            thin ? 4 : BOTTOM - TOP);
    zg_html_text(chart->out, note);
    fputs("</title></rect>", chart->out);
}
