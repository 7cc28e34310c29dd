/* Finding a tile's kept marks, weighing them and drawing them in order. */
#include <stdlib.h>

#include "image/convert.h"
#include "marks/pass.h"

enum {
    BATCH = 128,          /* splats that are drawn together when their order is of no account */
    MOST_SORTED = 1 << 18 /* past this, the farther half is drawn to make room */
};

bool zg_painter_start(zg_painter *p, const zg_mark_pass *pass, const int64_t low[2],
                      const int64_t high[2]) {
    if (!p->canvas && !(p->canvas = calloc(1, sizeof *p->canvas)))
        return false;
    zg_canvas *canvas = p->canvas;
    for (int side = 0; side < 2; side++) {
        p->origin[side] = low[side] & -(int64_t)ZG_TILE;
        canvas->low[side] = (int)(low[side] - p->origin[side]);
        canvas->high[side] = (int)(high[side] - p->origin[side]);
    }
    canvas->blend = pass->blend;
    canvas->has_depth = pass->has_depth;
    canvas->relief = pass->has_relief ? (float)pass->pixel_size : 0;
    p->pass = pass;
    p->is_blank = true;
    zg_canvas_clear(canvas);
    return true;
}

void zg_painter_clear(zg_painter *p) {
    free(p->canvas);
    free(p->base);
    free(p->splats);
    *p = (zg_painter){};
}

static float depth_of(const zg_splat *splat) {
    return splat->behind[0] + splat->behind[splat->is_stroke];
}

typedef struct {
    uint64_t id;
    float depth;
    uint32_t place;
} sort_key;

static bool goes_before(const sort_key *a, const sort_key *b) {
    return a->depth != b->depth ? a->depth > b->depth : a->id < b->id;
}

/* A stable merge sort, three times as fast as qsort here. Returns the half that holds the result.
 */
static sort_key *sort_keys(sort_key *from, size_t count) {
    sort_key *to = from + count;
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t start = 0; start < count; start += 2 * width) {
            size_t middle = ZG_MIN(start + width, count), end = ZG_MIN(middle + width, count);
            size_t left = start, right = middle, at = start;
            while (left < middle && right < end) {
                bool swap = goes_before(&from[right], &from[left]);
                to[at++] = from[swap ? right : left];
                right += swap;
                left += !swap;
            }
            memcpy(to + at, from + left, (middle - left) * sizeof *to);
            memcpy(to + at + middle - left, from + right, (end - right) * sizeof *to);
        }
        sort_key *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

/* Draws the `count` farthest splats, back to front, and keeps the rest. */
static void draw_farthest(zg_painter *p, size_t count) {
    sort_key *keys = malloc((2 * p->count + 1) * sizeof *keys);
    p->failed |= !keys;
    for (uint32_t i = 0; keys && i < p->count; i++)
        keys[i] = (sort_key){p->splats[i].id, depth_of(&p->splats[i]), i};
    const sort_key *sorted = keys ? sort_keys(keys, p->count) : nullptr;
    for (size_t i = 0; keys && i < count; i++) {
        zg_splat *splat = &p->splats[sorted[i].place];
        zg_canvas_draw(p->canvas, splat, 1);
        splat->radius[0] = -1;
    }
    size_t kept = 0;
    for (size_t i = 0; keys && count < p->count && i < p->count; i++)
        if (p->splats[i].radius[0] >= 0)
            p->splats[kept++] = p->splats[i];
    p->count = kept;
    free(keys);
}

static void flush(zg_painter *p, bool all) {
    p->is_blank &= p->count == 0;
    if (p->observe) {
        for (size_t i = 0; i < p->count; i++)
            p->observe(p, &p->splats[i]);
    } else if (p->pass->blend == ZG_BLEND_OVER) {
        draw_farthest(p, all ? p->count : p->count / 2);
        return;
    } else {
        zg_canvas_draw(p->canvas, p->splats, p->count);
    }
    p->count = 0;
}

static void make_room(zg_painter *p) {
    if (p->capacity >= (p->pass->blend == ZG_BLEND_OVER ? MOST_SORTED : BATCH)) {
        flush(p, false);
        return;
    }
    size_t capacity = ZG_MAX(2 * p->capacity, BATCH);
    zg_splat *splats = realloc(p->splats, capacity * sizeof *splats);
    p->failed |= !splats;
    if (splats) {
        p->splats = splats;
        p->capacity = capacity;
    }
}

static inline zg_splat *next_splat(zg_painter *p) {
    if (p->count == p->capacity)
        make_room(p);
    return p->failed ? nullptr : &p->splats[p->count++];
}

static inline double to_tile(const zg_painter *p, int side, double place) {
    return place / p->pass->pixel_size - ((double)p->origin[side] + p->pass->phase[side]);
}

