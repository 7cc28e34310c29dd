/* What was found, in plain words that say where to look. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "zoomtest/page.h"
#include "zoomtest/trial.h"

enum { MOST_OUTLIERS = 8 };

static zg_finding *begin(zg_trial *trial, zg_instrument instrument) {
    trial->findings[trial->finding_count].instrument = instrument;
    return &trial->findings[trial->finding_count++];
}

ZG_PRINTF(2) static void say(zg_finding *finding, const char *format, ...) {
    char text[sizeof finding->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    size_t used = strlen(finding->text);
    zg_escape_controls(finding->text + used, sizeof finding->text - used, text);
}

static void say_where(zg_finding *finding, const zg_trial *trial, const zg_outlier *outlier) {
    char name[ZG_REGION_NAME_SIZE];
    zg_rect rect = zg_gauge_region(&trial->gauge, outlier->region);
    int others = __builtin_popcount(outlier->regions & ~1U & ~(1U << outlier->region));
    say(finding, " %s %s", outlier->region ? "in" : "over",
        zg_region_name(trial, outlier->region, name));
    if (outlier->region > 0 && outlier->region < ZG_FIRST_MASK)
        say(finding, " (x %d to %d, y %d to %d)", rect.left, rect.left + rect.width - 1, rect.top,
            rect.top + rect.height - 1);
    if (outlier->region > 0 && others > 0)
        say(finding, " and %d more %s", others, others > 1 ? "regions" : "region");
}

static void say_cause(zg_finding *finding, const zg_trial *trial) {
    int guilty = 0;
    for (int i = 1; i < trial->freeze_count; i++)
        if (trial->freezes[i].guilty)
            say(finding, guilty++ ? ", or %s" : " It goes away on freezing %s",
                trial->freezes[i].suspect);
    if (trial->freeze_count > 0)
        say(finding,
            guilty ? "." : " No freeze removes it, so something else depends on the camera.");
}

static void report_outlier(zg_trial *trial, const zg_outlier *outlier) {
    zg_finding *finding = begin(trial, outlier->boils ? ZG_FLOORS : ZG_POP);
    const zg_step *step = &trial->series.steps[outlier->worst];
    char change[2 * ZG_NAME_SIZE];
    say(finding, outlier->boils ? "Boiling from frame %d to %d" : "A pop between frames %d and %d",
        outlier->first, outlier->last + 1);
    if (trial->subject.first_number > 0)
        say(finding, " (files %" PRId64 " and %" PRId64 ")",
            trial->subject.first_number + outlier->first,
            trial->subject.first_number + outlier->last + 1);
    say_where(finding, trial, outlier);
    say(finding,
        outlier->boils ? ": %s reaches %.2f levels, over a floor of %.2f."
                       : ": %s is %.2f levels, where its neighbours have %.2f.",
        zg_measure_names[outlier->measure], outlier->value, outlier->usual);
    if (!outlier->boils && zg_step_changes(step, "level", change, sizeof change))
        say(finding, " The renderer goes from %s there.", change);
    if (outlier == trial->outliers)
        say_cause(finding, trial);
}

static void report_shift(zg_trial *trial, const zg_level_shift *shift) {
    say(begin(trial, ZG_POP),
        "The picture slides around frame %d: level %d of %s lies (%.2f, %.2f, %.2f) of its voxels "
        "from level %d. Measure the store with 'ziggurat check', or try --placement.",
        shift->frame, shift->level, shift->layer, shift->voxels[0], shift->voxels[1],
        shift->voxels[2], shift->level - 1);
}

static void report_pan(zg_trial *trial, const zg_pan_result *pan) {
    zg_finding *finding = begin(trial, ZG_PAN);
    say(finding,
        "Something is anchored to the screen: a pan of frame %d by whole pixels changes %" PRId64
        " of them, such as (%d, %d)",
        pan->frame, pan->differing, pan->pixel[0], pan->pixel[1]);
    if (pan->layer)
        say(finding, ", in %s", pan->layer);
    if (pan->stage)
        say(finding, ", from the stage '%s' on", pan->stage);
    json_object *writer = zg_json_get(pan->traces[0], "writer");
    say(finding, writer ? ". It was written by %s." : ".", json_object_get_string(writer));
}

static void report_ladder(zg_trial *trial) {
    if (trial->kink >= 0) {
        double pixel_size = trial->ladder.steps[trial->kink].pixel_size;
        bool sized = trial->subject.mark_size > 0;
        say(begin(trial, ZG_LADDER), "The tone ladder kinks by %.2f levels at a %s of %.3g%s.",
            trial->kink_size, sized ? "mark size" : "pixel size",
            sized ? trial->subject.mark_size / pixel_size : pixel_size, sized ? " pixels" : "");
    }
    if (trial->reverses)
        say(begin(trial, ZG_LADDER), "The tone ladder turns back on itself by %.1f levels.",
            trial->reversal);
}

static void list_findings(zg_trial *trial) {
    for (int i = 0; i < trial->outlier_count && i < MOST_OUTLIERS; i++)
        report_outlier(trial, &trial->outliers[i]);
    if (trial->outlier_count > MOST_OUTLIERS) {
        bool pops = false;
        for (int i = MOST_OUTLIERS; i < trial->outlier_count; i++)
            pops |= !trial->outliers[i].boils;
        say(begin(trial, pops ? ZG_POP : ZG_FLOORS), "The curves mark %d more, all smaller.",
            trial->outlier_count - MOST_OUTLIERS);
    }
    for (int i = 0; i < trial->shift_count; i++)
        if (trial->shifts[i].misplaced)
            report_shift(trial, &trial->shifts[i]);
    if (zg_worst_pan(trial))
        report_pan(trial, zg_worst_pan(trial));
    if (!trial->skipped[ZG_LADDER])
        report_ladder(trial);
}

zg_status zg_write_verdict(zg_trial *trial, zg_error *err) {
    if (!(trial->findings = calloc(MOST_OUTLIERS + ZG_MAX_SHIFTS + 4, sizeof *trial->findings)))
        return zg_out_of_memory(err);
    zg_page page;
    ZG_TRY(zg_page_open(&page, err));
    list_findings(trial);
    for (int i = 0; i < trial->finding_count; i++)
        fprintf(page.out, "%s\n", trial->findings[i].text);
    zg_summary summary = zg_summarize(&trial->series, 0);
    if (trial->finding_count == 0)
        fprintf(page.out,
                ZG_STEADY
                "Nothing was found in %d frames. The largest tone step is %.2f levels.%s\n",
                trial->series.count, summary.most_tone,
                trial->series.count < 4 ? " So few frames cannot show a spike."
                : summary.grain == 0    ? " The frames are blank, though."
                                        : "");
    if (trial->label_switches > 0)
        fputs("Labels can be seen to change level; they are never blended.\n", page.out);
    return zg_page_finish(&page, &trial->verdict, err);
}
