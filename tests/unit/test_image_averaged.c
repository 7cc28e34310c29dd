/* Levels averaged on demand, and the region reads and chunk cache beneath them. */
#include "image/averaged.h"
#include "image/chunk_cache.h"
#include "made_image.h"

static zg_region whole(const zg_image *image, int level) {
    zg_region region = {{0}, {0}};
    memcpy(region.size, image->levels[level].shape, sizeof region.size);
    return region;
}

static float *read_level(const zg_image *image, int level, const zg_io *io) {
    zg_region region = whole(image, level);
    float *voxels =
        test_malloc((size_t)zg_region_strides(&region, image->rank, nullptr) * sizeof(float));
    assert_ok(zg_region_read_floats(image, level, &region, voxels, io, nullptr));
    return voxels;
}

/* Magnitudes so far apart that the order of a sum shows, and patches of NaN. */
static double wild(const made_image *made, int level, const int64_t *at) {
    uint64_t hash = hash_of(made, level, at);
    return hash % 5 == 0 || at[1] < 3 ? NAN : ldexp((double)(hash % 1001), (int)(hash >> 59) - 16);
}

static double block_mean(const zg_image *image, int level, const float *before, const int64_t *at) {
    const zg_level *own = &image->levels[level], *finer = own - 1;
    zg_region block = {{0}, {0}}, all = whole(image, level - 1);
    int64_t strides[ZG_MAX_RANK], step[ZG_MAX_RANK] = {};
    zg_region_strides(&all, image->rank, strides);
    for (int axis = 0; axis < image->rank; axis++) {
        int64_t factor = (int64_t)(own->scale[axis] / finer->scale[axis]);
        block.start[axis] = at[axis] * factor;
        block.size[axis] = ZG_MIN(factor, finer->shape[axis] - block.start[axis]);
    }
    double sum = 0, count = 0;
    do {
        zg_chunk_index voxel = zg_region_index(&block, step);
        float value = before[zg_index_offset(voxel.at, strides, image->rank)];
        sum += isnan(value) ? 0 : value;
        count += !isnan(value);
    } while (zg_index_next(step, block.size, image->rank, -1));
    return sum / count;
}

static void check_level(made_image *made, const zg_image *image, int level, const zg_io *threaded) {
    float *before = read_level(image, level - 1, &(zg_io){});
    float *means = read_level(image, level, &(zg_io){});
    int64_t at[ZG_MAX_RANK] = {};
    size_t count = 0;
    do {
        double wanted = block_mean(image, level, before, at), got = means[count++];
        assert_true(isnan(wanted) ? isnan(got) : fabs(got - wanted) <= 1e-6 * fabs(wanted));
    } while (zg_index_next(at, image->levels[level].shape, image->rank, -1));
    made->backwards = true;
    float *again = read_level(image, level, threaded);
    made->backwards = false;
    assert_memory_equal(means, again, count * sizeof *means);
    test_free(before);
    test_free(means);
    test_free(again);
}

static void each_level_is_the_mean_of_the_one_before_in_any_order([[maybe_unused]] void **state) {
    zg_io threaded = {.buffer_bytes = 1 << 20};
    assert_ok(zg_pool_open(3, &threaded.pool, nullptr));
    assert_ok(zg_chunk_cache_open(8 << 10, &threaded.chunks, nullptr));
    for (uint64_t seed = 0; seed < 40; seed++) {
        uint64_t random = seed;
        int64_t shape[ZG_MAX_RANK] = {}, chunk[ZG_MAX_RANK] = {};
        const char *axes = seed % 2 ? "czyx" : "xyzc";
        for (int axis = 0; axis < 4; axis++) {
            shape[axis] = random_in(&random, 1,
                                    axes[axis] == 'c'   ? 2
                                    : axes[axis] == 'x' ? 300
                                                        : 9);
            chunk[axis] =
                axes[axis] == 'x' && seed % 5 == 0 ? 128 : random_in(&random, 1, shape[axis] + 1);
        }
        made_image made;
        make_image(&made, axes, seed % 3 ? ZG_FLOAT32 : ZG_UINT16, shape, chunk);
        made.value = seed % 3 ? wild : noise;
        made.absent_percent = seed % 4 ? 0 : 70;
        made.image->levels[0].fill = seed % 3 == 1 ? NAN : 9;
        zg_image *image = nullptr;
        assert_ok(zg_averaged_open(made.image, (int)random_in(&random, -1, 2), &image, nullptr));
        for (int level = 1; level < image->level_count; level++)
            check_level(&made, image, level, &threaded);
        assert_true(zg_chunk_cache_bytes(threaded.chunks) <= 8 << 10);
        zg_image_close(&image);
        zg_image_close(&made.image);
    }
    zg_pool_close(&threaded.pool);
    zg_chunk_cache_close(&threaded.chunks);
}

