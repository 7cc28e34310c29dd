/* The meadow's hills, clumps, paths, flowers and light, as smooth functions of place. */
#include <math.h>

#include "demo/meadow.h"

typedef struct {
    double x, y, size; /* on the ground */
} place;

typedef struct {
    float value, slope[2];
} wave;

static float unit(float x) {
    return x < 0 ? 0 : x > 1 ? 1 : x;
}

static float step(float from, float to, float x) {
    float t = unit((x - from) / (to - from));
    return t * t * (3 - 2 * t);
}

static void blend(float color[3], const float toward[3], float share) {
    for (int c = 0; c < 3; c++)
        color[c] += (toward[c] - color[c]) * share;
}

/* Gradient noise of about -1 to 1 with knots `spacing` apart, and its slope over one spacing. It
 * fades out as it becomes too fine to see. Each seed turns its lattice another way. */
static wave noise(const place *p, double spacing, unsigned seed) {
    static const float turns[][2] = {
        {0.8F, 0.6F}, {0.28F, -0.96F}, {0.96F, 0.28F}, {0.6F, -0.8F}, {0.352F, 0.936F}};
    float strength = 2 * unit((float)(spacing / p->size) * 0.5F - 0.5F);
    if (strength == 0)
        return (wave){0};
    float cosine = turns[seed % 5][0], sine = turns[seed % 5][1];
    double u = (p->x * cosine + p->y * sine) / spacing + 0.37 * seed;
    double v = (p->y * cosine - p->x * sine) / spacing + 0.61 * seed;
    int64_t i = (int64_t)u - (u < 0), j = (int64_t)v - (v < 0);
    float s = (float)(u - (double)i), t = (float)(v - (double)j), value = 0, du = 0, dv = 0;
    float ease[2] = {s * s * s * (s * (6 * s - 15) + 10), t * t * t * (t * (6 * t - 15) + 10)};
    float rate[2] = {30 * s * s * (1 - s) * (1 - s), 30 * t * t * (1 - t) * (1 - t)};
#pragma GCC unroll 4
    for (int corner = 0; corner < 4; corner++) {
        int right = corner & 1, below = corner >> 1;
        uint64_t hash = zg_meadow_hash(i + right, j + below, seed * 0x632be59bd9b4e019U);
        float gu = (float)(hash >> 48) * 0x1p-15F - 1;
        float gv = (float)(hash >> 32 & 0xffff) * 0x1p-15F - 1;
        float height = gu * (s - (float)right) + gv * (t - (float)below);
        float wu = right ? ease[0] : 1 - ease[0], wv = below ? ease[1] : 1 - ease[1];
        value += wu * wv * height;
        du += wv * (wu * gu + (right ? rate[0] : -rate[0]) * height);
        dv += wu * (wv * gv + (below ? rate[1] : -rate[1]) * height);
    }
    return (wave){value * strength,
                  {(du * cosine - dv * sine) * strength, (du * sine + dv * cosine) * strength}};
}

/* The sun is low on the left, a little beyond the scene. */
static float facing_sun(wave w) {
    return 0.6F * w.slope[0] + 0.8F * w.slope[1];
}

/* The share of a patch that a path covers, where the path follows the zeros of a wave. */
static float path_share(const place *p, wave w, float spacing, float width) {
    float slope = sqrtf(w.slope[0] * w.slope[0] + w.slope[1] * w.slope[1]) + 1e-6F;
    float soft = 0.7F * width + 1.6F * (float)p->size;
    float distance = fabsf(w.value) / slope * spacing;
    return (1 - step(0, soft, distance)) * unit(1.1F * width / soft) * step(0.1F, 0.6F, slope);
}

static void light_site(zg_meadow_site *site, float sun, float cloud) {
    static const float sky[] = {0.40F, 0.53F, 0.66F}, sunlight[] = {0.78F, 0.60F, 0.30F};
    float *colors[] = {site->soil, site->root, site->tip, site->petal};
    float direct = (0.72F + sun / (1 + 0.6F * fabsf(sun))) * (1 - 0.72F * cloud);
    for (int i = 0; i < 4; i++)
        for (int c = 0; c < 3; c++)
            colors[i][c] = unit(colors[i][c] * (sky[c] + sunlight[c] * direct));
}

