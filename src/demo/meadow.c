/* The meadow's tufts and flowers, and the tone that they add up to. */
#include "demo/meadow.h"

#include <math.h>
#include <string.h>

enum {
    BLADES = 3,
    PETALS = 5,
    TIERS = 6 /* grids of tufts; each has a quarter as many as the one before, of lower ranks */
};

/* The side of the first grid's cells. With all tiers, tufts stand 0.1 m apart on the ground. */
static constexpr double CELL = 0.08165;
static constexpr float BARE =
    0.4F; /* below this density tufts go missing; above it, they only thin */
static constexpr double MIDDLE = 0.1;           /* how far above its root a tuft takes its site */
static constexpr double FINEST = 0.02;          /* detail that the land has */
static const float RADII[] = {0.0075F, 0.001F}; /* of a blade, at its root and tip */
static constexpr float PETAL = 0.011F;          /* the radius of one, and of the eye between them */
/* How far along a blade its mean colour lies. Blades taper, but their tips cover others' roots. */
static constexpr float MEAN_ALONG = 0.44F;
/* Thinned blades cover fewer roots and would look darker, so those of low rank are paler. */
static constexpr float LIFT = 0.055F;

typedef void survey(double x, double y, double size, zg_meadow_site *site);

typedef struct {
    survey *survey;
} land;

