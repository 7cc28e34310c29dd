#include "image/sample.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "image/chunk_cache.h"
#include "image/convert.h"
#include "image/region.h"
#include "image/window.h"

/* For each channel. */
enum {
    SAMPLE_VOXELS = 1 << 21, /* decoded in the first round */
    SAMPLE_VALUES = 1 << 16, /* kept from them */
    FEWEST_CHUNKS = 3,
    MOST_CHUNKS = 32,
    /* While nothing but fill turns up, more chunks are tried, up to these limits. */
    MOST_PROBES = 4096,
    MOST_REMOTE_PROBES = 256,
    MOST_SEARCHED_VOXELS = 1 << 27
};

enum { RUN = 64 }; /* neighbours along x that are looked at together */

/* What one chunk holds of one channel. */
typedef struct {
    zg_sampled_values kept;
    double found; /* how many voxels those stand for */
    bool absent;
} harvest;

typedef struct {
    int64_t index; /* on the level's channel axis */
    bool done, saw_fill;
    double searched_voxels;
} channel_search;

typedef struct {
    const zg_image *image;
    int level;
    zg_chunk_index *places; /* chunks in the order they are tried, with channel 0 */
    size_t place_count;
    channel_search *channels;
    size_t channel_count;

    size_t first, count; /* the places of this round */
    zg_chunk_index *chunks;
    harvest *harvests; /* by channel, then place */
} sampling;

/* The finest level of which one time point fits the sample, since averaging lowers peaks. */
static int level_to_sample(const zg_image *image) {
    for (int level = 0; level < image->level_count - 1; level++) {
        double voxels = 1;
        for (int i = 0; i < 3; i++)
            if (image->space_axis[i] >= 0)
                voxels *= (double)image->levels[level].shape[image->space_axis[i]];
        if (voxels <= SAMPLE_VOXELS / 2.0)
            return level;
    }
    return image->level_count - 1;
}

static double chunk_voxels(const sampling *job) {
    zg_region first = zg_region_of_chunk(job->image, job->level, &(zg_chunk_index){{0}});
    double voxels = 1;
    for (int axis = 0; axis < job->image->rank; axis++)
        voxels *= axis == job->image->channel_axis ? 1 : (double)first.size[axis];
    return voxels;
}

/* Point `n` of a sequence that starts in the middle and fills the grid evenly. */
static zg_chunk_index spread(size_t n, const int64_t *grid, int rank) {
    static const double steps[ZG_MAX_RANK] = {0.6180339887, 0.4142135624, 0.7320508076,
                                              0.1415926536, 0.6457513111, 0.3166247904,
                                              0.8729833462, 0.2449979984};
    zg_chunk_index index = {{0}};
    for (int axis = 0, used = 0; axis < rank; axis++)
        if (grid[axis] > 1)
            index.at[axis] =
                (int64_t)(fmod(0.5 + (double)n * steps[used++], 1) * (double)grid[axis]);
    return index;
}

static void add_place(sampling *job, const zg_chunk_index *index) {
    for (size_t i = 0; i < job->place_count; i++)
        if (memcmp(&job->places[i], index, sizeof *index) == 0)
            return;
    job->places[job->place_count++] = *index;
}

/* Lists the first `wanted` places, or all that there are. A shorter list starts a longer one. */
static void list_places(sampling *job, size_t wanted) {
    const zg_level *array = &job->image->levels[job->level];
    int rank = job->image->rank;
    int64_t grid[ZG_MAX_RANK] = {};
    double total = 1;
    for (int axis = 0; axis < rank; axis++) {
        bool channels = axis == job->image->channel_axis;
        grid[axis] = channels ? 1 : zg_ceil_div(array->shape[axis], array->chunk[axis]);
        total *= (double)grid[axis];
    }
    job->place_count = 0;
    for (size_t n = 0; (double)n < total && job->place_count < wanted; n++) {
        zg_chunk_index index = spread(n, grid, rank);
        add_place(job, &index);
    }
    zg_chunk_index index = {{0}};
    for (bool more = true; more && job->place_count < wanted;) {
        add_place(job, &index);
        more = zg_index_next(index.at, grid, rank, -1);
    }
}

/* Collects every `gap`th voxel that counts, and doubles the gap whenever it runs out of room. */
typedef struct {
    zg_sampled_values *kept;
    size_t capacity, gap, seen;
} collector;

