#include "marks/density.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK = 64,     /* small, since a tile's border reaches into the chunks around it */
    SIZE_BITS = 28, /* of level 0's side */
    OCTAVES = 6,    /* of pixel size that one image serves */
    LEVELS = OCTAVES + 12,
    UNIT = 1 << 12 /* the ink of a mean mark; sums are integers, so their order is of no account */
};

typedef struct {
    zg_lens lens;
    double cell, corner[2]; /* of level 0 */
} density_key;

typedef struct {
    zg_density public;
    density_key key;
    const zg_look *look;
} pyramid;

/* One chunk while it is summed. */
typedef struct {
    const pyramid *of;
    const zg_io *io;
    zg_rect rect, around; /* the second is a cell wider each way */
    double cell;
    float mean_ink;
    uint64_t *sums; /* cell by cell, with the channels together; nullptr until there is a mark */
} tally;

static inline void add_to_cell(const tally *t, int x, int y, uint64_t ink, size_t mark) {
    if ((unsigned)x >= CHUNK || (unsigned)y >= CHUNK)
        return;
    int channels = t->of->public.channels;
    uint64_t *sums = t->sums + (y * CHUNK + x) * channels;
    sums[0] += ink;
    if (channels > 1) {
        zg_paint paint = t->of->look->paints[mark];
        sums[1] += ink * paint.r;
        sums[2] += ink * paint.g;
        sums[3] += ink * paint.b;
    }
}

/* Shared among four cells. Counts in single cells would be so sharp that the tone changed with the
 * way that the samples happen to fall on them. */
static inline void add_ink(const tally *t, double x, double y, uint64_t ink, size_t mark) {
    if (!(x > -0.5 && x < CHUNK + 0.5 && y > -0.5 && y < CHUNK + 0.5))
        return;
    int u = (int)((x + 0.5) * 256), v = (int)((y + 0.5) * 256);
    uint64_t below = ink * (uint64_t)(v % 256) / 256;
    for (int row = 0; row < 2; row++) {
        uint64_t both = row ? below : ink - below, right = both * (uint64_t)(u % 256) / 256;
        add_to_cell(t, u / 256 - 1, v / 256 - 1 + row, both - right, mark);
        add_to_cell(t, u / 256, v / 256 - 1 + row, right, mark);
    }
}

static void add_shape(const tally *t, zg_shape *shape, size_t mark) {
    int last = shape->is_stroke;
    if (last && !zg_shape_clip(shape, &t->around))
        return;
    double x = (shape->at[0][0] - t->rect.low[0]) / t->cell;
    double y = (shape->at[0][1] - t->rect.low[1]) / t->cell;
    double dx = (shape->at[last][0] - shape->at[0][0]) / t->cell;
    double dy = (shape->at[last][1] - shape->at[0][1]) / t->cell;
    double cells = fmin(sqrt(dx * dx + dy * dy), 2 * CHUNK);
    float ink = zg_shape_ink(last, (shape->radius[0] + shape->radius[last]) / 2,
                             (float)(cells * ZG_DENSITY_CELL));
    int steps = (int)(3 * cells) + 1;
    uint64_t share = (uint64_t)fmin(ink / t->mean_ink / steps * UNIT + 0.5, 0x1p36);
    for (int step = 0; step < steps; step++)
        add_ink(t, x + dx * (step + 0.5) / steps, y + dy * (step + 0.5) / steps, share, mark);
}

static bool add_marks(void *context, size_t first, size_t end) {
    tally *t = context;
    const zg_look *look = t->of->look;
    const zg_marks *marks = look->marks;
    const zg_lens *lens = &t->of->key.lens;
    if (!t->sums &&
        !(t->sums = calloc((size_t)CHUNK * CHUNK * t->of->public.channels, sizeof *t->sums)))
        return false;
    bool plain = zg_lens_is_plain(lens, marks);
    double per_cell = 1 / t->cell;
    while (first < end && marks->index.ranks[first] == 0)
        first++;
    for (size_t mark = first; mark < end; mark++) {
        if (look->paints && !look->paints[mark].shown)
            continue;
        if (plain) {
            double at[3];
            zg_mark_position(marks, mark, at);
            add_ink(t, (zg_lens_row(lens->across[0], at) - t->rect.low[0]) * per_cell,
                    (zg_lens_row(lens->across[1], at) - t->rect.low[1]) * per_cell, UNIT, mark);
            continue;
        }
        zg_shape shapes[2];
        for (int i = zg_lens_shapes(lens, marks, mark, t->cell / ZG_DENSITY_CELL, shapes); i-- > 0;)
            add_shape(t, &shapes[i], mark);
    }
    return !zg_cancelled(t->io->cancel);
}

