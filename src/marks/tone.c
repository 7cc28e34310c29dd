/* The base tone under a tile's kept marks, and the two together as colour and opacity. */
#include <stdlib.h>

#include "image/convert.h"
#include "marks/density.h"
#include "marks/pass.h"

enum { SAMPLES = ZG_TILE / ZG_TONE_STEP + 2 }; /* along a tile's side, and one beyond each end */

#define INLINE [[gnu::always_inline]] static inline
#define EACH_PIXEL for (int i = 0; i < ZG_TILE; i++)

/* The ink of a table's dropped marks: their count over each pixel, and their summed colour. It is
 * at full resolution along its rows, and still in samples down its columns. */
struct zg_base {

    float rows[SAMPLES][4][ZG_TILE];
};

static_assert(ZG_TONE_STEP == 2 && ZG_KEEP_STEP == 8, "the weights below are for these steps");

/* The dropped share at each sample of a row; the first sample is at pixel -1.5. */
INLINE void find_dropped(const zg_painter *p, int row, float dropped[SAMPLES]) {
    enum { KNOTS = ZG_TILE / ZG_KEEP_STEP + 3 };
    const zg_field *keep = &p->pass->keep;
    int down = row + 1; /* in samples, from the knot before the tile */
    int64_t top = p->origin[1] / ZG_KEEP_STEP - 1 + down / 4 - keep->first[1];
    int64_t left = p->origin[0] / ZG_KEEP_STEP - 1 - keep->first[0];
    const float *above = keep->values + ZG_CLAMP(top, 0, keep->size[1] - 2) * keep->size[0];
    float knots[KNOTS], thresholds[4 * (KNOTS - 1)], share = ((float)(down % 4) + 0.5F) / 4;
    for (int i = 0; i < KNOTS; i++) {
        const float *at = above + ZG_CLAMP(left + i, 0, keep->size[0] - 1);
        knots[i] = at[0] + (at[keep->size[0]] - at[0]) * share;
    }
    for (int i = 0; i < KNOTS - 1; i++)
        for (int j = 0; j < 4; j++)
            thresholds[4 * i + j] = knots[i] + (knots[i + 1] - knots[i]) * (((float)j + 0.5F) / 4);
    for (int i = 0; i < SAMPLES; i++)
        dropped[i] = 1 - zg_keep_fraction(thresholds[i + 1]);
}

INLINE bool fill_base_row(const zg_painter *p, int row, float out[4][ZG_TILE]) {
    const zg_mark_pass *pass = p->pass;
    const zg_field *tone = &pass->tone;
    int64_t left = p->origin[0] / ZG_TONE_STEP - 1 - tone->first[0];
    int64_t top = p->origin[1] / ZG_TONE_STEP - 1 + row - tone->first[1];
    int from = (int)ZG_MAX(-left, 0), to = (int)ZG_MIN(tone->size[0] - left, SAMPLES), any = 0;
    if (top < 0 || top >= tone->size[1]) {
        memset(out, 0, (size_t)tone->channels * sizeof *out);
        return false;
    }
    float gain[SAMPLES], samples[SAMPLES] = {};
    find_dropped(p, row, gain);
    for (int channel = 0; channel < tone->channels; channel++) {
        const float *in = tone->values + ((int64_t)channel * tone->size[1] + top) * tone->size[0];
        memcpy(samples + from, in + left + from, (size_t)(to - from) * sizeof *in);
        for (int i = 0; channel == 0 && i < SAMPLES; i++) {
            float mean = samples[i] * pass->tone_scale;
            gain[i] *= pass->smallness * pass->tone_scale * zg_even_share(mean);
            any |= gain[i] * samples[i] > 0;
        }
        float unit = channel ? 1.0F / 255 : 1;
        for (int i = 0; i < SAMPLES; i++)
            samples[i] *= gain[i] * unit;
        for (int i = 0; i < ZG_TILE / 2; i++) {
            out[channel][2 * i] = 0.25F * samples[i] + 0.75F * samples[i + 1];
            out[channel][2 * i + 1] = 0.75F * samples[i + 1] + 0.25F * samples[i + 2];
        }
    }
    return any;
}

ZG_VECTORISED static bool fill_base(const zg_painter *p, struct zg_base *restrict base) {
    bool any = false;
    for (int row = (p->canvas->low[1] + 1) / 2; row <= p->canvas->high[1] / 2 + 1; row++)
        any |= fill_base_row(p, row, base->rows[row]);
    return any;
}

static bool meets_tile(const zg_field *tone, const int64_t origin[2]) {
    bool meets = tone->values;
    for (int side = 0; side < 2; side++) {
        int64_t first = origin[side] / ZG_TONE_STEP - 1 - tone->first[side];
        meets &= first < tone->size[side] && first + SAMPLES > 0;
    }
    return meets;
}

bool zg_painter_add_tone(zg_painter *p) {
    p->has_base = p->pass->tone.values && p->pass->marks->generator.generate;
    if (p->pass->keep.values && meets_tile(&p->pass->tone, p->origin)) {
        if (!p->base && !(p->base = malloc(sizeof *p->base)))
            return false;
        p->has_base = fill_base(p, p->base);
    }
    p->is_blank &= !p->has_base;
    return true;
}

INLINE void read_base(const zg_painter *p, int row, int channel, float *restrict out) {
    static const float none[ZG_TILE];
    const float *near = p->has_base ? p->base->rows[row / 2 + 1][channel] : none;
    const float *far = p->has_base ? p->base->rows[row / 2 + 2 * (row % 2)][channel] : none;
    EACH_PIXEL out[i] = 0.75F * near[i] + 0.25F * far[i];
}

/* Colours mix in proportion to their ink; among kept marks in depth order, the nearer count more.
 */
