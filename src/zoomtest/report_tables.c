/* The report's tables and pictures. */
#include <inttypes.h>

#include "scene/color.h"
#include "zoomtest/report.h"

static void begin_table(FILE *out, const char *headings) {
    fprintf(out, "<div class='scroll'><table><tr>%s</tr>\n", headings);
}

static void end_table(FILE *out) {
    fputs("</table></div>\n", out);
}

static void write_value(FILE *out, json_object *value) {
    zg_html_text(out, value ? json_object_get_string(value) : "none");
}

static void write_picture(const zg_report *report, const zg_encoded *jpeg, const char *description,
                          int outlined) {
    const zg_trial *trial = report->trial;
    fputs("<div class='picture'>", report->out);
    zg_html_picture(report->out, jpeg, description);
    zg_rect rect = zg_gauge_region(&trial->gauge, outlined);
    double across = 100.0 / trial->settings.width, down = 100.0 / trial->settings.height;
    if (outlined > 0 && outlined < ZG_FIRST_MASK)
        fprintf(report->out, "<i style='left:%.1f%%;top:%.1f%%;width:%.1f%%;height:%.1f%%'></i>",
                rect.left * across, rect.top * down, rect.width * across, rect.height * down);
    fputs("</div>", report->out);
}

void zg_report_level_shifts(const zg_report *report) {
    const zg_trial *trial = report->trial;
    FILE *out = report->out;
    if (trial->shift_count == 0)
        return;
    fputs("<h3>Where the levels sit</h3><p class='soft'>Blending hides a misplaced level from the "
          "curves, but the picture still slides. So each level is drawn alone, and registered "
          "against the next finer one.</p>",
          out);
    begin_table(out, "<th>Level<th>At frame<th>Shift in its voxels: x<th>y<th>z"
                     "<th>Share of the difference<th>");
    for (const zg_level_shift *at = trial->shifts; at < trial->shifts + trial->shift_count; at++) {
        fprintf(out, "<tr><td>%d of ", at->level);
        zg_html_text(out, at->layer);
        fprintf(out, "<td>%d", at->frame);
        for (int axis = 0; axis < 3; axis++)
            fprintf(out, "<td>%.2f", round(at->voxels[axis] * 100) / 100 + 0.0);
        fprintf(out, "<td>%.0f%%<td class='bad'>%s</tr>\n", 100 * fmax(at->explained, 0),
                at->misplaced ? "misplaced" : "");
    }
    end_table(out);
}

static void write_churn_map(const zg_report *report) {
    const zg_trial *trial = report->trial;
    float colors[ZG_COLOR_STEPS][3] = {{0}};
    (void)zg_color_table(ZG_CHURN_COLORS, colors, &(bool){false}, nullptr);
    fputs("<figure>", report->out);
    write_picture(report, &trial->churn_picture, "Churn map",
                  trial->outlier_count ? trial->outliers->region : 0);
    fputs("<div class='ramp' style='background:linear-gradient(90deg", report->out);
    for (int i = 0; i < ZG_COLOR_STEPS; i += 17)
        fprintf(report->out, ",rgb(%.0f,%.0f,%.0f)", 255 * colors[i][0], 255 * colors[i][1],
                255 * colors[i][2]);
    fprintf(
        report->out,
        ")'></div><figcaption class='ends'><span>0</span><span><b>Churn map:</b> mean struct at "
        "each place on the screen</span><span>%g</span></figcaption></figure>\n",
        trial->churn_range);
}

static double over_floor(zg_summary summary) {
    return summary.floor > 0 ? summary.churn / summary.floor : 0;
}

static void write_cells(const zg_report *report, uint32_t boiling) {
    const zg_trial *trial = report->trial;
    fprintf(report->out, "<figure><div class='cells-grid' style='aspect-ratio:%d/%d'>",
            trial->settings.width, trial->settings.height);
    for (int region = 1; region < ZG_FIRST_MASK; region++) {
        zg_summary summary = zg_summarize(&trial->series, region);
        fprintf(report->out, "<div%s><b>%.1f×</b><small>%.2f / %.2f</small></div>",
                boiling >> region & 1 ? " class='bad'" : "", over_floor(summary), summary.churn,
                summary.floor);
    }
    fputs(
        "</div><figcaption><b>Each region:</b> mean struct over its higher floor</figcaption></figure>\n",
        report->out);
}

void zg_report_floors(const zg_report *report) {
    const zg_trial *trial = report->trial;
    FILE *out = report->out;
    uint32_t boiling = 0;
    for (int i = 0; i < trial->outlier_count; i++)
        boiling |= trial->outliers[i].boils ? trial->outliers[i].regions : 0;
    begin_table(out, "<th>Means over the zoom<th>Struct<th>Resampled floor<th>Stroke floor"
                     "<th>Over the floor<th>Grain<th>Tone step<th>Largest tone step");
    for (int region = 0; region < trial->gauge.region_count;
         region = ZG_MAX(region + 1, ZG_FIRST_MASK)) {
        zg_summary summary = zg_summarize(&trial->series, region);
        fprintf(out, "<tr%s><td>", boiling >> region & 1 ? " class='bad'" : "");
        zg_report_region(report, region);
        fprintf(out, "<td>%.2f<td>%.2f<td>%.2f<td>%.2f×<td>%.2f<td>%.3f<td>%.3f</tr>\n",
                summary.churn, summary.resampled_floor, summary.stroke_floor, over_floor(summary),
                summary.grain, summary.tone, summary.most_tone);
    }
    end_table(out);
    fputs("<div class='two'>", out);
    if (trial->churn_picture.size > 0)
        write_churn_map(report);
    write_cells(report, boiling);
    fputs("</div>", out);
}