/* Leaves `*values` nullptr if the chunk has no marks. */
static bool sum_chunk(tally *t, float **values) {
    const pyramid *p = t->of;
    size_t count = (size_t)CHUNK * CHUNK, channels = (size_t)p->public.channels;
    float radius = 0;
    t->mean_ink =
        zg_lens_mean_ink(&p->key.lens, p->look->marks, t->cell / ZG_DENSITY_CELL, &radius);
    zg_mark_query query = {.rect = t->around, .take = add_marks, .context = t};
    bool ok = zg_lens_search(&p->key.lens, p->look->marks, &query);
    if (ok && t->sums)
        ok = (*values = malloc(count * channels * sizeof **values)) != nullptr;
    float scale = (float)(p->key.cell * p->key.cell / (t->cell * t->cell) / UNIT);
    for (size_t channel = 0; ok && t->sums && channel < channels; channel++)
        for (size_t i = 0; i < count; i++)
            (*values)[channel * count + i] =
                (float)(int64_t)t->sums[i * channels + channel] * scale;
    free(t->sums);
    return ok;
}

static void generate_cell(const zg_mark_generator *generator, double x, double y, double size,
                          int channels, float *out) {
    zg_mark_tone tone = {};
    bool inside = x >= generator->low[ZG_X] && x <= generator->high[ZG_X] &&
                  y >= generator->low[ZG_Y] && y <= generator->high[ZG_Y];
    if (inside)
        generator->tone(generator->user, x, y, size, &tone);
    const float values[] = {tone.ground[0], tone.ground[1], tone.ground[2], tone.ink[0],
                            tone.ink[1],    tone.ink[2],    tone.rate,      inside};
    for (int channel = 0; channel < channels; channel++)
        out[channel * CHUNK * CHUNK] = values[channel];
}

static bool generate_chunk(const tally *t, float **values) {
    const pyramid *p = t->of;
    double area = zg_lens_area(&p->key.lens);
    if (area == 0) /* seen edge on */
        return true;
    if (!(*values = malloc((size_t)CHUNK * CHUNK * p->public.channels * sizeof **values)))
        return false;
    double size = t->cell / sqrt(fabs(area));
    for (int row = 0; row < CHUNK && !zg_cancelled(t->io->cancel); row++)
        for (int column = 0; column < CHUNK; column++) {
            double at[2], place[2] = {t->rect.low[0] + (column + 0.5) * t->cell,
                                      t->rect.low[1] + (row + 0.5) * t->cell};
            zg_lens_unproject(&p->key.lens, place, 0, at);
            generate_cell(&p->look->marks->generator, at[ZG_X], at[ZG_Y], size, p->public.channels,
                          *values + row * CHUNK + column);
        }
    return !zg_cancelled(t->io->cancel);
}

typedef struct {
    const pyramid *of;
    int level;
    const zg_chunk_batch *batch;
    const zg_io *io;
} request;

static zg_status read_chunk(void *context, size_t position, int worker, zg_error *err) {
    const request *r = context;
    const pyramid *p = r->of;
    tally t = {.of = p, .io = r->io, .cell = ldexp(p->key.cell, r->level)};
    (void)worker;
    for (int side = 0; side < 2; side++) {
        double place = (double)r->batch->chunks[position].at[2 - side];
        t.rect.low[side] = p->key.corner[side] + place * CHUNK * t.cell;
        t.rect.high[side] = t.rect.low[side] + CHUNK * t.cell;
        t.around.low[side] = t.rect.low[side] - t.cell;
        t.around.high[side] = t.rect.high[side] + t.cell;
    }
    constexpr float nothing = 0;
    float *values = nullptr;
    bool ok = p->look->marks->generator.tone ? generate_chunk(&t, &values) : sum_chunk(&t, &values);
    zg_status status = zg_check_cancel(r->io->cancel, err);
    if (status == ZG_OK && !ok)
        status = zg_out_of_memory(err);
    zg_chunk chunk = {.data = values, .stride = {CHUNK * CHUNK, CHUNK, 1}};
    if (!values)
        chunk = (zg_chunk){.data = &nothing, .absent = true};
    if (status == ZG_OK)
        status = r->batch->sink(r->batch->context, position, &chunk, err);
    free(values);
    return status;
}

