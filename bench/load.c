/* Times the brick loader beside the decoding that it cannot avoid.
 *
 *     bench_load STORE decode|cold|warm|averaged|sample bricks|tiles THREADS
 *
 * Every job takes level 0 of the first time point, and for tiles the middle plane. */
#include <string.h>

#include "brick/cache.h"
#include "brick/demand.h"
#include "image/chunk_cache.h"
#include "image/sample.h"
#include "ome/ome.h"
#include "tool.h"

enum { WARM_ROUNDS = 200 };

static zg_brick_key *list_keys(const zg_grid *grid, int level, size_t *count) {
    const zg_image *image = grid->image;
    const zg_grid_axis *axes = grid->levels[level].axes;
    int64_t channels = zg_image_size(image, image->channel_axis), at[4] = {};
    int64_t size[4] = {channels, axes[2].bricks, axes[1].bricks, axes[0].bricks};
    *count = (size_t)(size[0] * size[1] * size[2] * size[3]);
    zg_brick_key *keys = allocate(*count, sizeof *keys);
    for (size_t i = 0; i < *count; i++, zg_index_next(at, size, 4, -1)) {
        keys[i] = (zg_brick_key){grid, level, {(int)at[3], (int)at[2], (int)at[1]}, {0}};
        if (image->channel_axis >= 0)
            keys[i].plane[image->channel_axis] = (int)at[0];
        if (grid->flat_axis >= 0 && image->space_axis[ZG_Z] >= 0)
            keys[i].plane[image->space_axis[ZG_Z]] = (int)(axes[2].size / 2);
    }
    return keys;
}

static zg_status ignore([[maybe_unused]] void *context, [[maybe_unused]] size_t position,
                        [[maybe_unused]] const zg_chunk *chunk, [[maybe_unused]] zg_error *err) {
    return ZG_OK;
}

static double time_decoding(const zg_brick_key *keys, size_t count, const zg_io *io) {
    const zg_brick_key **listed = (const zg_brick_key **)allocate(count, sizeof(zg_brick_key *));
    for (size_t i = 0; i < count; i++)
        listed[i] = &keys[i];
    zg_demand demand;
    check(zg_demand_open(listed, count, &demand, &error));
    double start = zg_now();
    zg_chunk_batch batch = {demand.chunks, demand.chunk_count, ignore, nullptr};
    check(zg_image_read(keys->grid->stored, 0, &batch, io, &error));
    double seconds = zg_now() - start;
    zg_demand_close(&demand);
    free((void *)listed);
    return seconds;
}

static double time_loading(zg_cache *cache, const zg_brick_key *keys, size_t count, int rounds,
                           const zg_io *io) {
    int32_t *slots = allocate(count, sizeof *slots);
    double start = zg_now();
    for (int round = 0; round < rounds; round++) {
        check(zg_cache_load(cache, keys, count, slots, io, &error));
        zg_cache_unpin(cache, slots, count, false);
    }
    double seconds = (zg_now() - start) / rounds;
    free(slots);
    return seconds;
}

static double time_sampling(const zg_image *image, const zg_io *io) {
    zg_sample sample;
    double start = zg_now();
    check(zg_image_sample(image, &(int64_t){}, 1, &sample, io, &error));
    return zg_now() - start;
}

int main(int argc, char **argv) {
    if (argc != 5)
        check(zg_fail(&error, ZG_ERR_USAGE, "usage: %s STORE JOB bricks|tiles THREADS", argv[0]));
    const char *job = argv[2];
    zg_io io = {.buffer_bytes = (size_t)512 << 20};
    zg_ome_source source;
    zg_cache *cache = nullptr;
    const zg_grid *grid = nullptr;
    check(zg_pool_open((int)strtol(argv[4], nullptr, 10), &io.pool, &error));
    check(zg_chunk_cache_open((size_t)512 << 20, &io.chunks, &error));
    check(zg_cache_open((size_t)4 << 30, &cache, &error));
    check(zg_ome_open(argv[1], &io, &source, &error));
    zg_image *image = source.images[0];
    bool averaged = strcmp(job, "averaged") == 0; /* level 2, as if there were no pyramid */
    image->level_count = averaged ? 1 : image->level_count;
    int flat_axis = strcmp(argv[3], "tiles") == 0 ? ZG_Z : -1;
    check(zg_cache_grid(cache, image, image->is_labels, flat_axis, 0, &grid, &error));
    size_t count = 0;
    zg_brick_key *keys = list_keys(grid, averaged ? 2 : 0, &count);
    double seconds = strcmp(job, "decode") == 0   ? time_decoding(keys, count, &io)
                     : strcmp(job, "sample") == 0 ? time_sampling(image, &io)
                                                  : time_loading(cache, keys, count, 1, &io);
    if (strcmp(job, "warm") == 0)
        seconds = time_loading(cache, keys, count, WARM_ROUNDS, &io);
    printf("{\"ms\": %.3f, \"note\": \"%zu %s\"}\n", 1e3 * seconds, count, argv[3]);
    free(keys);
    return 0;
}
