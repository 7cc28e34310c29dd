#include "marks/crowd.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "marks/set.h"

enum { SAMPLE = 16384, LEVELS = 32 };

/* Added before taking logarithms; it is far too few neighbours to change a tone. */
static constexpr double FEW = 0x1p-8;

typedef struct {
    double finest;             /* the side of level 0's squares */
    double log_counts[LEVELS]; /* neighbours */
} crowd;

typedef struct {
    uint64_t group, cell; /* the second along a Z curve */
} sample;

static int compare_samples(const void *left, const void *right) {
    const sample *a = left, *b = right;
    return a->group != b->group ? (a->group > b->group) - (a->group < b->group)
                                : (a->cell > b->cell) - (a->cell < b->cell);
}

static uint64_t bin(double offset, double size) {
    return size > 0 ? (uint64_t)fmin(offset / size, 0x1p62) : 0;
}

static sample sample_of(const zg_marks *marks, size_t mark, const zg_crowd_key *key,
                        double finest) {
    const zg_mark_node *root = &marks->index.nodes[marks->index.node_count - 1];
    double at[3];
    zg_mark_position(marks, mark, at);
    for (int axis = 0; axis < 3; axis++)
        at[axis] -= root->box.low[axis];
    sample made = {zg_mix64(bin(at[key->depth_axis], key->thickness)), 0};
    made.group += marks->times ? bin(marks->times[mark] - root->time[0], key->duration) : 0;
    for (int side = 0; side < 2; side++) {
        uint64_t cell = bin(at[(key->depth_axis + 1 + side) % 3], finest);
        for (int bit = 0; bit < LEVELS - 1; bit++)
            made.cell |= (cell >> bit & 1) << (2 * bit + side);
    }
    return made;
}

/* The shown marks of lowest rank. With no `samples`, it only counts them. */
static size_t draw_sample(const zg_look *look, const zg_crowd_key *key, double finest,
                          sample *samples) {
    const zg_index *index = &look->marks->index;
    double limit = (double)ZG_RANKS * SAMPLE / (double)look->shown + 1;
    size_t count = 0;
    for (const zg_mark_node *leaf = index->nodes; leaf < index->nodes + index->leaf_count; leaf++)
        for (size_t i = leaf->first; i < leaf->first + leaf->count && index->ranks[i] < limit;
             i++) {
            if ((look->paints && !look->paints[i].shown) || index->ranks[i] == 0)
                continue;
            if (samples)
                samples[count] = sample_of(look->marks, i, key, finest);
            count++;
        }
    return count;
}

/* Pairs in a sample, scaled up, estimate pairs in the whole without bias at any scale. */
static void count_pairs(const sample *samples, size_t count, int64_t shown, crowd *made) {
    for (int level = 0; level < LEVELS; level++) {
        uint64_t pairs = 0, run = 0;
        for (size_t i = 1; i < count; i++) {
            bool together = samples[i].group == samples[i - 1].group &&
                            (samples[i].cell ^ samples[i - 1].cell) >> 2 * level == 0;
            run = together ? run + 1 : 0;
            pairs += run;
        }
        double share = pairs ? 2 * (double)pairs / ((double)count * (double)(count - 1)) : 0;
        made->log_counts[level] = log(share * (double)(shown - 1) + FEW);
    }
}

static zg_status make_crowd(const void *key, void *context, void **item, zg_error *err) {
    const zg_look *look = context;
    const zg_box *box = &look->marks->info.bounds;
    size_t count = draw_sample(look, key, 0, nullptr);
    crowd *made = *item = calloc(1, sizeof *made);
    sample *samples = malloc((count + 1) * sizeof *samples);
    if (made && samples) {
        double extent = 1e-100;
        for (int axis = 0; axis < 3; axis++)
            extent = fmax(extent, box->high[axis] - box->low[axis]);
        made->finest = ldexp(extent, 3 - LEVELS);
        draw_sample(look, key, made->finest, samples);
        qsort(samples, count, sizeof *samples, compare_samples);
        count_pairs(samples, count, look->shown, made);
    }
    zg_status status = made && samples ? ZG_OK : zg_out_of_memory(err);
    free(samples);
    return status;
}

zg_shelf *zg_crowds_new(void) {
    static const zg_shelf_kind kind = {sizeof(zg_crowd_key), 4, make_crowd, free};
    return zg_shelf_new(&kind);
}

zg_status zg_crowd_neighbours(const zg_look *look, const zg_crowd_key *key, double side,
                              double *neighbours, zg_error *err) {
    void *item = nullptr;
    *neighbours = 0;
    if (look->shown < 2)
        return ZG_OK;
    ZG_TRY(zg_shelf_take(look->crowds, key, (void *)look, &item, err));
    const crowd *found = item;
    /* A quadratic B-spline: smooth, and exact where the count is a power of the side. */
    double level = fmin(fmax(log2(side / found->finest), 1), LEVELS - 2), t = level - round(level);
    const double *near = found->log_counts + lround(level);
    double blend = near[-1] * (0.5 - t) * (0.5 - t) / 2 + near[0] * (0.75 - t * t) +
                   near[1] * (0.5 + t) * (0.5 + t) / 2;
    *neighbours = fmax(exp(blend) - FEW, 0);
    zg_shelf_put_back(look->crowds, item);
    return ZG_OK;
}
