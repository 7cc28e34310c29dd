/* The meadow's hills, clumps, paths, flowers and light, as smooth functions of place. */
#include <math.h>

#include "demo/meadow.h"
#include "image/convert.h" /* for ZG_VECTORISED alone */

/* clang-format off */
enum {
    RANGES, HILLS, KNOLLS, SWELLS, MOUNDS, BEDS, CLUMPS, TUSSOCKS, SODS, /* the lie of the land */
    WAY, BENDS, SPECIES, DRIFTS, PATCHES, CLOUDS, WISPS, WAVES
};
static const double SPACINGS[WAVES] = { /* in metres */
    1700, 420, 150, 52, 17, 6.1, 2.3, 0.85, 0.31,
    310, 43, 70, 37, 4.7, 360, 120
};
/* Each wave's lattice is turned another way. */
static const float COSINES[WAVES] = {
    0.8F, 0.28F, 0.96F, 0.6F, 0.352F, 0.8F, 0.28F, 0.96F, 0.6F,
    0.352F, 0.8F, 0.28F, 0.96F, 0.6F, 0.352F, 0.8F
};
static const float SINES[WAVES] = {
    0.6F, -0.96F, 0.28F, -0.8F, 0.936F, -0.6F, 0.96F, -0.28F, 0.8F,
    -0.936F, 0.6F, -0.96F, 0.28F, -0.8F, 0.936F, -0.6F
};
/* clang-format on */

/* Gradient noise of about -1 to 1, and its slope over one spacing. */
typedef struct {
    float value[WAVES], slope[2][WAVES];
} waves;

static inline float unit(float x) {
    return x < 0 ? 0 : x > 1 ? 1 : x;
}

static float step(float from, float to, float x) {
    float t = unit((x - from) * (1 / (to - from)));
    return t * t * (3 - 2 * t);
}

static void blend(float color[3], const float toward[3], float share) {
    for (int c = 0; c < 3; c++)
        color[c] += (toward[c] - color[c]) * share;
}

/* At a place on the ground. A wave fades out as it becomes too fine to see. */
ZG_VECTORISED static void sample_waves(double x, double y, float size, waves *restrict out) {
    float per_size = 1 / size;
    for (int n = 0; n < WAVES; n++) {
        float cosine = COSINES[n], sine = SINES[n], value = 0, du = 0, dv = 0;
        double u = (x * cosine + y * sine) / SPACINGS[n], v = (y * cosine - x * sine) / SPACINGS[n];
        double i = floor(u), j = floor(v);
        float s = (float)(u - i), t = (float)(v - j);
        float ease[2] = {s * s * s * (s * (6 * s - 15) + 10), t * t * t * (t * (6 * t - 15) + 10)};
        float rate[2] = {30 * s * s * (1 - s) * (1 - s), 30 * t * t * (1 - t) * (1 - t)};
#pragma GCC unroll 4
        for (uint32_t corner = 0; corner < 4; corner++) {
            uint32_t right = corner & 1, below = corner >> 1;
            uint32_t hash = ((uint32_t)(int)i + right) * 0x9e3779b1U +
                            ((uint32_t)(int)j + below) * 0x85ebca77U + (uint32_t)n * 0xc2b2ae3dU;
            hash = (hash ^ hash >> 16) * 0x7feb352dU;
            hash = (hash ^ hash >> 15) * 0x846ca68bU;
            float gu = (float)(int)(hash >> 20) * 0x1p-11F - 1;
            float gv = (float)(int)(hash >> 8 & 0xfff) * 0x1p-11F - 1;
            float height = gu * (s - (float)right) + gv * (t - (float)below);
            float wu = right ? ease[0] : 1 - ease[0], wv = below ? ease[1] : 1 - ease[1];
            value += wu * wv * height;
            du += wv * (wu * gu + (right ? rate[0] : -rate[0]) * height);
            dv += wu * (wv * gv + (below ? rate[1] : -rate[1]) * height);
        }
        float strength = 2 * unit(((float)SPACINGS[n] * per_size - 1.2F) * (1 / 1.8F));
        out->value[n] = value * strength;
        out->slope[0][n] = (du * cosine - dv * sine) * strength;
        out->slope[1][n] = (du * sine + dv * cosine) * strength;
    }
}

/* The share of a patch that a path covers. Paths follow the zeros of a wave. */
static float path_share(const waves *w, float size) {
    const float width = 2.2F, winding = 0.05F, tighter = (float)(SPACINGS[WAY] / SPACINGS[BENDS]);
    float height = w->value[WAY] + winding * w->value[BENDS] + 0.0007F * w->value[CLUMPS];
    float dx = w->slope[0][WAY] + winding * tighter * w->slope[0][BENDS];
    float dy = w->slope[1][WAY] + winding * tighter * w->slope[1][BENDS];
    float slope = sqrtf(dx * dx + dy * dy) + 1e-6F, soft = 0.7F * width + 1.5F * size;
    float distance = fabsf(height) / slope * (float)SPACINGS[WAY];
    return (1 - step(0, soft, distance)) * unit(1.1F * width / soft) * step(0.1F, 0.4F, slope);
}

