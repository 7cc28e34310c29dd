#include "output/quantity.h"

#include <math.h>
#include <stdio.h>

#include "base/numbers.h"
#include "ome/units.h"

static constexpr double SLACK = 1 + 1e-9;

double zg_round_length(double most, const char *unit, char text[ZG_QUANTITY_SIZE]) {
    static const char *const symbols[] = {"pm", "nm", "\u00b5m", "mm", "m", "km"};
    double metres = zg_unit_metres(unit), factor = 1;
    if (metres > 0) {
        double thousands = ZG_CLAMP(floor(log10(most * metres * SLACK) / 3), -4, 1);
        unit = symbols[(int)thousands + 4];
        factor = metres / pow(1000, thousands);
    }
    double power = pow(10, floor(log10(most * factor * SLACK)));
    double lead = most * factor * SLACK / power, length = (lead >= 5   ? 5
                                                           : lead >= 2 ? 2
                                                                       : 1) *
                                                          power;
    snprintf(text, ZG_QUANTITY_SIZE, "%.10g %s", length, unit);
    return length / factor;
}

/* Enough to show a step to within a twentieth. */
static int decimals_for(double step) {
    int decimals = 0;
    for (; decimals < 6 && step > 0 && fabs(step - round(step)) > step / 20; decimals++)
        step *= 10;
    return decimals;
}

static bool is_multiple(double seconds, double of) {
    return fabs(remainder(seconds, of)) < 1e-6 * of;
}

static void spell_clock(double time, double step, double last, char text[ZG_QUANTITY_SIZE]) {
    const char *sign = time < 0 ? "\u2212" : "";
    bool with_seconds = step < 300 && !is_multiple(step, 60);
    int decimals = decimals_for(step);
    double grain = with_seconds ? pow(10, -decimals) : 60;
    double total = round(fabs(time) / grain) * grain * SLACK;
    double hours = floor(total / 3600), minutes = floor(fmod(total, 3600) / 60);
    int used = last < 3600
                   ? snprintf(text, ZG_QUANTITY_SIZE, "%s%.0f min", sign, hours * 60 + minutes)
                   : snprintf(text, ZG_QUANTITY_SIZE, "%s%.0f h %02.0f min", sign, hours, minutes);
    if (with_seconds)
        snprintf(text + used, (size_t)(ZG_QUANTITY_SIZE - used), " %0*.*f s",
                 decimals ? 3 + decimals : 2, decimals, fmod(total, 60));
}

void zg_spell_time(double time, double step, double last, const char *unit,
                   char text[ZG_QUANTITY_SIZE]) {
    static const char *const symbols[] = {"ps", "ns", "\u00b5s", "ms", "s"};
    double seconds = zg_unit_seconds(unit), span = fmax(fabs(last), fabs(time)) * seconds;
    step = fabs(step);
    if (!(seconds > 0 && span < 1e12)) {
        snprintf(text, ZG_QUANTITY_SIZE, "t = %.10g%s%s", time, *unit ? " " : "", unit);
    } else if (span >= 120) {
        spell_clock(time * seconds, step * seconds, span, text);
    } else {
        double thousands = span > 0 ? ZG_CLAMP(floor(log10(span * SLACK) / 3), -4, 0) : 0;
        double factor = seconds / pow(1000, thousands);
        snprintf(text, ZG_QUANTITY_SIZE, "%.*f %s", decimals_for(step * factor), time * factor,
                 symbols[(int)thousands + 4]);
    }
}
