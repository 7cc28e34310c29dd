/* How a chunk is encoded: the codecs of Zarr v2 and v3, parsed into one form. */
#ifndef ZG_ZARR_CODECS_H
#define ZG_ZARR_CODECS_H

#include "zarr/element.h"

enum {
    ZG_CODEC_RANK = ZG_MAX_RANK + 1, /* a shard's index has one more axis than its array */
    ZG_MAX_STEPS = 16,
    ZG_MAX_SHARD_DEPTH = 8,
    ZG_MAX_INDEX_BYTES = 256 << 20
};

typedef enum {
    ZG_STEP_SWAP,
    ZG_STEP_SHUFFLE,
    ZG_STEP_DELTA,
    ZG_STEP_CAST,
    ZG_STEP_CRC32C,
    ZG_STEP_BLOSC, /* this and the rest compress */
    ZG_STEP_ZSTD,
    ZG_STEP_GZIP,
    ZG_STEP_ZLIB,
    ZG_STEP_LZ4
} zg_step_kind;

/* One change of bytes to bytes. */
typedef struct {
    zg_step_kind kind;
    const char *name;
    size_t most_decoded; /* the most bytes that undoing it may give */
    size_t width;        /* of an element, for a swap or a shuffle */
    zg_dtype dtype;      /* decoded, for a delta or a cast */
    zg_dtype stored;     /* for a cast: decoded = stored / scale + offset */
    double scale, offset;
} zg_step;

/* Shapes and strides are in the array's own axis order, whatever was transposed. */
typedef struct {
    int rank;
    int64_t shape[ZG_CODEC_RANK], stride[ZG_CODEC_RANK];
    size_t element_size, decoded_size;
    size_t most_encoded;
    bool fixed_size;              /* every encoded chunk has `most_encoded` bytes */
    struct zg_sharding *sharding; /* or nullptr; in encoding order it comes before the steps */
    zg_step steps[ZG_MAX_STEPS];  /* in encoding order */
    int step_count;
} zg_codecs;

typedef struct zg_sharding {
    zg_codecs inner, index;
    bool index_at_start;
} zg_sharding;

/* Whether inner chunks can be read as byte ranges. If not, the shard is decoded as one chunk. */
static inline bool zg_codecs_are_ranged(const zg_codecs *codecs) {
    return codecs->sharding && !codecs->step_count;
}

/* `codecs` starts zeroed but for `rank` and `shape`. Clear it afterwards, even on failure. */
zg_status zg_codecs_parse_v2(json_object *zarray, zg_element_type type, zg_codecs *codecs,
                             zg_error *err);
zg_status zg_codecs_parse_v3(json_object *list, zg_dtype dtype, zg_codecs *codecs, zg_error *err);
void zg_codecs_clear(zg_codecs *codecs);

/* The codecs' names, for people. */
void zg_codecs_describe(json_object *metadata, int format, char *out, size_t capacity);

/* The name and configuration of a v3 extension point: an object, or a bare name. "" if none. */
const char *zg_extension_name(json_object *extension);

static inline json_object *zg_extension_setting(json_object *extension, const char *key) {
    return zg_json_get(zg_json_get(extension, "configuration"), key);
}

/* Reads `rank` whole numbers of at least `least`. `what` names the list in a message. */
zg_status zg_lengths_parse(json_object *list, const char *what, int rank, int64_t least,
                           int64_t *lengths, zg_error *err);

#endif