static inline double from_tile(const zg_painter *p, int side, double pixel) {
    return (pixel + (double)p->origin[side] + p->pass->phase[side]) * p->pass->pixel_size;
}

static inline bool is_near_tile(float x, float y, float radius) {
    const float middle = (ZG_TILE - 1) / 2.0F;
    return ZG_MAX(fabsf(x - middle), fabsf(y - middle)) < middle + radius + 0.75F;
}

/* Moves a shape to the tile's pixels. A stroke that is too long for floats is cut to the tile. */
static bool place_shape(const zg_painter *p, zg_shape *shape, bool straight) {
    int last = shape->is_stroke;
    for (int end = 0; end <= last; end++)
        for (int side = 0; side < 2; side++)
            shape->at[end][side] = to_tile(p, side, shape->at[end][side]);
    if (!last)
        return is_near_tile((float)shape->at[0][0], (float)shape->at[0][1], shape->radius[0]);
    double margin = ZG_MAX(shape->radius[0], shape->radius[1]) + 2;
    zg_rect around = {{-margin, -margin}, {ZG_TILE + margin, ZG_TILE + margin}};
    return !straight || zg_shape_clip(shape, &around);
}

static void set_end(zg_splat *splat, int end, const zg_shape *shape, double along) {
    int last = shape->is_stroke;
    splat->x[end] = (float)(shape->at[0][0] + (shape->at[last][0] - shape->at[0][0]) * along);
    splat->y[end] = (float)(shape->at[0][1] + (shape->at[last][1] - shape->at[0][1]) * along);
    splat->radius[end] = shape->radius[0] + (shape->radius[last] - shape->radius[0]) * (float)along;
    splat->behind[end] = shape->behind[0] + (shape->behind[last] - shape->behind[0]) * (float)along;
}

[[gnu::always_inline]] static inline float weight_of(const zg_painter *p, size_t mark, float x,
                                                     float y) {
    const zg_mark_pass *pass = p->pass;
    int rank = pass->marks->index.ranks[mark];
    if (!pass->keep.values || rank == 0)
        return 1;
    float fade = zg_fade((float)rank / ZG_RANKS, zg_pass_threshold(pass, p->origin, x, y));
    return 1 - pass->smallness * (1 - fade);
}

static inline void color_splat(zg_painter *p, zg_splat *splat, size_t mark) {
    splat->id = mark;
    if (p->pass->blend == ZG_BLEND_COUNT)
        return;
    const float *plain = p->pass->map.steps[ZG_MAP_STEPS - 1];
    const zg_look *look = p->pass->look;
    const float scale = 1.0F / 255;
    bool own = look->paints && zg_look_has_colors(look);
    for (int end = 0; end < 2; end++) {
        splat->color[end][0] = own ? (float)look->paints[mark].r * scale : plain[0];
        splat->color[end][1] = own ? (float)look->paints[mark].g * scale : plain[1];
        splat->color[end][2] = own ? (float)look->paints[mark].b * scale : plain[2];
    }
}

static void add_shape(zg_painter *p, zg_shape *shape, size_t mark) {
    if (!place_shape(p, shape, true))
        return;
    int last = shape->is_stroke, pieces = 1;
    if (last && p->pass->keep.values) {
        double dx = shape->at[1][0] - shape->at[0][0], dy = shape->at[1][1] - shape->at[0][1];
        pieces += (int)fmin(sqrt(dx * dx + dy * dy) / ZG_STROKE_PIECE, ZG_TILE);
    }
    for (int piece = 0; piece < pieces; piece++) {
        zg_splat made = {.is_stroke = last}, *splat = nullptr;
        for (int end = 0; end <= last; end++) {
            set_end(&made, end, shape, (double)(piece + end) / pieces);
            made.weight[end] = weight_of(p, mark, made.x[end], made.y[end]);
        }
        if (made.weight[0] + made.weight[1] > 0 && (splat = next_splat(p))) {
            *splat = made;
            color_splat(p, splat, mark);
        }
    }
}

/* The common case of add_shape, for at most a batch. Which marks are in the tile, and which are
 * kept, cannot be predicted, so each sieve is a loop without branches. */
