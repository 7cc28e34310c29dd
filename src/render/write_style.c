/* Appearance in a program: looks, label colours, and the steps that turn planes into a picture. */
#include <float.h>
#include <string.h>

#include "base/numbers.h"
#include "render/writer.h"
#include "scene/color.h"

enum { ID_WORDS = 3 };

/* The share of their opacity that labels keep beside highlighted ones. */
static constexpr float DIMMED = 0.2f;

/* In 3D a label's outline is darker than its own surface, or it would not show. */
static constexpr float OUTLINE_LIGHT = 0.3f;

static int32_t pack(const uint8_t rgba[4]) {
    return (int32_t)(rgba[0] | rgba[1] << 8 | rgba[2] << 16 | (uint32_t)rgba[3] << 24);
}

static void write_color(zg_writer *writer, const char *name, zg_look *look) {
    float table[ZG_COLOR_STEPS][3] = {{0}};
    bool is_ramp = true;
    zg_color_table(name, table, &is_ramp, nullptr); /* setting the option has checked the name */
    memcpy(look->color, table[ZG_COLOR_STEPS - 1], sizeof look->color);
    int32_t *map = is_ramp ? nullptr : zg_writer_reserve(writer, ZG_MAP_STEPS, &look->map_at);
    for (int i = 0; map && i < ZG_MAP_STEPS; i++) {
        float place = (float)i * (ZG_COLOR_STEPS - 1) / (ZG_MAP_STEPS - 1);
        int below = ZG_MIN((int)place, ZG_COLOR_STEPS - 2);
        uint8_t rgba[4] = {};
        for (int c = 0; c < 3; c++)
            rgba[c] = (uint8_t)lrintf(
                255 * (table[below][c] +
                       (place - (float)below) * (table[below + 1][c] - table[below][c])));
        map[i] = pack(rgba);
    }
}

/* A rise that takes no width is as steep as floats allow. */
static float slope_of(double rise, double width) {
    return (float)ZG_CLAMP(rise / (width != 0 ? width : FLT_MIN), -FLT_MAX, FLT_MAX);
}

static void set_opacity(const zg_opacity_curve *curve, zg_look *look) {
    look->opacity = curve->count > 0 ? (float)curve->opacity[0] : 0;
    for (int i = 0; i + 1 < curve->count; i++) {
        double rise = curve->opacity[i + 1] - curve->opacity[i];
        float width = (float)fmax(curve->value[i + 1] - curve->value[i], FLT_MIN);
        if (rise == 0)
            continue;
        look->knees[look->knee_count].value = (float)curve->value[i];
        look->knees[look->knee_count].width = width;
        look->knees[look->knee_count++].slope = slope_of(rise, width);
    }
    for (int i = 0; i < curve->count && curve->opacity[i] == 0; i++)
        look->clear_below = (float)curve->value[i];
    for (int i = curve->count - 1; i >= 0 && curve->opacity[i] == 0; i--)
        look->clear_above = (float)curve->value[i];
}

/* The binomial series of 1 - (1 - opacity)^edges. */
void zg_set_series(const zg_opacity_curve *curve, double step, zg_look *look) {
    const double tolerance = 5e-5, edges = step * look->path;
    double most = 0, term = edges, sum = 0;
    for (int i = 0; i < curve->count; i++)
        most = fmax(most, curve->opacity[i]);
    for (int n = 1; n <= ZG_SERIES_TERMS; n++) {
        look->series[n - 1] = (float)term;
        sum += term * pow(most, n);
        term *= (n - edges) / (n + 1);
    }
    /* Long steps would sum large terms of both signs. */
    if (edges * most > 2 || !(fabs(1 - pow(1 - most, edges) - sum) <= tolerance * sum) ||
        sum > 0.99)
        memset(look->series, 0, sizeof look->series);
}

zg_look zg_write_look(zg_writer *writer, const zg_volume *volume, int channel, int kind) {
    const zg_channel_style *style = volume->channels[channel];
    zg_look look = {.black = (float)style->window[0],
                    .contrast = slope_of(1, style->window[1] - style->window[0]),
                    .gamma = (float)style->gamma,
                    .threshold = (float)style->threshold,
                    .clear_below = -INFINITY,
                    .clear_above = INFINITY,
                    .path = (float)(1 / zg_volume_smallest_edge(volume))};
    write_color(writer, style->color, &look);
    if (kind == ZG_STEP_COMPOSITE)
        set_opacity(&style->opacity, &look);
    if (kind == ZG_STEP_ATTENUATED)
        *(look.contrast > 0 ? &look.clear_below : &look.clear_above) = look.black;
    if (kind == ZG_STEP_FINISH && writer->plan->mode == ZG_MODE_ATTENUATED_MIP && !volume->sliced) {
        look.black = 0; /* its rays have applied the window */
        look.contrast = 1;
    }
    return look;
}

