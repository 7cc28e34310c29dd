/* Reading chunks: keys, then shard indexes from the outside in, then the chunks themselves. Each of
 * those is one batch for the store, however many arrays and shards take part. */
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "zarr/decode.h"
#include "zarr/internal.h"

enum { MOST_AT_ONCE = 16384, LEAST_INDEX_BUDGET = 4 << 20 };

/* A chunk on its way. `codecs` and `extent` describe the smallest thing known to hold it. */
typedef struct {
    const zg_array_batch *source;
    size_t position;
    char *key;
    const zg_codecs *codecs;
    zg_extent extent; /* of no account at depth 0, where it is the whole key */
    int depth;
    char separator;
    bool guessed; /* the key may yet be found under the other separator */
    bool done;
} wanted;

/* The chunks that one read serves. */
typedef struct {
    wanted *chunks;
    size_t count;
} group;

typedef struct {
    zg_zarr *zarr;
    const zg_io *io;
    wanted *chunks;
    size_t count;
    zg_read *reads; /* the next batch for the store, with a group for each */
    group *groups;
    size_t read_count, largest;
    zg_decoder *decoders;
} job;

static const int64_t *place_of(const wanted *chunk) {
    return chunk->source->batch.chunks[chunk->position].at;
}

static zg_status make_key(wanted *chunk, char separator, zg_error *err) {
    const zg_array *array = chunk->source->array;
    const zg_array_info *info = &array->info;
    char key[ZG_KEY_SIZE + (ZG_MAX_RANK + 1) * sizeof "/18446744073709551615"];
    int used = snprintf(key, sizeof key, "%s%s%s", info->path, *info->path ? "/" : "",
                        array->keys_start_with_c ? "c"
                        : info->rank             ? ""
                                                 : "0");
    for (int axis = 0; axis < info->rank; axis++) {
        if (axis || array->keys_start_with_c)
            key[used++] = separator;
        assert(place_of(chunk)[axis] >= 0);
        used += snprintf(key + used, sizeof key - (size_t)used, "%" PRId64,
                         place_of(chunk)[axis] / (info->shard[axis] / info->chunk[axis]));
    }
    free(chunk->key);
    chunk->separator = separator;
    return (chunk->key = strdup(key)) ? ZG_OK : zg_out_of_memory(err);
}

static void add_read(job *work, group served, zg_read read, size_t decoded_size) {
    work->reads[work->read_count] = read;
    work->groups[work->read_count++] = served;
    work->largest = ZG_MAX(work->largest, decoded_size);
}

/* A quarter of the budget is for indexes. Of the rest, a remote store gets half for bytes in
 * flight. A worker holds a chunk encoded, decoded and, with filters, half way. */
static zg_status run_reads(job *work, zg_bytes_sink *sink, zg_error *err) {
    zg_io io = *work->io;
    io.buffer_bytes = io.buffer_bytes / 8 * (zg_store_is_remote(work->zarr->store) ? 3 : 6);
    size_t workers = io.buffer_bytes / ZG_MAX(work->largest, 1);
    zg_read_batch batch = {.reads = work->reads,
                           .count = work->read_count,
                           .workers = (int)ZG_MIN(workers, INT32_MAX),
                           .sink = sink,
                           .context = work};
    work->read_count = work->largest = 0;
    return zg_store_read(work->zarr->store, &batch, &io, err);
}

static size_t working_size(const zg_codecs *codecs) {
    return codecs->decoded_size * (size_t)(1 + ZG_MIN(codecs->step_count + !!codecs->sharding, 2));
}

static zg_status name_key(const wanted *chunk, zg_status status, zg_error *err) {
    if (status != ZG_OK)
        zg_error_prefix(err, "%s", chunk->key);
    return status;
}

static zg_status shard_has_gone(zg_error *err) {
    return zg_fail(err, ZG_ERR_IO, "the shard has gone since its index was read");
}

static zg_shard_id shard_of(const wanted *chunk) {
    return (zg_shard_id){chunk->key, chunk->extent.offset, chunk->depth};
}

/* Moves each chunk of a group one shard further in. */
static zg_status descend(void *context, const uint64_t *index, uint64_t shard_size, zg_error *err) {
    const group *served = context;
    for (wanted *chunk = served->chunks; chunk < served->chunks + served->count; chunk++) {
        const zg_sharding *sharding = chunk->codecs->sharding;
        const zg_array_info *info = &chunk->source->array->info;
        int64_t cell[ZG_MAX_RANK];
        for (int axis = 0; axis < info->rank; axis++)
            cell[axis] = place_of(chunk)[axis] / (sharding->inner.shape[axis] / info->chunk[axis]) %
                         sharding->index.shape[axis];
        zg_extent inner = {.absent = true};
        if (index)
            ZG_TRY(name_key(chunk, zg_index_find(sharding, index, cell, shard_size, &inner, err),
                            err));
        inner.offset = inner.absent ? 0 : inner.offset + chunk->extent.offset;
        chunk->extent = inner;
        chunk->codecs = &sharding->inner;
        chunk->depth++;
    }
    return ZG_OK;
}