static void survey_patch([[maybe_unused]] double x, [[maybe_unused]] double y,
                         [[maybe_unused]] double size, zg_meadow_site *site) {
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

static void grow_flower(const zg_meadow_site *site, zg_mark mark, uint64_t *random,
                        zg_mark_emit *emit, void *sink) {
    static const float eye[] = {0.95F, 0.62F, 0.1F};
    double x = mark.to[0], y = mark.to[1];
    float turn = draw(random), size = PETAL * (0.75F + 0.5F * draw(random));
    mark.radius[0] = size;
    for (int petal = 0; petal <= PETALS; petal++, mark.id++) {
        float angle = 2 * (float)M_PI * ((float)petal + turn) / PETALS;
        float out = petal < PETALS ? 1.75F * size : 0;
        mark.from[0] = mark.to[0] = x + out * cosf(angle);
        mark.from[1] = mark.to[1] = y + 0.75F * out * sinf(angle);
        for (int c = 0; c < 3; c++)
            mark.color[0][c] = site->petal[c] * (petal < PETALS ? 1 : eye[c]);
        emit(sink, &mark);
    }
}

static void grow_tuft(const zg_meadow_site *site, zg_mark *mark, uint64_t *random,
                      zg_mark_emit *emit, void *sink) {
    /* Blades differ, but a tuft's ink hardly does: the tall one stands beside a short one. */
    float sway = 0.35F * (draw(random) - 0.5F), uneven = 0.7F * (draw(random) - 0.5F);
    float glint = 0.7F * (draw(random) - 0.5F);
    for (int end = 0; end < 2; end++)
        mark->radius[end] = RADII[end] * fmaxf(site->density, BARE);
    for (int blade = 0; blade < BLADES; blade++, mark->id++) {
        float side = (float)(blade - 1);
        float rise = (float)ZG_MEADOW_RISE * site->height * (1 + side * uneven);
        float lean = site->lean + sway + 0.26F * side + 0.2F * (draw(random) - 0.5F);
        mark->to[0] = mark->from[0] + lean * rise;
        mark->to[1] = mark->from[1] - rise;
        mark->bend = -0.25F * lean / (1 + fabsf(lean));
        for (int c = 0; c < 3; c++) {
            float lift = (site->tip[c] - site->root[c]) * LIFT * (1 - 2 * mark->rank);
            mark->color[0][c] = site->root[c] + lift;
            mark->color[1][c] = site->tip[c] * (1 + side * glint) + lift;
        }
        emit(sink, mark);
    }
    if (draw(random) < site->bloom)
        grow_flower(site, *mark, random, emit, sink);
}

/* One tuft to a cell. Ranks follow a low-discrepancy sequence, so the tufts that fade at any one
 * scale are spread evenly and leave no blotches. Returns false if it is not wanted. */
static bool place_tuft(int tier, int64_t i, int64_t j, double rank_limit, zg_mark *mark,
                       uint64_t *random) {
    uint64_t place = (uint64_t)i * 0xc13fa9a902a6328fU + (uint64_t)j * 0x91e10da5c79e7b1dU;
    float rank = (1 + 3 * (float)(place >> 40) * 0x1p-24F) / (float)(4 << 2 * tier);
    if (rank >= rank_limit)
        return false;
    *random = zg_meadow_hash(i, j, (uint64_t)tier << 56);
    *mark = (zg_mark){.rank = rank};
    mark->from[0] = ((double)i + draw(random)) * CELL * (1 << tier);
    mark->from[1] = ((double)j + draw(random)) * CELL * (1 << tier);
    /* Ids order the marks, so that nearer tufts cover farther ones. */
    uint64_t nearness = (uint64_t)(int64_t)(mark->from[1] * 1024) + (UINT64_C(1) << 41);
    mark->id = nearness << 22 | *random >> 46 << 4;
    return true;
}

static void generate(void *user, const double low[2], const double high[2], double rank_limit,
                     zg_mark_emit *emit, void *sink) {
    for (int tier = 0; tier < TIERS; tier++) {
        double cell = CELL * (1 << tier);
        if (rank_limit * (4 << 2 * tier) <= 1)
            continue;
        for (int64_t j = (int64_t)floor(low[1] / cell); (double)j * cell <= high[1]; j++)
            for (int64_t i = (int64_t)floor(low[0] / cell); (double)i * cell <= high[0]; i++) {
                zg_mark mark;
                uint64_t random = 0;
                zg_meadow_site site;
                if (!place_tuft(tier, i, j, rank_limit, &mark, &random))
                    continue;
                ((const land *)user)->survey(mark.from[0], mark.from[1] - MIDDLE, FINEST, &site);
                if (draw(&random) * BARE < site.density)
                    grow_tuft(&site, &mark, &random, emit, sink);
            }
    }
}

static void add_tone(const land *of, double x, double y, double size, float share,
                     zg_mark_tone *out) {
    zg_meadow_site site;
    of->survey(x, y, fmax(size, FINEST), &site);
    /* Blades lean at random about the wind's way, and flower heads vary in size. */
    float length = (float)ZG_MEADOW_RISE * site.height * sqrtf(1.06F + site.lean * site.lean);
    float blades = site.density * BLADES * length * (RADII[0] + RADII[1]);
    float flowers = fminf(site.density / BARE, 1) * site.bloom * (PETALS + 1) * (float)M_PI *
                    PETAL * PETAL * 1.02F;
    out->rate += share * (float)(4 / (3 * CELL * CELL)) * (blades + flowers);
    /* Flowers stand above the grass, so more of them is seen than their area says. */
    float petal_share = 1.3F * flowers / (blades + 1.3F * flowers + 1e-9F);
    for (int c = 0; c < 3; c++) {
        float grass = site.root[c] + (site.tip[c] - site.root[c]) * MEAN_ALONG;
        out->ground[c] += share * site.soil[c];
        out->ink[c] += share * (grass + (site.petal[c] - grass) * petal_share);
    }
}

/* Detail that is averaged away leaves the coarser shapes alone; detail that is faded out does not.
 */
static void tone(void *user, double x, double y, double size, zg_mark_tone *out) {
    static const double offsets[][2] = {
        {-0.125, -0.375}, {0.375, -0.125}, {-0.375, 0.125}, {0.125, 0.375}};
    *out = (zg_mark_tone){};
    if (size < FINEST * 2)
        add_tone(user, x, y, size, 1, out);
    else
        for (int i = 0; i < 4; i++)
            add_tone(user, x + offsets[i][0] * size, y + offsets[i][1] * size, size / 2, 0.25F,
                     out);
}

static zg_mark_generator generator_of(const land *of) {
    return (zg_mark_generator){.low = {-INFINITY, -INFINITY, 0},
                               .high = {INFINITY, INFINITY, 0},
                               .reach = 0.6,
                               .generate = generate,
                               .tone = tone,
                               .full_pixel_size = 1.0 / 15,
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
