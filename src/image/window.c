#include "image/window.h"

#include <string.h>

#include "base/numbers.h"

static constexpr double DARK_SHARE = 0.001;
static constexpr double BRIGHT_SHARE = 0.999;
static constexpr double BRIGHT_PAIRED_SHARE = 0.9998;

/* The value with `share` of the others below it, by Hoare's selection. */
static double quantile(float *values, size_t count, double share) {
    ptrdiff_t wanted = (ptrdiff_t)(share * (double)(count - 1));
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1;
    while (low < high) {
        float pivot = values[low + (ptrdiff_t)(zg_mix64((uint64_t)high) % (uint64_t)(high - low))];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                float held = values[i];
                values[i++] = values[j];
                values[j--] = held;
            }
        }
        low = j < wanted ? i : low;
        high = wanted < i ? j : high;
    }
    return values[wanted];
}

static double bright_end(const zg_sampled_values *sampled, double dark, double greatest) {
    double single = quantile(sampled->values, sampled->count, BRIGHT_SHARE);
    double paired = quantile(sampled->paired, sampled->count, BRIGHT_PAIRED_SHARE);
    if (paired <= dark) /* nothing but lone dots */
        return single > dark ? single : greatest;
    bool hot = single - dark > 2 * (paired - dark);
    return hot ? paired : fmax(single, paired);
}

/* True of masks and counts on a ground of fill, whose least value is signal too. */
static bool is_common(const zg_sampled_values *sampled, double value) {
    size_t equal = 0;
    for (size_t i = 0; i < sampled->count; i++)
        equal += sampled->values[i] == value;
    return equal * 20 > sampled->count;
}

static void show_constant(double value, double window[2]) {
    window[0] = value - fabs(value);
    window[1] = value == 0 ? 1 : value;
}

static void choose_window(const zg_sampled_values *sampled, zg_sample *sample) {
    double dark = quantile(sampled->values, sampled->count, DARK_SHARE);
    double bright = bright_end(sampled, dark, sample->greatest);
    if (sampled->saw_fill && sampled->fill < dark && is_common(sampled, dark))
        dark = sampled->fill;
    if (bright <= dark)
        dark = sample->least;
    if (bright <= dark && sampled->saw_fill && sampled->fill > dark)
        bright = sampled->fill;
    sample->window[0] = dark;
    sample->window[1] = bright;
    if (bright <= dark)
        show_constant(bright, sample->window);
}

static void count_bins(const zg_sampled_values *sampled, double low, double high, uint32_t *bins) {
    double scale = high > low ? ZG_HISTOGRAM_BINS / (high - low) : 0;
    for (size_t i = 0; i < sampled->count; i++) {
        double bin = (sampled->values[i] - low) * scale;
        bins[(int)ZG_CLAMP(bin, 0, ZG_HISTOGRAM_BINS - 1)]++;
    }
}

/* Otsu's threshold as a share of the window: the middle of the best splits, if several tie. */
static double best_split(const uint32_t *bins) {
    double total = 0, moment = 0;
    for (int i = 0; i < ZG_HISTOGRAM_BINS; i++) {
        total += bins[i];
        moment += (double)i * bins[i];
    }
    double below = 0, below_moment = 0, best = 0;
    int first = 1, last = ZG_HISTOGRAM_BINS - 1;
    for (int split = 1; split < ZG_HISTOGRAM_BINS; split++) {
        below += bins[split - 1];
        below_moment += (split - 1.0) * bins[split - 1];
        if (below == 0 || below == total)
            continue;
        double gap = (moment - below_moment) / (total - below) - below_moment / below;
        double spread = below * (total - below) * gap * gap;
        first = spread > best ? split : first;
        last = spread >= best ? split : last;
        best = fmax(best, spread);
    }
    return (first + last) / (2.0 * ZG_HISTOGRAM_BINS);
}

void zg_sample_summarise(const zg_sampled_values *sampled, zg_sample *sample) {
    memset(sample, 0, sizeof *sample);
    sample->count = sampled->count;
    if (sampled->count == 0) {
        show_constant(isfinite(sampled->fill) ? sampled->fill : 0, sample->window);
        sample->least = sample->window[0];
        sample->greatest = sample->window[1];
    } else {
        sample->least = sample->greatest = sampled->values[0];
        for (size_t i = 1; i < sampled->count; i++) {
            sample->least = ZG_MIN(sample->least, sampled->values[i]);
            sample->greatest = ZG_MAX(sample->greatest, sampled->values[i]);
        }
        count_bins(sampled, sample->least, sample->greatest, sample->bins);
        choose_window(sampled, sample);
    }
    uint32_t windowed[ZG_HISTOGRAM_BINS] = {};
    count_bins(sampled, sample->window[0], sample->window[1], windowed);
    sample->threshold =
        sample->window[0] + best_split(windowed) * (sample->window[1] - sample->window[0]);
}