static void add_id(zg_id_list *list, int32_t *words, uint64_t id, int32_t own) {
    int32_t row[ID_WORDS] = {(int32_t)id, (int32_t)(id >> 32), own};
    memcpy(words + (size_t)ID_WORDS * list->count++, row, sizeof row);
}

zg_id_list zg_write_ids(zg_writer *writer, const zg_id_set *set, const zg_id_set *filter) {
    zg_id_list list = {};
    int32_t *words = zg_writer_reserve(writer, ID_WORDS * set->count, &list.at);
    for (size_t i = 0, next = 0; words && i < set->count; i++) {
        while (filter && next + 1 < filter->count && filter->ids[next] < set->ids[i])
            next++;
        if (!filter || filter->count == 0 || filter->ids[next] == set->ids[i])
            add_id(&list, words, set->ids[i], 0);
    }
    return list;
}

static zg_id_list write_label_colors(zg_writer *writer, const zg_image *image) {
    zg_id_list list = {};
    int32_t *words = zg_writer_reserve(writer, ID_WORDS * image->label_color_count, &list.at);
    for (size_t i = 0; words && i < image->label_color_count; i++)
        add_id(&list, words, image->label_colors[i].id, pack(image->label_colors[i].rgba));
    return list;
}

void zg_write_fill(zg_writer *writer, int plane, int count, float value) {
    zg_fill fill = {ZG_STEP_FILL, plane, count, value};
    zg_writer_add_step(writer, &fill, sizeof fill);
}

void zg_write_starts(zg_writer *writer, int first, int end) {
    const float *starts = writer->plan->starts;
    for (int next = first; first < end; first = next) {
        while (next < end &&
               (starts[next] == starts[first] || (isnan(starts[next]) && isnan(starts[first]))))
            next++;
        zg_write_fill(writer, first, next - first, starts[first]);
    }
}

void zg_write_surface(zg_writer *writer) {
    const zg_plan *plan = writer->plan;
    for (int i = 0; i < plan->paint_count; i++) {
        const zg_volume *volume = plan->paints[i].volume;
        const zg_label_style *style = &volume->layer->labels;
        float share = plan->paints[i].dimmed ? DIMMED : 1;
        zg_paint paint = {.kind = ZG_STEP_PAINT_LABELS,
                          .plane = plan->paints[i].plane,
                          .surface_plane = plan->surface_plane,
                          .colors = write_label_colors(writer, volume->layer->image),
                          .opacity = (float)style->opacity * share,
                          .outline_opacity = share,
                          .outline_light =
                              volume->sliced || style->opacity < 0.5 ? 1 : OUTLINE_LIGHT,
                          .outline = plan->margin > 0 ? style->outline * writer->refinement : 0,
                          .flat = volume->sliced};
        if (plan->paints[i].dimmed)
            paint.unpainted = zg_write_ids(writer, &style->highlight, nullptr);
        zg_writer_add_step(writer, &paint, sizeof paint);
    }
    zg_paint marks = {.kind = ZG_STEP_PAINT_OVERLAY, .surface_plane = plan->surface_plane};
    if (plan->deep_marks)
        zg_writer_add_step(writer, &marks, sizeof marks);
}

int zg_write_finish(zg_writer *writer) {
    const zg_plan *plan = writer->plan;
    bool picture = plan->purpose == ZG_FOR_PICTURE;
    zg_term terms[ZG_COUNT(plan->terms)];
    for (int i = 0; i < plan->term_count; i++) {
        terms[i] = plan->terms[i].term;
        if (picture && plan->terms[i].volume) {
            zg_look look = zg_write_look(writer, plan->terms[i].volume, plan->terms[i].channel,
                                         ZG_STEP_FINISH);
            terms[i].look_at = zg_writer_add(writer, &look, sizeof look);
        }
    }
    zg_finish finish = {picture ? ZG_STEP_FINISH : ZG_STEP_EXPORT, plan->surface_plane,
                        plan->term_count,
                        zg_writer_add(writer, terms, (size_t)plan->term_count * sizeof *terms)};
    for (int plane = 0; plan->purpose == ZG_FOR_PICK && plane < plan->plane_count;
         plane++, finish.term_count++)
        zg_writer_add(writer, &(zg_term){.plane = plane, .coarse_plane = ZG_NO_PLANE},
                      sizeof(zg_term));
    zg_writer_add_step(writer, &finish, sizeof finish);
    return picture ? 0 : finish.term_count;
}