INLINE void mix_colors(const zg_painter *p, int row, const float *count,
                       zg_tile_row *restrict out) {
    const zg_canvas *canvas = p->canvas;
    size_t at = (size_t)row * ZG_TILE_STRIDE;
    bool has_colors = zg_look_has_colors(p->pass->look);
    float kept[ZG_TILE], scale[ZG_TILE], base[ZG_TILE];
    EACH_PIXEL scale[i] = out->planes[3][i] / ZG_MAX(count[i], 1e-20F);
    if (canvas->blend == ZG_BLEND_OVER)
        EACH_PIXEL kept[i] = canvas->count[at + i] / ZG_MAX(canvas->alpha[at + i], 1e-20F);
    else
        EACH_PIXEL kept[i] = 1;
    for (int c = 0; c < 3; c++) {
        float tint = has_colors ? 1 : p->pass->map.steps[ZG_MAP_STEPS - 1][c];
        read_base(p, row, has_colors ? c + 1 : 0, base);
        EACH_PIXEL out->planes[c][i] =
            (canvas->color[c][at + i] * kept[i] + base[i] * tint) * scale[i];
    }
    if (p->pass->look->coloring != ZG_COLOR_BY_CATEGORY || p->pass->has_relief)
        return;
    /* A mixture is made as bright as its parts, so that brightness tells only of density. */
    EACH_PIXEL {
        float most = ZG_MAX(ZG_MAX(out->planes[0][i], out->planes[1][i]), out->planes[2][i]);
        float gain = out->planes[3][i] / ZG_MAX(most, 1e-20F);
        for (int c = 0; c < 3; c++)
            out->planes[c][i] *= gain;
    }
}

/* The map's darkest part is left out, or a lone mark would be lost on black. */
INLINE void map_density(const zg_mark_pass *pass, const float *count, zg_tile_row *restrict out) {
    EACH_PIXEL {
        float tone = zg_tone(pass->curve, ZG_MAX(count[i], 1.0F));
        const float *color = pass->map.steps[(int)(tone * (ZG_MAP_STEPS - 1))];
        out->planes[3][i] = ZG_MIN(count[i], 1.0F) * pass->opacity;
        for (int c = 0; c < 3; c++)
            out->planes[c][i] = color[c] * out->planes[3][i];
    }
}

ZG_VECTORISED static void table_row(const zg_painter *p, int row, zg_tile_row *restrict out) {
    const zg_mark_pass *pass = p->pass;
    const zg_tone_curve curve = pass->curve;
    const float *kept = p->canvas->count + (size_t)row * ZG_TILE_STRIDE, opacity = pass->opacity;
    float count[ZG_TILE];
    read_base(p, row, 0, count);
    EACH_PIXEL {
        count[i] += kept[i];
        out->planes[3][i] = zg_tone(curve, count[i]) * opacity;
    }
    if (pass->look->coloring == ZG_COLOR_BY_DENSITY)
        map_density(pass, count, out);
    else if (pass->blend != ZG_BLEND_COUNT)
        mix_colors(p, row, count, out);
    else
        for (int c = 0; c < 3; c++) {
            float color = pass->map.steps[ZG_MAP_STEPS - 1][c];
            EACH_PIXEL out->planes[c][i] = color * out->planes[3][i];
        }
}

/* Kept marks cover 1 - exp(-rate * keep) of the base, so a base in which the dropped ones cover
 * 1 - exp(-rate * (1 - keep)) of the ground locks the sum, whatever `keep` is. */
INLINE void generated_base(const zg_painter *p, int row, zg_tile_row *restrict out) {
    const zg_mark_pass *pass = p->pass;
    const zg_field *tone = &pass->tone;
    size_t plane = (size_t)tone->size[0] * (size_t)tone->size[1];
    int from = p->canvas->low[0], count = p->canvas->high[0] - from;
    const float *in = tone->values + (p->origin[1] + row - tone->first[1]) * tone->size[0] +
                      (p->origin[0] + from - tone->first[0]);
    float dropped = pass->tone_scale * (1 - zg_keep_fraction(pass->threshold)), cover[ZG_TILE];
    for (int i = 0; i < count; i++)
        cover[i] = zg_coverage(in[ZG_TONE_RATE * plane + i] * dropped);
    for (int c = 0; c < 3; c++) {
        const float *ground = in + (ZG_TONE_GROUND + c) * plane,
                    *ink = in + (ZG_TONE_INK + c) * plane;
        for (int i = 0; i < count; i++)
            out->planes[c][from + i] = ground[i] + (ink[i] - ground[i]) * cover[i];
    }
    if (tone->channels > ZG_TONE_INSIDE)
        memcpy(out->planes[3] + from, in + ZG_TONE_INSIDE * plane, count * sizeof *in);
    else
        EACH_PIXEL out->planes[3][i] = 1;
}

ZG_VECTORISED static void generated_row(const zg_painter *p, int row, zg_tile_row *restrict out) {
    size_t at = (size_t)row * ZG_TILE_STRIDE;
    const float *alpha = p->canvas->alpha + at, opacity = p->pass->opacity;
    memset(out, 0, sizeof *out);
    if (p->pass->tone.values)
        generated_base(p, row, out);
    for (int c = 0; c < 4; c++) {
        const float *marks = c < 3 ? p->canvas->color[c] + at : alpha;
        EACH_PIXEL out->planes[c][i] = (marks[i] + (1 - alpha[i]) * out->planes[c][i]) * opacity;
    }
}

void zg_painter_row(const zg_painter *painter, int row, zg_tile_row *out) {
    if (painter->pass->marks->generator.generate)
        generated_row(painter, row, out);
    else
        table_row(painter, row, out);
}
