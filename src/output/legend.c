#include "output/legend.h"

#include <stdio.h>
#include <string.h>

#include "base/numbers.h"

enum { MAP_LINES = 5, MOST_LINES = ZG_LEGEND_ENTRIES + 2 };

typedef struct {
    char text[ZG_NAME_SIZE];
    const uint8_t *color; /* of its swatch, or nullptr */
} line;

/* Entries that would run into the scale bar's corner are counted with the others. */
static int list_lines(const zg_legend *legend, int room, line lines[MOST_LINES]) {
    memcpy(lines[0].text, legend->title, ZG_NAME_SIZE);
    if (legend->count == 0) {
        snprintf(lines[1].text, ZG_NAME_SIZE, "%.4g", legend->range[1]);
        snprintf(lines[MAP_LINES].text, ZG_NAME_SIZE, "%.4g", legend->range[0]);
        return 1 + MAP_LINES;
    }
    bool all_fit = 1 + legend->count + (legend->others > 0) <= room;
    int shown = all_fit ? legend->count : ZG_CLAMP(room - 2, 1, legend->count);
    for (int i = 0; i < shown; i++) {
        memcpy(lines[1 + i].text, legend->entries[i].name, ZG_NAME_SIZE);
        lines[1 + i].color = legend->entries[i].color;
    }
    size_t others = legend->others + (size_t)(legend->count - shown);
    snprintf(lines[1 + shown].text, ZG_NAME_SIZE, "%zu more", others);
    return 1 + shown + (others > 0);
}

static void shorten(const zg_canvas *canvas, char *text, int width) {
    static const char ellipsis[] = "\u2026";
    for (size_t end = strlen(text); end > 8 && zg_canvas_text_width(canvas, text) > width;) {
        for (end -= sizeof ellipsis; end > 0 && (text[end] & 0xc0) == 0x80;)
            end--;
        memcpy(text + end, ellipsis, sizeof ellipsis);
        end += sizeof ellipsis - 1;
    }
}

zg_status zg_legend_draw(const zg_legend *legend, const zg_canvas *canvas, int *top,
                         zg_error *err) {
    if (!*legend->title && legend->count == 0)
        return ZG_OK;
    int em = canvas->text_size, pitch = em * 5 / 4, pad = em / 2, swatch = em * 3 / 4, width = 0;
    line lines[MOST_LINES] = {{"", nullptr}};
    int count = list_lines(legend, (canvas->height - *top - 4 * em) / pitch, lines);
    for (int i = 0; i < count; i++) {
        shorten(canvas, lines[i].text, canvas->width / 3);
        width = ZG_MAX(width, (i ? pitch : 0) + zg_canvas_text_width(canvas, lines[i].text));
    }
    int left = canvas->width - 2 * pad - width, first = *top + pad;
    zg_canvas_box(canvas, left - pad, *top, width + 2 * pad, count * pitch + 2 * pad,
                  (const uint8_t[]){0, 0, 0}, 0.65);
    for (int i = 0; i < count; i++) {
        int baseline = first + i * pitch + em;
        if (lines[i].color)
            zg_canvas_box(canvas, left, baseline - swatch, swatch, swatch, lines[i].color, 1);
        ZG_TRY(zg_canvas_text(canvas, lines[i].text, 64 * (left + (i ? pitch : 0)), 64 * baseline,
                              1, err));
    }
    int bar = legend->count == 0 ? (MAP_LINES - 1) * pitch + swatch : 0;
    for (int y = 0; y < bar; y++)
        zg_canvas_box(canvas, left, first + pitch + em - swatch + y, swatch, 1,
                      legend->map[(bar - 1 - y) * (ZG_COLOR_STEPS - 1) / (bar - 1)], 1);
    *top += count * pitch + 3 * pad;
    return ZG_OK;
}