static zg_status take_index(void *context, size_t position, const zg_bytes *bytes, int worker,
                            zg_error *err) {
    const job *work = context;
    group *served = &work->groups[position];
    const wanted *first = served->chunks;
    const zg_sharding *sharding = first->codecs->sharding;
    const uint64_t *index = nullptr;
    if (bytes->absent && first->depth)
        return name_key(first, shard_has_gone(err), err);
    if (!bytes->absent)
        ZG_TRY(name_key(first,
                        zg_index_decode(&work->decoders[worker], sharding,
                                        (zg_slice){bytes->data, bytes->size}, &index, err),
                        err));
    /* Where the size is unknown, an entry past the end fails when it is read. */
    uint64_t size = first->depth ? first->extent.size : INT64_MAX;
    zg_index_cache_add(&work->zarr->indexes, shard_of(first), index, sharding->index.decoded_size,
                       size, ZG_MAX(work->io->buffer_bytes / 4, LEAST_INDEX_BUDGET));
    return descend(served, index, size, err);
}

static zg_status find_index(job *work, group served, zg_error *err) {
    const wanted *first = served.chunks;
    bool known;
    ZG_TRY(
        zg_index_cache_use(&work->zarr->indexes, shard_of(first), descend, &served, &known, err));
    if (known)
        return ZG_OK;
    const zg_sharding *sharding = first->codecs->sharding;
    size_t size = sharding->index.most_encoded;
    zg_read read = {first->key, ZG_READ_RANGE, first->extent.offset, size, size};
    if (first->depth && first->extent.size < read.size)
        return zg_fail(err, ZG_ERR_FORMAT, "%s: a nested shard is too short for its index",
                       first->key);
    if (!sharding->index_at_start && first->depth)
        read.offset += first->extent.size - read.size;
    else if (!sharding->index_at_start)
        read.kind = ZG_READ_TAIL;
    add_read(work, served, read, working_size(&sharding->index));
    return ZG_OK;
}

static bool needs_index(const wanted *chunk) {
    return !chunk->extent.absent && zg_codecs_are_ranged(chunk->codecs);
}

static int by_location(const void *a, const void *b) {
    const wanted *one = a, *other = b;
    if (one->source != other->source)
        return one->source < other->source ? -1 : 1;
    int order = strcmp(one->key, other->key);
    if (order || one->extent.absent != other->extent.absent)
        return order ? order : one->extent.absent - other->extent.absent;
    if (one->extent.offset != other->extent.offset)
        return one->extent.offset < other->extent.offset ? -1 : 1;
    return (one->extent.size > other->extent.size) - (one->extent.size < other->extent.size);
}

/* Leaves the chunks of a shard together, in the order of their bytes. */
static zg_status read_indexes(job *work, zg_error *err) {
    wanted *chunks = work->chunks;
    bool sharded = false;
    for (size_t i = 0; i < work->count; i++)
        sharded |= needs_index(&chunks[i]);
    while (sharded) {
        qsort(chunks, work->count, sizeof *chunks, by_location);
        sharded = false;
        for (size_t first = 0, end; first < work->count; first = end) {
            end = first + 1;
            if (!needs_index(&chunks[first]))
                continue;
            while (end < work->count && !by_location(&chunks[first], &chunks[end]))
                end++;
            sharded = true;
            ZG_TRY(find_index(work, (group){&chunks[first], end - first}, err));
        }
        ZG_TRY(run_reads(work, take_index, err));
    }
    return ZG_OK;
}

static zg_status deliver(const job *work, wanted *chunk, const zg_chunk *decoded, zg_error *err) {
    zg_counters *counters = work->io->counters;
    if (counters)
        ++*(decoded->absent ? &counters->chunks_absent : &counters->chunks_read);
    chunk->done = true;
    const zg_chunk_batch *batch = &chunk->source->batch;
    return batch->sink(batch->context, chunk->position, decoded, err);
}

static zg_status take_chunk(void *context, size_t position, const zg_bytes *bytes, int worker,
                            zg_error *err) {
    const job *work = context;
    wanted *chunk = work->groups[position].chunks;
    zg_array *array = chunk->source->array;
    if (bytes->absent) {
        chunk->extent.absent = true;
        return chunk->depth ? name_key(chunk, shard_has_gone(err), err) : ZG_OK;
    }
    if (!array->separator)
        array->separator = work->zarr->likely_separator = chunk->separator;
    zg_chunk decoded = {};
    ZG_TRY(
        name_key(chunk,
                 zg_decode(&work->decoders[worker], chunk->codecs,
                           (zg_slice){bytes->data, bytes->size}, &array->fill, &decoded.data, err),
                 err));
    memcpy(decoded.stride, chunk->codecs->stride, (size_t)array->info.rank * sizeof(int64_t));
    return deliver(work, chunk, &decoded, err);
}

