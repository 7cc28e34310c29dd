/* Reads one Zarr array, for tests and benchmarks. Its elements go to standard output, and the
 * counters to standard error.
 *
 *     read_array ADDRESS PATH [OPTION...]
 *       -t THREADS, -m BUFFER_BYTES
 *       -b START:STOP,...  only this box
 *       -r RUNS            print the milliseconds of each further run, as JSON, and no elements
 *       -k                 decode the chunks, but do not assemble them
 *       -f                 read again in the child of a fork, then again in the parent
 *       -l                 list a group's children instead */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/numbers.h"
#include "store/buffer.h"
#include "zarr/array.h"
#include "zarr/region.h"

typedef struct {
    const char *box;
    int threads, runs;
    bool discard, fork, list;
    size_t buffer_bytes;
} options;

/* The box starts on a chunk's corner. */
typedef struct {
    zg_region region;
    const zg_array_info *info;
    int64_t first[ZG_MAX_RANK], shape[ZG_MAX_RANK], stride[ZG_MAX_RANK];
    zg_chunk_index *cells;
    size_t count, size;
} box;

static zg_status place(void *context, size_t position, const zg_chunk *chunk,
                       [[maybe_unused]] zg_error *err) {
    const box *part = context;
    int64_t cell[ZG_MAX_RANK];
    for (int axis = 0; axis < part->info->rank; axis++)
        cell[axis] = part->cells[position].at[axis] - part->first[axis];
    if (part->region.data)
        zg_region_place(&part->region, cell, part->info->chunk, chunk);
    return ZG_OK;
}

static zg_status plan(const zg_array_info *info, const char *text, box *part, zg_error *err) {
    size_t width = zg_dtype_size(info->dtype);
    *part = (box){{nullptr, info->rank, width, part->shape, part->stride}, info, .count = 1, width};
    int64_t grid[ZG_MAX_RANK], cell[ZG_MAX_RANK] = {};
    for (int axis = 0; axis < info->rank; axis++) {
        int64_t start = text ? strtoll(text + (axis > 0), (char **)&text, 10) : 0;
        int64_t stop = text ? strtoll(text + 1, (char **)&text, 10) : info->shape[axis];
        part->first[axis] = start / info->chunk[axis];
        part->shape[axis] = stop - part->first[axis] * info->chunk[axis];
        grid[axis] = zg_ceil_div(part->shape[axis], info->chunk[axis]);
        part->count *= (size_t)grid[axis];
    }
    for (int axis = info->rank - 1; axis >= 0; axis--) {
        part->stride[axis] = (int64_t)(part->size / width);
        part->size *= (size_t)part->shape[axis];
    }
    if (!(part->cells = calloc(part->count + 1, sizeof *part->cells)))
        return zg_out_of_memory(err);
    for (size_t i = 0; i < part->count; i++, zg_cell_next(cell, grid, info->rank))
        for (int axis = 0; axis < info->rank; axis++)
            part->cells[i].at[axis] = part->first[axis] + cell[axis];
    return ZG_OK;
}

static zg_status read_once(zg_array *array, box *part, const options *given, const zg_io *io,
                           zg_error *err) {
    zg_buffer out = {};
    if (!given->discard)
        ZG_TRY(zg_buffer_reserve(&out, part->size, err));
    part->region.data = out.data;
    zg_status status =
        zg_array_read(array, &(zg_chunk_batch){part->cells, part->count, place, part}, io, err);
    if (status == ZG_OK && !given->runs && out.data)
        fwrite(out.data, 1, part->size, stdout);
    zg_buffer_free(&out);
    return status;
}

static zg_status read_array(zg_array *array, const options *given, const zg_io *io, zg_error *err) {
    box part;
    ZG_TRY(plan(zg_array_describe(array), given->box, &part, err));
    zg_status status = read_once(array, &part, given, io, err);
    if (status == ZG_OK && given->fork) {
        fflush(stdout);
        if (fork() > 0)
            wait(nullptr);
        status = read_once(array, &part, given, io, err);
    }
    for (int run = 0; status == ZG_OK && run < given->runs; run++) {
        double start = zg_now();
        status = read_once(array, &part, given, io, err);
        printf("%s%.3f%s", run ? ", " : "{\"ms\": [", 1e3 * (zg_now() - start),
               run + 1 == given->runs ? "]}\n" : "");
    }
    free(part.cells);
    return status;
}

static zg_status list_children(zg_zarr *zarr, const char *path, const zg_io *io, zg_error *err) {
    zg_names names = {};
    zg_status status = zg_zarr_children(zarr, path, io, &names, err);
    for (size_t i = 0; i < names.count; i++)
        puts(names.items[i]);
    zg_names_clear(&names);
    return status;
}

static options parse_options(int argc, char **argv) {
    options given = {.threads = 2, .buffer_bytes = 256 << 20};
    for (int option; (option = getopt(argc, argv, "t:m:b:r:kfl")) != -1;) {
        long number = optarg ? strtol(optarg, nullptr, 10) : 0;
        given.threads = option == 't' ? (int)number : given.threads;
        given.buffer_bytes = option == 'm' ? (size_t)number : given.buffer_bytes;
        given.box = option == 'b' ? optarg : given.box;
        given.runs = option == 'r' ? (int)number : given.runs;
        given.discard |= option == 'k';
        given.fork |= option == 'f';
        given.list |= option == 'l';
    }
    return given;
}

int main(int argc, char **argv) {
    options given = parse_options(argc, argv);
    if (argc - optind != 2)
        return 2;
    zg_counters counters = {};
    zg_io io = {.counters = &counters, .buffer_bytes = given.buffer_bytes};
    zg_zarr *zarr = nullptr;
    zg_array *array = nullptr;
    zg_error err;
    bool done = zg_pool_open(given.threads, &io.pool, &err) == ZG_OK &&
                zg_zarr_open(argv[optind], &io, &zarr, &err) == ZG_OK &&
                (given.list ? list_children(zarr, argv[optind + 1], &io, &err) == ZG_OK
                            : zg_array_open(zarr, argv[optind + 1], &io, &array, &err) == ZG_OK &&
                                  read_array(array, &given, &io, &err) == ZG_OK);
    if (done)
        fprintf(stderr,
                "{\"read\": %" PRId64 ", \"absent\": %" PRId64 ", \"bytes\": %" PRId64 "}\n",
                counters.chunks_read, counters.chunks_absent, counters.bytes_read);
    else
        fprintf(stderr, "%s\n", err.message);
    zg_array_close(&array);
    zg_zarr_close(&zarr);
    zg_pool_close(&io.pool);
    return !done;
}