static double ramp(const made_image *made, int level, const int64_t *at) {
    return zg_level_to_base(&made->image->levels[level], 1, (double)at[1]);
}

static void a_ramp_comes_back_at_the_block_centres([[maybe_unused]] void **state) {
    made_image made;
    make_image(&made, "yx", ZG_FLOAT32, LIST(1, 96), LIST(1, 7));
    made.value = ramp;
    zg_level *stored = add_level(&made);
    stored->shape[1] = 64;
    stored->scale[1] = 1.5;
    stored->shift[1] = 3.25;
    zg_image *image = nullptr;
    assert_ok(zg_averaged_open(made.image, ZG_Z, &image, nullptr));
    assert_int_equal(image->level_count, 7);
    for (int level = 2; level < image->level_count; level++) {
        float *means = read_level(image, level, &(zg_io){});
        for (int u = 0; u < image->levels[level].shape[1]; u++)
            assert_true(means[u] == zg_level_to_base(&image->levels[level], 1, u));
        test_free(means);
    }
    zg_image_close(&image);
    zg_image_close(&made.image);
}

static void voxels_tend_to_cubes_and_the_flat_axis_stays([[maybe_unused]] void **state) {
    made_image made;
    make_image(&made, "zyx", ZG_UINT8, LIST(64, 64, 64), LIST(64, 64, 64));
    made.image->to_world.m[ZG_Z][ZG_Z] = 4;
    zg_image *image = nullptr;
    assert_ok(zg_averaged_open(made.image, -1, &image, nullptr));
    assert_memory_equal(image->levels[2].shape, LIST(64, 16, 16), 3 * sizeof(int64_t));
    assert_memory_equal(image->levels[3].shape, LIST(32, 8, 8), 3 * sizeof(int64_t));
    zg_image_close(&image);
    assert_ok(zg_averaged_open(made.image, ZG_Y, &image, nullptr));
    assert_memory_equal(image->levels[image->level_count - 1].shape, LIST(2, 64, 1),
                        3 * sizeof(int64_t));
    zg_image_close(&image);
    zg_image_close(&made.image);
}

static zg_status note_absent(void *context, [[maybe_unused]] size_t position, const zg_chunk *chunk,
                             [[maybe_unused]] zg_error *err) {
    *(bool *)context = chunk->absent && *(const float *)chunk->data == 5;
    return ZG_OK;
}

static void absent_parents_make_an_absent_chunk_and_are_read_once([[maybe_unused]] void **state) {
    made_image made;
    make_image(&made, "zyx", ZG_UINT16, LIST(1000, 1000, 1000), LIST(100, 100, 100));
    made.absent_percent = 100;
    made.image->levels[0].fill = 5;
    zg_image *image = nullptr;
    assert_ok(zg_averaged_open(made.image, -1, &image, nullptr));
    bool absent = false;
    zg_chunk_batch batch = {&(zg_chunk_index){{0}}, 1, note_absent, &absent};
    assert_ok(zg_image_read(image, image->level_count - 1, &batch, &(zg_io){}, nullptr));
    assert_true(absent);
    assert_int_equal(made.reads, 1000);
    zg_image_close(&image);
    zg_image_close(&made.image);
}

static void
regions_keep_the_chunks_they_use_in_part_and_all_of_a_remote_image([[maybe_unused]] void **state) {
    for (int remote = 0; remote < 2; remote++) {
        made_image made;
        make_image(&made, "yx", ZG_INT64, LIST(10, 30), LIST(10, 10));
        made.image->remote = remote;
        made.transposed = true;
        zg_io io = {};
        assert_ok(zg_chunk_cache_open(1 << 20, &io.chunks, nullptr));
        for (int pass = 0; pass < 2; pass++) {
            int64_t out[10][17];
            assert_ok(
                zg_region_read(made.image, 0, &(zg_region){{0, 3}, {10, 17}}, out, &io, nullptr));
            for (int y = 0; y < 10; y++)
                for (int x = 0; x < 17; x++)
                    assert_true(out[y][x] == voxel_of(&made, 0, LIST(y, x + 3)));
        }
        assert_int_equal(made.reads, remote ? 2 : 3);
        zg_chunk_cache_close(&io.chunks);
        zg_image_close(&made.image);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_level_is_the_mean_of_the_one_before_in_any_order),
        cmocka_unit_test(a_ramp_comes_back_at_the_block_centres),
        cmocka_unit_test(voxels_tend_to_cubes_and_the_flat_axis_stays),
        cmocka_unit_test(absent_parents_make_an_absent_chunk_and_are_read_once),
        cmocka_unit_test(regions_keep_the_chunks_they_use_in_part_and_all_of_a_remote_image),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