static zg_status read_chunks(job *work, zg_error *err) {
    for (wanted *chunk = work->chunks; chunk < work->chunks + work->count; chunk++) {
        if (chunk->done || chunk->extent.absent)
            continue;
        const zg_codecs *codecs = chunk->codecs;
        zg_read read = {chunk->key, ZG_READ_RANGE, chunk->extent.offset, chunk->extent.size, 0};
        /* The slack lets a chunk of the wrong size fail as that, and not as past a limit. */
        if (!chunk->depth)
            read = (zg_read){chunk->key, ZG_READ_WHOLE, 0, codecs->most_encoded + (1 << 20),
                             codecs->decoded_size};
        add_read(work, (group){chunk, 1}, read, working_size(codecs));
    }
    return run_reads(work, take_chunk, err);
}

/* With the wrong separator, every chunk would look absent. */
static zg_status try_other_separator(job *work, zg_error *err) {
    for (wanted *chunk = work->chunks; chunk < work->chunks + work->count; chunk++) {
        if (chunk->guessed && !chunk->done && chunk->source->array->separator != chunk->separator) {
            ZG_TRY(make_key(chunk, chunk->separator == '.' ? '/' : '.', err));
            chunk->extent.absent = false;
        }
    }
    return read_chunks(work, err);
}

static zg_status fill_task(void *context, size_t index, [[maybe_unused]] int worker,
                           zg_error *err) {
    const job *work = context;
    wanted *chunk = work->groups[index].chunks;
    ZG_TRY(zg_check_cancel(work->io->cancel, err));
    return deliver(work, chunk, &(zg_chunk){&chunk->source->array->fill, .absent = true}, err);
}

static zg_status read_wanted(job *work, zg_error *err) {
    for (wanted *chunk = work->chunks; chunk < work->chunks + work->count; chunk++) {
        char separator = chunk->source->array->separator;
        chunk->guessed = !separator;
        if (chunk->guessed)
            separator = work->zarr->likely_separator;
        ZG_TRY(make_key(chunk, separator, err));
    }
    ZG_TRY(read_indexes(work, err));
    ZG_TRY(read_chunks(work, err));
    ZG_TRY(try_other_separator(work, err));
    size_t absent = 0;
    for (wanted *chunk = work->chunks; chunk < work->chunks + work->count; chunk++)
        if (!chunk->done)
            work->groups[absent++].chunks = chunk;
    return zg_pool_run(work->io->pool, absent, fill_task, work, err);
}

static zg_status flush(job *work, zg_error *err) {
    zg_status status = read_wanted(work, err);
    while (work->count)
        free(work->chunks[--work->count].key);
    return status;
}

static zg_status read_batches(job *work, const zg_array_batch *batches, size_t count,
                              zg_error *err) {
    for (const zg_array_batch *source = batches; source < batches + count; source++) {
        assert(source->array->zarr == work->zarr);
        for (size_t i = 0; i < source->batch.count; i++) {
            if (work->count == MOST_AT_ONCE)
                ZG_TRY(flush(work, err));
            work->chunks[work->count++] =
                (wanted){.source = source, .position = i, .codecs = &source->array->codecs};
        }
    }
    return flush(work, err);
}

zg_status zg_arrays_read(const zg_array_batch *batches, size_t count, const zg_io *io,
                         zg_error *err) {
    size_t total = 0, workers = (size_t)zg_pool_size(io->pool);
    for (size_t i = 0; i < count; i++)
        total = ZG_MIN(total + batches[i].batch.count, MOST_AT_ONCE);
    if (!total)
        return ZG_OK;
    job work = {.zarr = batches->array->zarr,
                .io = io,
                .chunks = calloc(total, sizeof *work.chunks),
                .reads = calloc(total, sizeof *work.reads),
                .groups = calloc(total, sizeof *work.groups),
                .decoders = calloc(workers, sizeof *work.decoders)};
    zg_status status = work.chunks && work.reads && work.groups && work.decoders
                           ? read_batches(&work, batches, count, err)
                           : zg_out_of_memory(err);
    for (size_t i = 0; work.decoders && i < workers; i++)
        zg_decoder_clear(&work.decoders[i]);
    free(work.chunks);
    free(work.reads);
    free(work.groups);
    free(work.decoders);
    if (status != ZG_OK && status != ZG_ERR_CANCELLED)
        zg_error_prefix(err, "%s", zg_store_name(work.zarr->store));
    return status;
}

zg_status zg_array_read(zg_array *array, const zg_chunk_batch *batch, const zg_io *io,
                        zg_error *err) {
    return zg_arrays_read(&(zg_array_batch){array, *batch}, 1, io, err);
}