static void collect(collector *into, const float *run, int64_t length) {
    zg_sampled_values *kept = into->kept;
    float fill = (float)kept->fill;
    for (int64_t i = 0; i < length; i++) {
        kept->saw_fill |= run[i] == fill;
        if (run[i] == fill || !isfinite(run[i]) || (into->seen++ & (into->gap - 1)) != 0)
            continue;
        float neighbour = run[i + 1 < length ? i + 1 : ZG_MAX(i - 1, 0)];
        kept->values[kept->count] = run[i];
        kept->paired[kept->count++] = isnan(neighbour) ? -INFINITY : fminf(run[i], neighbour);
        if (kept->count < into->capacity)
            continue;
        kept->count /= 2;
        into->gap *= 2;
        for (size_t k = 0; k < kept->count; k++) {
            kept->values[k] = kept->values[2 * k];
            kept->paired[k] = kept->paired[2 * k];
        }
    }
}

/* Looks at one run in `skip`, scattered over `size` voxels from `data`. */
static void scan(const sampling *job, const char *data, const int64_t *strides, const int64_t *size,
                 uint64_t skip, collector *into) {
    int rank = job->image->rank, along = zg_image_row_axis(job->image);
    zg_dtype type = job->image->levels[job->level].dtype;
    int64_t at[ZG_MAX_RANK] = {};
    uint64_t runs = 0;
    do {
        for (int64_t start = 0; start < size[along]; start += RUN) {
            if ((zg_mix64(runs++) & (skip - 1)) != 0)
                continue;
            float run[RUN];
            int64_t length = ZG_MIN(RUN, size[along] - start);
            int64_t offset = zg_index_offset(at, strides, rank) + start * strides[along];
            zg_row_to_floats(type, data + offset * (int64_t)zg_dtype_size(type), strides[along],
                             length, run);
            collect(into, run, length);
        }
    } while (zg_index_next(at, size, rank, along));
}

static zg_status reap(const sampling *job, const char *data, const int64_t *strides,
                      const zg_region *part, harvest *out, zg_error *err) {
    size_t voxels = (size_t)zg_region_strides(part, job->image->rank, nullptr);
    size_t capacity = 2 * ZG_MIN(SAMPLE_VALUES / ZG_MIN(job->count, MOST_CHUNKS), voxels);
    float *room = malloc(2 * capacity * sizeof *room);
    if (!room)
        return zg_out_of_memory(err);
    uint64_t skip = 1;
    while (voxels / skip > 2 * capacity)
        skip *= 2;
    for (;; skip = 1) { /* a glance is enough unless the chunk is nearly all fill */
        out->kept = (zg_sampled_values){room, room + capacity, 0, out->kept.fill, false};
        collector into = {&out->kept, capacity, 1, 0};
        scan(job, data, strides, part->size, skip, &into);
        out->found = (double)into.seen * (double)skip;
        if (skip == 1 || into.seen >= capacity / 16)
            return ZG_OK;
    }
}

static zg_status take_chunk(void *context, size_t position, const zg_chunk *chunk, zg_error *err) {
    const sampling *job = context;
    const zg_level *array = &job->image->levels[job->level];
    int axis = job->image->channel_axis;
    zg_region held = zg_region_of_chunk(job->image, job->level, &job->chunks[position]);
    zg_region part = held;
    for (size_t c = 0; c < job->channel_count; c++) {
        int64_t within = axis < 0 ? 0 : job->channels[c].index - held.start[axis];
        if (job->channels[c].done || (axis >= 0 && (within < 0 || within >= held.size[axis])))
            continue;
        harvest *out = &job->harvests[c * job->count + position % job->count];
        out->kept.fill = array->fill;
        out->absent = out->kept.saw_fill = chunk->absent;
        if (chunk->absent)
            continue;
        const char *data = chunk->data;
        if (axis >= 0) {
            data += within * chunk->stride[axis] * (int64_t)zg_dtype_size(array->dtype);
            part.size[axis] = 1;
        }
        ZG_TRY(reap(job, data, chunk->stride, &part, out, err));
    }
    return ZG_OK;
}

/* The round's places, once for each chunk along the channel axis that is still wanted. */
static size_t list_chunks(const sampling *job) {
    int axis = job->image->channel_axis;
    size_t count = 0;
    for (size_t c = 0; c < job->channel_count; c++) {
        int64_t at =
            axis < 0 ? 0 : job->channels[c].index / job->image->levels[job->level].chunk[axis];
        bool listed = job->channels[c].done;
        for (size_t i = 0; i < count; i += job->count)
            listed |= axis < 0 || job->chunks[i].at[axis] == at;
        for (size_t i = 0; i < job->count && !listed; i++, count++) {
            job->chunks[count] = job->places[job->first + i];
            if (axis >= 0)
                job->chunks[count].at[axis] = at;
        }
    }
    return count;
}