ZG_VECTORISED static void add_plain_points(zg_painter *p, size_t first, size_t count) {
    const zg_mark_pass *pass = p->pass;
    const zg_paint *paints = pass->look->paints;
    const double *const *at = pass->marks->at;

    float radius = zg_lens_radius(&pass->lens.point, 0, pass->pixel_size, false);
    float places[2][BATCH], weights[BATCH];
    uint8_t passed[BATCH];
    for (int side = 0; side < 2; side++) {
        const double *row = pass->lens.across[side], *z = at[ZG_Z] ? at[ZG_Z] : at[ZG_X];
        double per_z = at[ZG_Z] ? row[ZG_Z] : 0;
        for (size_t i = 0, mark = first; i < count; i++, mark++)
            places[side][i] = (float)to_tile(
                p, side,
                row[ZG_X] * at[ZG_X][mark] + row[ZG_Y] * at[ZG_Y][mark] + per_z * z[mark] + row[3]);
    }
    size_t near = 0, kept = 0;
    for (size_t i = 0; i < count; i++) {
        passed[near] = (uint8_t)i;
        near +=
            is_near_tile(places[0][i], places[1][i], radius) & (!paints || paints[first + i].shown);
    }
    for (size_t j = 0; j < near; j++) {
        size_t i = passed[kept] = passed[j];
        weights[kept] = weight_of(p, first + i, places[0][i], places[1][i]);
        kept += weights[kept] > 0;
    }
    for (size_t j = 0; j < kept; j++) {
        zg_splat *splat = next_splat(p);
        size_t i = passed[j];
        double position[3];
        if (!splat)
            return;
        zg_mark_position(pass->marks, first + i, position);
        splat->x[0] = places[0][i];
        splat->y[0] = places[1][i];
        splat->radius[0] = radius;
        splat->weight[0] = weights[j];
        splat->behind[0] = (float)zg_lens_row(pass->lens.behind, position);
        splat->is_stroke = false;
        color_splat(p, splat, first + i);
    }
}

static bool add_marks(void *context, size_t first, size_t end) {
    zg_painter *p = context;
    const zg_mark_pass *pass = p->pass;
    const zg_paint *paints = pass->look->paints;
    for (; first < end && zg_lens_is_plain(&pass->lens, pass->marks); first += BATCH)
        add_plain_points(p, first, ZG_MIN(end - first, BATCH));
    for (size_t mark = first; mark < end; mark++) {
        zg_shape shapes[2];
        int count = paints && !paints[mark].shown
                        ? 0
                        : zg_lens_shapes(&pass->lens, pass->marks, mark, pass->pixel_size, shapes);
        for (int i = 0; i < count; i++)
            add_shape(p, &shapes[i], mark);
    }
    return !p->failed && !zg_cancelled(p->cancel);
}

static int rank_limit(void *context, const zg_rect *part) {
    const zg_painter *p = context;
    const zg_field *keep = &p->pass->keep;
    double margin = p->pass->marks->table.links ? ZG_STROKE_PIECE + 4 : 0.01;
    int ends[2][2];
    for (int side = 0; side < 2; side++)
        for (int end = 0; end < 2; end++) {
            double pixel = to_tile(p, side, end ? part->high[side] : part->low[side]) +
                           (end ? margin + ZG_KEEP_STEP : -margin) - (ZG_KEEP_STEP - 1) / 2.0;
            int64_t skipped = p->origin[side] / ZG_KEEP_STEP - keep->first[side];
            double cell = pixel / ZG_KEEP_STEP + (double)skipped;
            ends[side][end] = (int)ZG_CLAMP(cell, end, keep->size[side] - 2 + end);
        }
    float most = 0;
    for (int row = ends[1][0]; row <= ends[1][1] && zg_rank_limit(most) < 1; row++)
        for (int column = ends[0][0]; column <= ends[0][1]; column++)
            most = ZG_MAX(keep->values[row * keep->size[0] + column], most);
    return (int)(ZG_MIN(zg_rank_limit(most), 1.0F) * ZG_RANKS) + 1 + (most > 0);
}

/* A generated point has its true area, however small. The smallest is a pale square of one pixel,
 * whose ink is the same wherever it falls. */
static void fit_point(zg_splat *splat) {
    float squared = splat->radius[0] * splat->radius[0];
    if (squared > 0.5F) {
        splat->radius[0] = sqrtf(squared - 1.0F / 12);
        return;
    }
    float side = sqrtf(ZG_MAX((float)M_PI * squared, 1.0F));
    splat->is_stroke = true;
    memcpy(splat->color[1], splat->color[0], sizeof splat->color[0]);
    for (int end = 0; end < 2; end++) {
        splat->x[end] += end ? side / 2 : -side / 2;
        splat->radius[end] = side / 2;
        splat->weight[end] *= ZG_MIN((float)M_PI * squared, 1.0F);
    }
}

/* Likewise a stroke, which is drawn no shorter than a pixel: first a tick, then a dot. */
static void fit_stroke(zg_splat *splat, float bend) {
    float dx = splat->x[1] - splat->x[0], dy = splat->y[1] - splat->y[0];
    float length = sqrtf(dx * dx + dy * dy);
    splat->bend = bend * length;
    if (length >= 1 || length < 1e-6F)
        return;
    for (int end = 0; end < 2; end++) {
        float more = (end ? 0.5F : -0.5F) * (1 / length - 1);
        splat->x[end] += dx * more;
        splat->y[end] += dy * more;
        splat->weight[end] *= length;
    }
}