/* The sun is low on the left, a little beyond the scene. Shade is lit by the sky alone. */
static void light_site(const waves *w, float path, zg_meadow_site *site) {
    static const float sky[] = {0.47F, 0.60F, 0.80F}, sunlight[] = {0.92F, 0.72F, 0.42F};
    static const float steepness[] = {0.1F, 0.17F, 0.13F, 0.06F, 0.05F, 0.05F, 0.08F, 0.13F, 0.1F};
    float sun = 0;
    for (int n = RANGES; n <= SODS; n++)
        sun += steepness[n] * (0.6F * w->slope[0][n] + 0.8F * w->slope[1][n]) *
               (n >= CLUMPS ? 1 - 0.7F * path : 1);
    float cloud = w->value[CLOUDS] + 0.4F * w->value[WISPS] + 0.12F * w->value[SWELLS];
    float direct = (0.72F + sun / (1 + 0.6F * fabsf(sun))) * (1 - 0.62F * step(0.1F, 0.7F, cloud));
    float *colors[] = {site->soil, site->root, site->tip, site->petal};
    for (int i = 0; i < 4; i++)
        for (int c = 0; c < 3; c++)
            colors[i][c] *= sky[c] + sunlight[c] * direct;
}

static void sow_flowers(const float *wave, float damp, zg_meadow_site *site) {
    static const float buttercup[] = {1, 0.86F, 0.16F}, daisy[] = {1, 1, 1.1F};
    static const float poppy[] = {0.98F, 0.2F, 0.13F}, cranesbill[] = {0.66F, 0.48F, 1.1F};
    float species = wave[SPECIES] + 0.15F * wave[BEDS];
    float drift = wave[DRIFTS] + 0.4F * wave[MOUNDS] + 0.5F * wave[PATCHES] + 0.2F * damp;
    site->bloom = 0.008F + 0.55F * step(0.05F, 1.0F, drift);
    blend(site->petal, cranesbill, 1);
    blend(site->petal, daisy, step(-0.42F, -0.32F, species));
    blend(site->petal, buttercup, step(-0.12F, -0.02F, species));
    blend(site->petal, poppy, step(0.28F, 0.36F, species));
}

/* The land repeats, long before its lattices would overflow. */
static double wrapped(double x) {
    return fabs(x) < 1e8 ? x : remainder(x, 2e8);
}

void zg_meadow_survey(double x, double y, double size, zg_meadow_site *site) {
    static const float dry_tip[] = {1.0F, 1.0F, 0.56F}, dry_root[] = {0.34F, 0.42F, 0.16F};
    static const float dry_soil[] = {0.16F, 0.23F, 0.10F}, earth[] = {0.56F, 0.43F, 0.30F};
    waves w;
    /* The origin is a sunny spot among flowers, beside a path. */
    sample_waves(wrapped(x - 82), wrapped(y - 42) / ZG_MEADOW_FORESHORTENING, (float)size, &w);
    const float *wave = w.value;
    float lush = 0.35F * wave[BEDS] + 0.6F * wave[CLUMPS] + 0.6F * wave[TUSSOCKS];
    float path = path_share(&w, (float)size);
    *site = (zg_meadow_site){.soil = {0.04F, 0.13F, 0.09F},
                             .root = {0.15F, 0.32F, 0.14F},
                             .tip = {0.70F, 0.98F, 0.42F},
                             .density = unit(0.78F + 0.25F * lush) * (1 - 0.95F * path),
                             .height = (0.3F + 0.08F * lush) * (1 - 0.4F * path),
                             .lean = 0.16F + 0.15F * w.slope[0][BEDS] + 0.2F * wave[CLUMPS]};
    /* Hilltops are dry, and hollows damp. */
    float damp = -(0.4F * wave[RANGES] + 0.7F * wave[HILLS] + 0.55F * wave[KNOLLS] +
                   0.35F * wave[SWELLS] + 0.25F * wave[MOUNDS] + 0.2F * wave[BEDS]);
    float dry = step(-0.55F, 0.95F, -damp - 0.15F * lush);
    blend(site->tip, dry_tip, dry);
    blend(site->root, dry_root, dry);
    blend(site->soil, dry_soil, dry);
    blend(site->soil, earth, path);
    sow_flowers(wave, damp, site);
    site->bloom *= 1 - path;
    light_site(&w, path, site);
}
