/* The meadow's tufts and flowers, and the tone that they add up to. */
#include "demo/meadow.h"

#include <math.h>
#include <string.h>

enum {
    BLADES = 3,
    TIERS = 8,
    TUFTS = 3 /* in a cell of each tier; each tier has a quarter of the one before */
};

static const double CELL = 0.2;                 /* of the first tier: tufts stand 0.1 m apart */
static const double MIDDLE = 0.1;               /* how far above its root a tuft takes its site */
static const double FINEST = 0.02;              /* detail that the land has */
static const float RADII[] = {0.0075F, 0.001F}; /* of a blade, at its root and tip */
static const float FLOWER = 0.024F;
/* How far along a blade its mean colour lies. Blades taper, but their tips cover others' roots. */
static const float MEAN_ALONG = 0.43F;

typedef void survey(double x, double y, double size, zg_meadow_site *site);

typedef struct {
    survey *survey;
} land;

static void survey_patch(double x, double y, double size, zg_meadow_site *site) {
    (void)x, (void)y, (void)size;
    *site = (zg_meadow_site){.soil = {0.14F, 0.24F, 0.09F},
                             .root = {0.16F, 0.33F, 0.1F},
                             .tip = {0.55F, 0.78F, 0.27F},
                             .density = 0.8F,
                             .height = 0.3F,
                             .lean = 0.16F};
}

/* The next of a tuft's random numbers, from 0 to 1. */
static float draw(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (float)(*state >> 40) * 0x1p-24F;
}

static void grow_tuft(const zg_meadow_site *site, zg_mark *mark, uint64_t *random,
                      zg_mark_emit *emit, void *sink) {
    float vigour = 0.8F + 0.4F * draw(random), shade = 0.8F + 0.4F * draw(random);
    for (int blade = 0; blade < BLADES; blade++, mark->id++) {
        float rise = (float)ZG_MEADOW_RISE * site->height * vigour * (0.7F + 0.6F * draw(random));
        float lean = site->lean + 0.3F * (float)(blade - 1) + 0.3F * (draw(random) - 0.5F);
        float gleam = shade * (0.8F + 0.4F * draw(random));
        mark->to[0] = mark->from[0] + lean * rise;
        mark->to[1] = mark->from[1] - rise;
        mark->bend = -0.25F * lean / (1 + fabsf(lean));
        for (int c = 0; c < 3; c++) {
            mark->color[0][c] = site->root[c] * shade;
            mark->color[1][c] = site->tip[c] * gleam;
        }
        memcpy(mark->radius, RADII, sizeof RADII);
        emit(sink, mark);
    }
    if (draw(random) >= site->bloom)
        return;
    memcpy(mark->from, mark->to, sizeof mark->to);
    memcpy(mark->color[0], site->petal, sizeof site->petal);
    mark->radius[0] = FLOWER * (0.7F + 0.6F * draw(random));
    emit(sink, mark);
}

static void generate(void *user, const double low[2], const double high[2], double rank_limit,
                     zg_mark_emit *emit, void *sink) {
    for (int tier = 0; tier < TIERS; tier++) {
        double least = ldexp(0.25, -2 * tier), width = ldexp(CELL, tier);
        double depth = width * ZG_MEADOW_FORESHORTENING;
        if (least >= rank_limit)
            continue;
        for (int64_t j = (int64_t)floor(low[1] / depth); (double)j * depth <= high[1]; j++)
            for (int64_t i = (int64_t)floor(low[0] / width); (double)i * width <= high[0]; i++)
                for (int tuft = 0; tuft < TUFTS; tuft++) {
                    uint64_t random = zg_meadow_hash(i, j * TUFTS + tuft, (uint64_t)tier << 56);
                    zg_mark mark = {.rank = (float)least * (1 + 3 * draw(&random))};
                    double x = mark.from[0] = ((double)i + draw(&random)) * width;
                    double y = mark.from[1] = ((double)j + draw(&random)) * depth;
                    if (mark.rank >= rank_limit || x < low[0] || x > high[0] || y < low[1] ||
                        y > high[1])
                        continue;
                    /* Ids order the marks, so that nearer tufts cover farther ones. */
                    mark.id =
                        ((uint64_t)(int64_t)floor(fmod(y, 0x1p30) * 1024) + (UINT64_C(1) << 40))
                            << 22 |
                        random >> 44 << 2;
                    zg_meadow_site site;
                    ((const land *)user)->survey(x, y - MIDDLE, FINEST, &site);
                    if (draw(&random) < site.density)
                        grow_tuft(&site, &mark, &random, emit, sink);
                }
    }
}

static void tone(void *user, double x, double y, double size, zg_mark_tone *out) {
    zg_meadow_site site;
    ((const land *)user)->survey(x, y, fmax(size, FINEST), &site);
    /* Blades lean at random about the wind's way, and flower heads vary in size. */
    float length = (float)ZG_MEADOW_RISE * site.height * sqrtf(1.066F + site.lean * site.lean);
    float blades = BLADES * length * (RADII[0] + RADII[1]);
    float flowers = site.bloom * (float)M_PI * FLOWER * FLOWER * 1.03F;
    float tufts = (float)(4 / (CELL * CELL * ZG_MEADOW_FORESHORTENING));
    out->rate = tufts * site.density * (blades + flowers);
    /* Flowers stand above the grass, so more of them is seen than their area says. */
    float petal_share = 1.3F * flowers / (blades + 1.3F * flowers);
    for (int c = 0; c < 3; c++) {
        float grass = site.root[c] + (site.tip[c] - site.root[c]) * MEAN_ALONG;
        out->ground[c] = site.soil[c];
        out->ink[c] = grass + (site.petal[c] - grass) * petal_share;
    }
}

static zg_mark_generator generator_of(const land *of) {
    return (zg_mark_generator){.low = {-INFINITY, -INFINITY, 0},
                               .high = {INFINITY, INFINITY, 0},
                               .reach = 0.7,
                               .generate = generate,
                               .tone = tone,
                               .full_pixel_size = 1.0 / 30,
                               .home = {10, 5.6},
                               .unit = "meter",
                               .user = (void *)of};
}

zg_mark_generator zg_meadow(void) {
    static const land meadow = {zg_meadow_survey};
    return generator_of(&meadow);
}

zg_mark_generator zg_meadow_patch(void) {
    static const land patch = {survey_patch};
    return generator_of(&patch);
}