/* False too for a splat that is not finite. */
static bool reaches_canvas(const zg_canvas *canvas, const zg_splat *splat) {
    float edge = splat->radius[0] + splat->radius[1] + fabsf(splat->bend) + 1.5F;
    const float *x = splat->x, *y = splat->y;
    return isfinite(edge + x[0] + x[1] + y[0] + y[1]) &&
           ZG_MAX(x[0], x[1]) + edge > (float)canvas->low[0] &&
           ZG_MIN(x[0], x[1]) - edge < (float)canvas->high[0] &&
           ZG_MAX(y[0], y[1]) + edge > (float)canvas->low[1] &&
           ZG_MIN(y[0], y[1]) - edge < (float)canvas->high[1];
}

static void add_generated(void *sink, const zg_mark *mark) {
    zg_painter *p = sink;
    const zg_mark_pass *pass = p->pass;
    float weight = zg_fade(mark->rank, pass->threshold);
    double scale = pass->lens.stroke.per_column;
    const double radii[] = {mark->radius[0] * scale, mark->radius[1] * scale};
    bool is_point = true;
    for (int axis = 0; axis < 3; axis++)
        is_point &= mark->from[axis] == mark->to[axis];
    zg_shape shape;
    if (!(weight > 0 && radii[0] >= 0 && radii[1] >= 0) ||
        !zg_lens_project(&pass->lens, mark->from, is_point ? mark->from : mark->to, radii,
                         pass->pixel_size, &shape) ||
        !place_shape(p, &shape, mark->bend == 0))
        return;
    zg_splat made = {.weight = {weight, weight}, .is_stroke = !is_point, .id = mark->id};
    set_end(&made, 0, &shape, 0);
    set_end(&made, 1, &shape, 1);
    memcpy(made.color, mark->color, sizeof made.color);
    if (is_point)
        fit_point(&made);
    else
        fit_stroke(&made, mark->bend);
    zg_splat *splat = reaches_canvas(p->canvas, &made) ? next_splat(p) : nullptr;
    if (splat)
        *splat = made;
}

/* Asks for the marks under the rectangle's corners, at both ends of the generator's depth. */
static void generate(zg_painter *p, const zg_rect *rect) {
    const zg_mark_generator *generator = &p->pass->marks->generator;
    const zg_lens *lens = &p->pass->lens;
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int corner = 0; corner < 8; corner++) {
        double at[2], place[2] = {corner & 1 ? rect->high[0] : rect->low[0],
                                  corner & 2 ? rect->high[1] : rect->low[1]};
        double z = corner & 4 ? generator->high[ZG_Z] + generator->reach
                              : generator->low[ZG_Z] - generator->reach;
        bool found = lens->eye_distance == 0 && zg_lens_unproject(lens, place, z, at);
        for (int side = 0; side < 2; side++) {
            low[side] = fmin(low[side], found ? at[side] - generator->reach : -INFINITY);
            high[side] = fmax(high[side], found ? at[side] + generator->reach : INFINITY);
        }
    }
    for (int side = 0; side < 2; side++) {
        low[side] = fmax(low[side], generator->low[side]);
        high[side] = fmin(high[side], generator->high[side]);
        if (!(low[side] <= high[side]))
            return;
    }
    double limit = fmin(zg_rank_limit(p->pass->threshold), 1);
    if (limit > 0)
        generator->generate(generator->user, low, high, limit, add_generated, p);
}

bool zg_painter_draw(zg_painter *p) {
    const zg_mark_pass *pass = p->pass;
    zg_mark_query query = {.pixel_size = pass->pixel_size, .take = add_marks, .context = p};
    if (pass->keep.values && pass->smallness == 1)
        query.rank_limit = rank_limit;
    /* Splats that may overflow the list must be the same wherever the view's edge falls. */
    bool whole = pass->blend == ZG_BLEND_OVER && !query.rank_limit && !p->observe &&
                 !pass->marks->generator.tone;
    for (int side = 0; side < 2; side++) {
        query.rect.low[side] = from_tile(p, side, whole ? -2 : p->canvas->low[side] - 2);
        query.rect.high[side] = from_tile(p, side, whole ? ZG_TILE + 1 : p->canvas->high[side] + 1);
    }
    p->count = 0;
    if (pass->marks->generator.generate)
        generate(p, &query.rect);
    else
        zg_lens_search(&pass->lens, pass->marks, &query);
    flush(p, true);
    return !p->failed && !zg_cancelled(p->cancel);
}