static zg_status read_chunks(void *state, int level, const zg_chunk_batch *batch, const zg_io *io,
                             zg_error *err) {
    request r = {state, level, batch, io};
    size_t each =
        (size_t)CHUNK * CHUNK * r.of->public.channels * (sizeof(uint64_t) + sizeof(float));
    return zg_pool_run_on(io->pool, (int)ZG_MIN(io->buffer_bytes / each, 1024), batch->count,
                          read_chunk, &r, err);
}

static int count_channels(const zg_look *look) {
    const zg_mark_generator *generator = &look->marks->generator;
    if (!generator->tone)
        return zg_look_has_colors(look) ? 4 : 1;
    bool endless = isinf(generator->low[ZG_X]) && isinf(generator->high[ZG_X]) &&
                   isinf(generator->low[ZG_Y]) && isinf(generator->high[ZG_Y]);
    return endless ? ZG_TONE_INSIDE : ZG_TONE_CHANNELS;
}

static void describe(pyramid *p) {
    static const zg_chunk_source source = {.read = read_chunks};
    zg_image *image = p->public.image;
    int channels = p->public.channels;
    image->rank = 3;
    for (int axis = 0; axis < 3; axis++)
        image->axes[axis] = (zg_axis){.name = {"cyx"[axis]}, .step = 1};
    image->channel_axis = 0;
    for (int side = 0; side < 2; side++) {
        image->space_axis[side] = 2 - side;
        image->to_world.m[side][side] = p->key.cell;
        image->to_world.m[side][3] = p->key.corner[side] + p->key.cell / 2;
    }
    image->level_count = LEVELS;
    for (int level = 0; level < LEVELS; level++) {
        int64_t size = INT64_C(1) << (SIZE_BITS - level);
        double scale = ldexp(1, level), shift = (scale - 1) / 2;
        image->levels[level] = (zg_level){.dtype = ZG_FLOAT32,
                                          .shape = {channels, size, size},
                                          .chunk = {channels, CHUNK, CHUNK},
                                          .scale = {1, scale, scale},
                                          .shift = {0, shift, shift}};
    }
    image->source = &source;
    image->state = p;
}

static zg_status make_pyramid(const void *key, void *look, void **item, zg_error *err) {
    pyramid *p = *item = calloc(1, sizeof *p);
    if (!p || !(p->public.image = zg_image_new()))
        return zg_out_of_memory(err);
    p->key = *(const density_key *)key;
    p->look = look;
    p->public.cell = p->key.cell;
    p->public.channels = count_channels(look);
    describe(p);
    return ZG_OK;
}

static void discard_pyramid(void *item) {
    zg_image_close(&((pyramid *)item)->public.image);
    free(item);
}

zg_shelf *zg_densities_new(void) {
    /* An image is only a description; the brick cache holds its tiles, within the budget. */
    static const zg_shelf_kind kind = {sizeof(density_key), 64, make_pyramid, discard_pyramid};
    return zg_shelf_new(&kind);
}

zg_status zg_density_take(const zg_look *look, const zg_lens *lens, const double middle[2],
                          double pixel_size, const zg_density **density, zg_error *err) {
    density_key key = {.lens = *lens};
    if (lens->eye_distance == 0) /* then depth changes nothing */
        memset(key.lens.behind, 0, sizeof key.lens.behind);
    /* Cells are powers of two on one world lattice, so neighbouring images agree where they meet.
     */
    key.cell = ldexp(1, (int)floor((ilogb(pixel_size) + 2.0) / OCTAVES) * OCTAVES - 4);
    double side = ldexp(key.cell, SIZE_BITS);
    for (int i = 0; i < 2; i++)
        key.corner[i] = (round(middle[i] / side * 2) - 1) * side / 2;
    void *item = nullptr;
    ZG_TRY(zg_shelf_take(look->densities, &key, (void *)look, &item, err));
    *density = item;
    return ZG_OK;
}

void zg_density_put_back(const zg_look *look, const zg_density *density) {
    zg_shelf_put_back(look->densities, density);
}