void zg_report_freeze(const zg_report *report) {
    const zg_trial *trial = report->trial;
    FILE *out = report->out;
    fprintf(out, "<h3>Frames %d to %d, ", trial->frozen_first,
            trial->frozen_first + trial->frozen_count - 1);
    zg_report_region(report, trial->outlier_count ? trial->outliers->region : 0);
    fputs("</h3>", out);
    begin_table(out, "<th>Frozen<th>Mean struct<th>Largest struct<th>Largest tone step<th>");
    for (const zg_freeze_row *row = trial->freezes; row < trial->freezes + trial->freeze_count;
         row++) {
        fputs("<tr><td>", out);
        zg_html_text(out, row->suspect ? row->suspect : "nothing");
        fprintf(out, "<td>%.2f<td>%.2f<td>%.2f<td class='bad'>%s</tr>\n", row->churn,
                row->most_churn, row->most_tone, row->guilty ? "guilty" : "");
    }
    end_table(out);
}

static void write_trace(FILE *out, const zg_pan_result *pan) {
    fprintf(out, "<h3>Pixel (%d, %d) of frame %d", pan->pixel[0], pan->pixel[1], pan->frame);
    fputs(pan->layer ? ", in " : "", out);
    zg_html_text(out, pan->layer ? pan->layer : "");
    fputs("</h3>", out);
    begin_table(out, "<th>Stage<th class='words'>Before the pan<th class='words'>After it");
    if (pan->traces[0]) {
        json_object_object_foreach(pan->traces[0], stage, value) {
            json_object *after = zg_json_get(pan->traces[1], stage);
            fputs(json_object_equal(value, after) ? "<tr><td>" : "<tr class='bad'><td>", out);
            zg_html_text(out, stage);
            for (int panned = 0; panned < 2; panned++) {
                fputs("<td class='words'>", out);
                write_value(out, panned ? after : value);
            }
            fputs("</tr>\n", out);
        }
    }
    fputs("<tr class='bad'><td>colour", out);
    for (const uint8_t (*color)[3] = pan->colors; color < pan->colors + 2; color++)
        fprintf(out, "<td class='words'>%d, %d, %d", (*color)[0], (*color)[1], (*color)[2]);
    fputs("</tr>", out);
    end_table(out);
}

void zg_report_pan(const zg_report *report) {
    const zg_pan_result *pans = report->trial->pans, *end = pans + report->trial->pan_count;
    FILE *out = report->out;
    const zg_pan_result *worst = zg_worst_pan(report->trial);
    begin_table(out, worst ? "<th>Frame<th>Pan<th>Pixels compared<th>Differing"
                             "<th class='words'>With each layer alone"
                           : "<th>Frame<th>Pan<th>Pixels compared<th>Differing");
    for (const zg_pan_result *pan = pans; pan < end; pan++) {
        fprintf(out, "<tr><td>%d<td>%d, %d<td>%" PRId64 "<td class='%s'>%" PRId64 "%s", pan->frame,
                pan->pan[0], pan->pan[1], pan->compared, pan->differing ? "bad" : "good",
                pan->differing, worst ? "<td class='words'>" : "");
        for (int i = 0; i < pan->layer_count; i++) {
            fputs(i ? "; " : "", out);
            zg_html_text(out, pan->layers[i].name);
            fprintf(out, ": %" PRId64, pan->layers[i].differing);
        }
        fputs("</tr>\n", out);
    }
    end_table(out);
    if (worst)
        write_trace(out, worst);
}

static void write_frame(const zg_report *report, const zg_sheet *sheet, int place) {
    const zg_step *step = &report->trial->series.steps[sheet->first + place];
    FILE *out = report->out;
    fputs("<figure>", out);
    write_picture(report, &sheet->frames[place], "A frame",
                  sheet->about ? sheet->about->region : 0);
    if (sheet->details[place].size > 0)
        write_picture(report, &sheet->details[place], "A close-up of it", 0);
    fprintf(out,
            "<figcaption><b>Frame %d</b><dl><dt>pixel size<dd>%.4g<dt>mean tone<dd>%.2f"
            "<dt>grain<dd>%.2f",
            sheet->first + place, step->pixel_size, step->frame[0].tone, step->frame[0].grain);
    if (step->internals) {
        json_object_object_foreach(step->internals, name, value) {
            fputs("<dt>", out);
            zg_html_text(out, name);
            fputs("<dd>", out);
            write_value(out, value);
        }
    }
    fputs("</dl></figcaption></figure>\n", out);
}

static void write_sheet(const zg_report *report, const zg_sheet *sheet) {
    FILE *out = report->out;
    fprintf(out, "<h3 class='%s'>%s frames %d and %d</h3><div class='sheet'>",
            sheet->about ? "bad" : "",
            !sheet->about         ? "Calm around"
            : sheet->about->boils ? "Boiling at"
                                  : "A pop between",
            sheet->pair, sheet->pair + 1);
    for (int place = 0; place < sheet->count; place++)
        write_frame(report, sheet, place);
    fputs("<figure>", out);
    write_picture(report, &sheet->difference, "The change",
                  sheet->about ? sheet->about->region : 0);
    fprintf(out,
            "<figcaption><b>Change from %d to %d</b><br>Orange is lighter and blue darker, in full "
            "at %g levels.%s</figcaption></figure></div>\n",
            sheet->pair, sheet->pair + 1, sheet->difference_range,
            sheet->detail.width ? " The second row is a close-up." : "");
}

void zg_report_look(const zg_report *report) {
    const zg_trial *trial = report->trial;
    for (int calm = 0; calm < 2; calm++)
        for (const zg_sheet *sheet = trial->sheets; sheet < trial->sheets + trial->sheet_count;
             sheet++)
            if (calm == !sheet->about)
                write_sheet(report, sheet);
}