/* Draws from each chunk in proportion to what it holds, and summarises that. */
static zg_status conclude(const sampling *job, size_t channel, zg_sample *sample, zg_error *err) {
    channel_search *search = &job->channels[channel];
    const harvest *harvests = &job->harvests[channel * job->count];
    double found = 0, weight = 1;
    for (size_t i = 0; i < job->count; i++) {
        found += harvests[i].found;
        if (harvests[i].kept.count > 0)
            weight = fmax(weight, harvests[i].found / (double)harvests[i].kept.count);
        search->saw_fill |= harvests[i].kept.saw_fill;
        search->searched_voxels += harvests[i].absent ? 0 : chunk_voxels(job);
    }
    size_t capacity = (size_t)(found / weight) + job->count + 1;
    float *room = malloc(2 * capacity * sizeof *room);
    if (!room)
        return zg_out_of_memory(err);
    zg_sampled_values all = {room, room + capacity, 0, job->image->levels[job->level].fill,
                             search->saw_fill};
    for (size_t i = 0; i < job->count; i++) {
        const zg_sampled_values *kept = &harvests[i].kept;
        size_t share = ZG_MIN((size_t)ceil(harvests[i].found / weight), kept->count);
        for (size_t k = 0; k < share; k++, all.count++) {
            all.values[all.count] = kept->values[k * kept->count / share];
            all.paired[all.count] = kept->paired[k * kept->count / share];
        }
    }
    zg_sample_summarise(&all, sample);
    search->done = all.count > 0 || search->searched_voxels >= MOST_SEARCHED_VOXELS;
    free(room);
    return ZG_OK;
}

static zg_status run_round(sampling *job, zg_sample *samples, const zg_io *io, zg_error *err) {
    size_t most = job->count * job->channel_count;
    job->chunks = calloc(most, sizeof *job->chunks + sizeof *job->harvests + sizeof(bool));
    if (!job->chunks)
        return zg_out_of_memory(err);
    job->harvests = (harvest *)(job->chunks + most);
    bool *keep = (bool *)(job->harvests + most);
    memset(keep, job->first == 0, most);
    zg_chunk_batch batch = {job->chunks, list_chunks(job), take_chunk, job};
    zg_status status = zg_image_read_keeping(job->image, job->level, &batch, keep, io, err);
    for (size_t c = 0; c < job->channel_count && status == ZG_OK; c++)
        if (!job->channels[c].done)
            status = conclude(job, c, &samples[c], err);
    for (size_t i = 0; i < most; i++)
        free(job->harvests[i].kept.values);
    free(job->chunks);
    return status;
}

static bool all_done(const sampling *job) {
    for (size_t c = 0; c < job->channel_count; c++)
        if (!job->channels[c].done)
            return false;
    return true;
}

static zg_status search(sampling *job, zg_sample *samples, const zg_io *io, zg_error *err) {
    size_t limit = job->image->remote ? MOST_REMOTE_PROBES : MOST_PROBES;
    size_t wanted = (size_t)ZG_CLAMP(SAMPLE_VOXELS / chunk_voxels(job), FEWEST_CHUNKS, MOST_CHUNKS);
    for (; !all_done(job); wanted = ZG_MIN(2 * wanted, limit)) {
        job->first = job->place_count;
        list_places(job, wanted);
        job->count = job->place_count - job->first;
        if (job->count == 0)
            break;
        ZG_TRY(run_round(job, samples, io, err));
    }
    return ZG_OK;
}

zg_status zg_image_sample(const zg_image *image, const int64_t *channels, size_t count,
                          zg_sample *samples, const zg_io *io, zg_error *err) {
    sampling job = {.image = image, .level = level_to_sample(image), .channel_count = count};
    job.places = malloc(MOST_PROBES * sizeof *job.places + count * sizeof *job.channels);
    if (!job.places)
        return zg_out_of_memory(err);
    job.channels = (channel_search *)(job.places + MOST_PROBES);
    for (size_t c = 0; c < count; c++) {
        job.channels[c] = (channel_search){};
        if (image->channel_axis >= 0)
            job.channels[c].index = zg_level_nearest(&image->levels[job.level], image->channel_axis,
                                                     (double)channels[c]);
    }
    zg_status status = search(&job, samples, io, err);
    free(job.places);
    return status;
}