static void choose_flowers(const place *p, float damp, zg_meadow_site *site) {
    static const float buttercup[] = {1, 0.86F, 0.16F}, daisy[] = {1, 1, 1.15F};
    static const float poppy[] = {0.98F, 0.2F, 0.13F}, cranesbill[] = {0.62F, 0.44F, 1.15F};
    float kind = noise(p, 130, 21).value + 0.45F * noise(p, 9, 22).value;
    float drift = noise(p, 47, 23).value + 0.6F * noise(p, 13, 24).value +
                  0.45F * noise(p, 2.9, 25).value + 0.2F * damp;
    site->bloom = 0.012F + 0.42F * step(0.1F, 1.1F, drift);
    for (int c = 0; c < 3; c++)
        site->petal[c] = cranesbill[c];
    blend(site->petal, daisy, step(-0.42F, -0.32F, kind));
    blend(site->petal, buttercup, step(-0.12F, -0.02F, kind));
    blend(site->petal, poppy, step(0.28F, 0.36F, kind));
}

void zg_meadow_survey(double x, double y, double size, zg_meadow_site *site) {
    static const float dry_tip[] = {0.86F, 0.80F, 0.40F}, dry_root[] = {0.40F, 0.43F, 0.14F};
    static const float dry_soil[] = {0.36F, 0.38F, 0.14F}, earth[] = {0.62F, 0.52F, 0.37F};
    const place p = {x, y / ZG_MEADOW_FORESHORTENING, size};
    wave range = noise(&p, 1700, 1), hills = noise(&p, 420, 2), knolls = noise(&p, 150, 3);
    wave swells = noise(&p, 52, 4), mounds = noise(&p, 17, 5), beds = noise(&p, 6.1, 6);
    wave clumps = noise(&p, 2.3, 7), tussocks = noise(&p, 0.85, 8), sods = noise(&p, 0.31, 9);

    float lush = 0.35F * beds.value + 0.6F * clumps.value + 0.6F * tussocks.value;
    *site = (zg_meadow_site){.soil = {0.11F, 0.24F, 0.09F},
                             .root = {0.13F, 0.33F, 0.10F},
                             .tip = {0.50F, 0.80F, 0.27F},
                             .density = unit(0.78F + 0.35F * lush),
                             .height = 0.3F + 0.08F * lush,
                             .lean = 0.16F + 0.3F * beds.slope[0] * 0.5F + 0.2F * clumps.value};
    /* Hilltops are dry, and hollows damp. */
    float damp = -(0.4F * range.value + 0.7F * hills.value + 0.55F * knolls.value +
                   0.35F * swells.value + 0.25F * mounds.value + 0.2F * beds.value);
    float dry = step(-0.55F, 0.95F, -damp - 0.15F * lush);
    blend(site->tip, dry_tip, dry);
    blend(site->root, dry_root, dry);
    blend(site->soil, dry_soil, dry);
    choose_flowers(&p, damp, site);

    wave way = noise(&p, 310, 11), bends = noise(&p, 43, 12);
    way.value += 0.05F * bends.value + 0.0007F * clumps.value - 0.012F;
    for (int side = 0; side < 2; side++)
        way.slope[side] += 0.05F * 310 / 43 * bends.slope[side];
    float path = path_share(&p, way, 310, 1.5F);
    blend(site->soil, earth, path * (1 + 0.15F * noise(&p, 0.09, 13).value));
    site->density *= 1 - 0.93F * path;
    site->height *= 1 - 0.4F * path;
    site->bloom *= 1 - path;

    float sun = 0.12F * facing_sun(range) + 0.2F * facing_sun(hills) + 0.17F * facing_sun(knolls) +
                0.11F * facing_sun(swells) + 0.09F * facing_sun(mounds) + 0.09F * facing_sun(beds) +
                (0.11F * facing_sun(clumps) + 0.13F * facing_sun(tussocks)) * (1 - 0.7F * path) +
                0.06F * facing_sun(sods);
    float cloud = noise(&p, 360, 31).value + 0.4F * noise(&p, 120, 32).value + 0.12F * swells.value;
    light_site(site, sun, step(0.2F, 0.55F, cloud));
}
