/* report.html: one page with no scripts and nothing to fetch, so any viewer of artefacts shows it.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "zoomtest/report.h"

static const char style_sheet[] = {
#embed "report.css" suffix(, 0)
};

static const struct {
    const char *title, *about;
    void (*write)(const zg_report *report);
} sections[ZG_INSTRUMENTS] = {
    {"Pop metric",
     "Each frame against the next, after shrinking the nearer one onto the farther. Spikes matter, "
     "not level; red marks a finding. All values are levels of luminance, from 0 to 255.",
     zg_report_pop},
    {"Floors",
     "Even a perfect zoom has some struct, because detail lands on other pixels. A region boils when "
     "it stays above three times its floor, and more than half a level over it, in a way that "
     "changes from pair to pair. A smooth cross-fade does not count.",
     zg_report_floors},
    {"Freeze", "The worst few frames again, with one suspect at a time held or switched off.",
     zg_report_freeze},
    {"Pan test", "A pan by whole pixels must give the same picture, shifted, bit for bit.",
     zg_report_pan},
    {"Tone ladder",
     "The mean tone of a flat patch as its marks change size. It may drift, but smoothly and in one "
     "direction.",
     zg_report_ladder},
    {"Contact sheets",
     "Consecutive frames around each finding and in calm stretches, with what the renderer was doing.",
     zg_report_look}};

static bool has_finding(const zg_trial *trial, zg_instrument instrument) {
    for (int i = 0; i < trial->finding_count; i++)
        if (trial->findings[i].instrument == instrument)
            return true;
    return false;
}

static void write_header(FILE *out, const zg_trial *trial) {
    const zg_step *first = trial->series.steps, *last = first + trial->series.count - 1;
    double zoom = first->pixel_size / last->pixel_size, ratio = trial->settings.ratio;
    fputs("<header><div class='soft'>Zoom test of <b>", out);
    zg_html_text(out, trial->subject.name);
    fprintf(out, "</b> · %d frames of %d × %d · %.4g× %s, %.1f%% a step</div>\n",
            trial->series.count, trial->settings.width, trial->settings.height,
            fmax(zoom, 1 / zoom), zoom < 1 ? "out" : "in", 100 * (fmax(ratio, 1 / ratio) - 1));
    if (trial->finding_count == 0) {
        fputs("<h1 class='good'>This zoom is steady</h1><p>", out);
        zg_html_text(out, trial->verdict + sizeof ZG_STEADY - 1);
        fputs("</p></header>\n", out);
        return;
    }
    fputs("<h1 class='bad'>This zoom is not steady</h1><ol>", out);
    for (int i = 0; i < trial->finding_count; i++) {
        fputs("<li>", out);
        zg_html_text(out, trial->findings[i].text);
        fputs("</li>\n", out);
    }
    fputs("</ol></header>\n", out);
}

static void write_headline(FILE *out, const zg_trial *trial, zg_instrument instrument) {
    zg_summary summary = zg_summarize(&trial->series, 0);
    int spikes = 0, guilty = 0;
    int64_t differing = 0;
    for (int i = 0; i < trial->outlier_count; i++)
        spikes += !trial->outliers[i].boils;
    for (int i = 1; i < trial->freeze_count; i++)
        guilty += trial->freezes[i].guilty;
    for (int i = 0; i < trial->pan_count; i++)
        differing += trial->pans[i].differing;
    bool found = has_finding(trial, instrument);
    if (instrument == ZG_POP && spikes > 0)
        fprintf(out, "%d %s", spikes, spikes > 1 ? "spikes" : "spike");
    else if (instrument == ZG_POP)
        fputs(found ? "A level slides" : "No spikes", out);
    else if (instrument == ZG_FLOORS && found)
        fputs("Boiling", out);
    else if (instrument == ZG_FLOORS)
        fprintf(out, "%.1f× the floor", summary.floor > 0 ? summary.churn / summary.floor : 0);
    else if (instrument == ZG_FREEZE && trial->outlier_count > 0)
        fprintf(out, "%d of %d guilty", guilty, trial->freeze_count - 1);
    else if (instrument == ZG_FREEZE)
        fprintf(out, "%d %s", trial->freeze_count - 1,
                trial->freeze_count > 2 ? "suspects" : "suspect");
    else if (instrument == ZG_PAN)
        fprintf(out, differing ? "%" PRId64 " differ" : "Identical", differing);
    else if (instrument == ZG_LADDER)
        fputs(trial->kink >= 0 ? "Kinks" : trial->reverses ? "Turns back" : "Smooth", out);
    else
        fprintf(out, "%d %s", trial->sheet_count, trial->sheet_count > 1 ? "sheets" : "sheet");
}

static void write_cards(FILE *out, const zg_trial *trial) {
    fputs("<nav>", out);
    for (zg_instrument instrument = 0; instrument < ZG_INSTRUMENTS; instrument++) {
        bool judges =
            instrument != ZG_FREEZE && instrument != ZG_LOOK && !trial->skipped[instrument];
        fprintf(out, "<a href='#%s'>%s<b class='%s'>", zg_instrument_names[instrument],
                sections[instrument].title,
                !judges                          ? "soft"
                : has_finding(trial, instrument) ? "bad"
                                                 : "good");
        if (trial->skipped[instrument])
            fputs("Not run", out);
        else
            write_headline(out, trial, instrument);
        fputs("</b></a>", out);
    }
    fputs("</nav>\n", out);
}

static void write_sections(const zg_report *report) {
    const zg_trial *trial = report->trial;
    for (zg_instrument instrument = 0; instrument < ZG_INSTRUMENTS; instrument++) {
        if (trial->skipped[instrument])
            continue;
        fprintf(report->out, "<section id='%s'><h2>%s</h2><p class='soft'>%s</p>\n",
                zg_instrument_names[instrument], sections[instrument].title,
                sections[instrument].about);
        sections[instrument].write(report);
        fputs("</section>\n", report->out);
    }
    fputs("<footer class='soft'><br>", report->out);
    for (zg_instrument instrument = 0; instrument < ZG_INSTRUMENTS; instrument++)
        if (trial->skipped[instrument])
            fprintf(report->out, "<div id='%s'>%s: not run. %s</div>",
                    zg_instrument_names[instrument], sections[instrument].title,
                    trial->skipped[instrument]);
    fputs("Ziggurat " ZG_VERSION ". Every number is in report.json.</footer>\n", report->out);
}

zg_status zg_trial_html(const zg_trial *trial, char **html, zg_error *err) {
    zg_page page;
    double *values = calloc((size_t)trial->series.count, sizeof *values);
    zg_status status = values ? zg_page_open(&page, err) : zg_out_of_memory(err);
    if (status == ZG_OK) {
        fputs(
            "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>"
            "<meta name='viewport' content='width=device-width, initial-scale=1'><title>Zoom test of ",
            page.out);
        zg_html_text(page.out, trial->subject.name);
        fprintf(page.out, "</title>\n<style>\n%s</style></head><body>\n", style_sheet);
        write_header(page.out, trial);
        write_cards(page.out, trial);
        write_sections(&(zg_report){page.out, trial, values});
        fputs("</body></html>\n", page.out);
        status = zg_page_finish(&page, html, err);
    }
    free(values);
    return status;
}
