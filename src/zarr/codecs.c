#include "zarr/codecs.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "zarr/array.h"

/* A chunk on its way through the codecs, in encoding order. */
typedef struct {
    zg_codecs *codecs;
    zg_dtype dtype;
    int order[ZG_CODEC_RANK]; /* stored axis i is the array's axis order[i] */
    int depth;                /* of shards around it */
    bool is_bytes;            /* past the array-to-bytes codec */
} encoding;

static zg_status parse_list(json_object *list, encoding state, zg_error *err);

const char *zg_extension_name(json_object *extension) {
    const char *name = zg_json_text(extension);
    if (!name && !(name = zg_json_text(zg_json_get(extension, "name"))))
        name = zg_json_text(zg_json_get(extension, "id"));
    return name ? name : "";
}

static const char *codec_name(json_object *codec) {
    const char *name = zg_extension_name(codec);
    return strncmp(name, "numcodecs.", 10) ? name : name + 10;
}

/* Version 2 has the settings beside the name. */
static json_object *setting(json_object *codec, const char *key) {
    json_object *value = zg_extension_setting(codec, key);
    return value ? value : zg_json_get(codec, key);
}

zg_status zg_lengths_parse(json_object *list, const char *what, int rank, int64_t least,
                           int64_t *lengths, zg_error *err) {
    if (!json_object_is_type(list, json_type_array) || zg_json_count(list) != (size_t)rank)
        return zg_fail(err, ZG_ERR_FORMAT, "%s must be a list with one number for each of %d axes",
                       what, rank);
    for (int i = 0; i < rank; i++) {
        if (!zg_json_integer(zg_json_at(list, (size_t)i), &lengths[i]) || lengths[i] < least)
            return zg_fail(err, ZG_ERR_FORMAT, "%s must hold whole numbers of at least %" PRId64,
                           what, least);
        if (lengths[i] > ZG_MAX_ARRAY_LENGTH)
            return zg_fail(err, ZG_ERR_LIMIT, "%s holds %" PRId64 ", past the limit of 2^48", what,
                           lengths[i]);
    }
    return ZG_OK;
}

/* Sizes saturate: a shard may be larger than memory, as long as nothing decodes it whole. */
static size_t times(size_t a, size_t b) {
    return zg_checked_mul(a, b, &a) ? a : SIZE_MAX;
}

static size_t plus(size_t a, size_t b) {
    return zg_checked_add(a, b, &a) ? a : SIZE_MAX;
}

static encoding start(zg_codecs *codecs, zg_dtype dtype, int depth) {
    encoding state = {.codecs = codecs, .dtype = dtype, .depth = depth};
    codecs->decoded_size = codecs->element_size = zg_dtype_size(dtype);
    for (int i = 0; i < codecs->rank; i++) {
        codecs->decoded_size = times(codecs->decoded_size, (size_t)codecs->shape[i]);
        state.order[i] = i;
    }
    codecs->most_encoded = codecs->decoded_size;
    codecs->fixed_size = true;
    return state;
}

static zg_status finish(const encoding *state, zg_error *err) {
    zg_codecs *codecs = state->codecs;
    bool decodable = codecs->decoded_size <= ZG_MAX_CHUNK_BYTES;
    if (!decodable && zg_codecs_are_ranged(codecs))
        return ZG_OK;
    if (!decodable)
        return zg_fail(err, ZG_ERR_LIMIT, "a chunk is larger than the limit of %zu MiB",
                       ZG_MAX_CHUNK_BYTES >> 20);
    if (!zg_codecs_are_ranged(codecs) && codecs->most_encoded > 4 * ZG_MAX_CHUNK_BYTES)
        return zg_fail(err, ZG_ERR_LIMIT, "the codecs widen a chunk past the limit of 8 GiB");
    int64_t stride = 1;
    for (int i = codecs->rank - 1; i >= 0; i--) {
        codecs->stride[state->order[i]] = stride;
        stride *= codecs->shape[state->order[i]];
    }
    return ZG_OK;
}

static zg_status add_step(encoding *state, zg_step step, zg_error *err) {
    zg_codecs *codecs = state->codecs;
    if (codecs->step_count == ZG_MAX_STEPS)
        return zg_fail(err, ZG_ERR_LIMIT, "more codecs than the limit of %d", ZG_MAX_STEPS);
    size_t size = step.most_decoded = codecs->most_encoded;
    if (step.kind == ZG_STEP_CAST) {
        size = times(size / zg_dtype_size(step.dtype), zg_dtype_size(step.stored));
    } else if (step.kind == ZG_STEP_CRC32C) {
        size = plus(size, sizeof(uint32_t));
    } else if (step.kind >= ZG_STEP_BLOSC) {
        size = plus(plus(size, size / 4), 4096); /* noise grows a little */
        codecs->fixed_size = false;
    }
    codecs->most_encoded = size;
    codecs->steps[codecs->step_count++] = step;
    return ZG_OK;
}

static zg_status add_swap(encoding *state, zg_element_type type, zg_error *err) {
    zg_step step = {.kind = ZG_STEP_SWAP, .name = "bytes", .width = zg_dtype_size(type.dtype)};
    return type.swapped && step.width > 1 ? add_step(state, step, err) : ZG_OK;
}

static zg_status type_setting(json_object *codec, const char *key, zg_element_type *type,
                              zg_error *err) {
    return setting(codec, key) ? zg_element_type_parse(setting(codec, key), type, err) : ZG_OK;
}

static bool is_number_filter(const char *name) {
    return !strcmp(name, "delta") || !strcmp(name, "fixedscaleoffset") ||
           !strcmp(name, "quantize") || !strcmp(name, "astype");
}

/* In version 2 these work on bytes, in the byte orders that they name. */
static zg_status add_number_filter(encoding *state, json_object *codec, zg_error *err) {
    const char *name = codec_name(codec);
    bool is_cast = !strcmp(name, "astype");
    zg_element_type plain = {state->dtype, false};
    ZG_TRY(type_setting(codec, is_cast ? "decode_dtype" : "dtype", &plain, err));
    zg_element_type stored = plain;
    ZG_TRY(type_setting(codec, is_cast ? "encode_dtype" : "astype", &stored, err));
    zg_step step = {ZG_STEP_DELTA, name, .dtype = plain.dtype, .stored = stored.dtype, .scale = 1};
    if (!strcmp(name, "fixedscaleoffset") &&
        !(zg_json_number(setting(codec, "scale"), &step.scale) &&
          zg_json_number(setting(codec, "offset"), &step.offset) && isnormal(step.scale)))
        return zg_fail(err, ZG_ERR_FORMAT, "fixedscaleoffset needs an offset and a scale");
    ZG_TRY(add_swap(state, plain, err));
    if (!strcmp(name, "delta"))
        ZG_TRY(add_step(state, step, err));
    step.kind = ZG_STEP_CAST;
    if (step.dtype != step.stored || step.scale != 1 || step.offset != 0)
        ZG_TRY(add_step(state, step, err));
    state->dtype = stored.dtype;
    return add_swap(state, stored, err);
}

static zg_status add_codec(encoding *state, json_object *codec, zg_error *err) {
    static const char *const names[] = {[ZG_STEP_SHUFFLE] = "shuffle", [ZG_STEP_CRC32C] = "crc32c",
                                        [ZG_STEP_BLOSC] = "blosc",     [ZG_STEP_ZSTD] = "zstd",
                                        [ZG_STEP_GZIP] = "gzip",       [ZG_STEP_ZLIB] = "zlib",
                                        [ZG_STEP_LZ4] = "lz4"};
    const char *name = codec_name(codec);
    if (!*name)
        return zg_fail(err, ZG_ERR_FORMAT, "a codec has no name");
    if (!strcmp(name, "bitround") || !strcmp(name, "raw"))
        return ZG_OK; /* nothing to undo */
    if (is_number_filter(name))
        return add_number_filter(state, codec, err);
    int64_t width = 4;
    zg_json_integer(setting(codec, "elementsize"), &width);
    for (size_t kind = 0; kind < ZG_COUNT(names); kind++) {
        if (!names[kind] || strcmp(name, names[kind]) != 0)
            continue;
        if (zg_json_is(setting(codec, "location"), "start"))
            return zg_fail(err, ZG_ERR_UNSUPPORTED, "%s at a chunk's start is not supported", name);
        zg_step step = {(zg_step_kind)kind, name, .width = (size_t)ZG_MAX(width, 1)};
        return add_step(state, step, err);
    }
    return zg_fail(err, ZG_ERR_UNSUPPORTED, "the codec \"%s\" is not supported",
                   zg_extension_name(codec));
}

static zg_status transpose(encoding *state, json_object *order, zg_error *err) {
    int rank = state->codecs->rank, before[ZG_CODEC_RANK];
    int64_t axes[ZG_CODEC_RANK];
    bool reversed = zg_json_is(order, "F");
    for (int i = 0; i < rank; i++)
        axes[i] = reversed ? rank - 1 - i : i;
    if (!reversed && !zg_json_is(order, "C"))
        ZG_TRY(zg_lengths_parse(order, "order, if not \"C\" or \"F\",", rank, 0, axes, err));
    memcpy(before, state->order, sizeof before);
    for (int i = 0; i < rank; i++) {
        if (axes[i] >= rank || before[axes[i]] < 0)
            return zg_fail(err, ZG_ERR_FORMAT, "the order of a transpose must name each axis once");
        state->order[i] = before[axes[i]];
        before[axes[i]] = -1;
    }
    return ZG_OK;
}

zg_status zg_codecs_parse_v2(json_object *zarray, zg_element_type type, zg_codecs *codecs,
                             zg_error *err) {
    encoding state = start(codecs, type.dtype, 0);
    json_object *filters = zg_json_get(zarray, "filters");
    if (zg_json_get(zarray, "order"))
        ZG_TRY(transpose(&state, zg_json_get(zarray, "order"), err));
    ZG_TRY(add_swap(&state, type, err));
    if (filters && !json_object_is_type(filters, json_type_array))
        return zg_fail(err, ZG_ERR_FORMAT, "filters must be a list or null");
    for (size_t i = 0; i < zg_json_count(filters); i++)
        ZG_TRY(add_codec(&state, zg_json_at(filters, i), err));
    if (zg_json_get(zarray, "compressor"))
        ZG_TRY(add_codec(&state, zg_json_get(zarray, "compressor"), err));
    return finish(&state, err);
}

static zg_status add_bytes(encoding *state, json_object *codec, zg_error *err) {
    json_object *endian = setting(codec, "endian");
    bool big = zg_json_is(endian, "big");
    if (endian && !big && !zg_json_is(endian, "little"))
        return zg_fail(err, ZG_ERR_FORMAT, "endian must be \"little\" or \"big\"");
    return add_swap(state, (zg_element_type){state->dtype, big != ZG_NATIVE_IS_BIG}, err);
}

static zg_status parse_index(const encoding *state, json_object *codec, zg_error *err) {
    zg_sharding *sharding = state->codecs->sharding;
    int rank = state->codecs->rank;
    sharding->index.rank = rank + 1;
    sharding->index.shape[rank] = 2;
    encoding index = start(&sharding->index, ZG_UINT64, ZG_MAX_SHARD_DEPTH);
    for (int i = 0; i < rank; i++)
        index.order[i] = state->order[i];
    if (sharding->index.decoded_size > ZG_MAX_INDEX_BYTES)
        return zg_fail(err, ZG_ERR_LIMIT, "a shard's index is larger than the limit of %d MiB",
                       ZG_MAX_INDEX_BYTES >> 20);
    ZG_TRY(parse_list(setting(codec, "index_codecs"), index, err));
    if (!sharding->index.fixed_size)
        return zg_fail(err, ZG_ERR_FORMAT, "index_codecs must not compress");
    json_object *location = setting(codec, "index_location");
    sharding->index_at_start = zg_json_is(location, "start");
    if (location && !sharding->index_at_start && !zg_json_is(location, "end"))
        return zg_fail(err, ZG_ERR_FORMAT, "index_location must be \"start\" or \"end\"");
    return ZG_OK;
}

static zg_status add_sharding(encoding *state, json_object *codec, zg_error *err) {
    zg_codecs *codecs = state->codecs;
    if (state->depth == ZG_MAX_SHARD_DEPTH)
        return zg_fail(err, ZG_ERR_LIMIT, "shards nest deeper than the limit of %d, or in an index",
                       ZG_MAX_SHARD_DEPTH);
    int64_t lengths[ZG_CODEC_RANK];
    ZG_TRY(zg_lengths_parse(setting(codec, "chunk_shape"), "a shard's chunk_shape", codecs->rank, 1,
                            lengths, err));
    zg_sharding *sharding = codecs->sharding = calloc(1, sizeof *sharding);
    if (!sharding)
        return zg_out_of_memory(err);
    sharding->inner.rank = codecs->rank;
    for (int i = 0; i < codecs->rank; i++) {
        int axis = state->order[i];
        if (codecs->shape[axis] % lengths[i])
            return zg_fail(err, ZG_ERR_FORMAT,
                           "chunks of %" PRId64 " do not divide shards of %" PRId64 " on axis %d",
                           lengths[i], codecs->shape[axis], axis);
        sharding->inner.shape[axis] = lengths[i];
        sharding->index.shape[axis] = codecs->shape[axis] / lengths[i];
    }
    ZG_TRY(parse_index(state, codec, err));
    encoding inner = start(&sharding->inner, state->dtype, state->depth + 1);
    memcpy(inner.order, state->order, sizeof inner.order);
    ZG_TRY(parse_list(setting(codec, "codecs"), inner, err));
    size_t chunks = sharding->index.decoded_size / (2 * sizeof(uint64_t));
    codecs->most_encoded =
        plus(times(chunks, sharding->inner.most_encoded), sharding->index.most_encoded);
    codecs->fixed_size = false;
    return ZG_OK;
}

static zg_status add_v3_codec(encoding *state, json_object *codec, zg_error *err) {
    const char *name = codec_name(codec);
    bool transposes = !strcmp(name, "transpose"), shards = !strcmp(name, "sharding_indexed");
    bool serialises = shards || !strcmp(name, "bytes") || !strcmp(name, "endian");
    bool takes_array = transposes || serialises || is_number_filter(name);
    if (takes_array && state->is_bytes)
        return zg_fail(err, ZG_ERR_FORMAT, "the codec \"%s\" comes after the array became bytes",
                       name);
    if ((transposes || shards) && state->codecs->step_count)
        return zg_fail(err, ZG_ERR_UNSUPPORTED, "\"%s\" after \"%s\" is not supported", name,
                       state->codecs->steps[0].name);
    if (transposes)
        return transpose(state, setting(codec, "order"), err);
    /* Early writers left `bytes` out, and meant little-endian. */
    state->is_bytes |= serialises || (!takes_array && strcmp(name, "bitround") != 0);
    return (shards ? add_sharding : serialises ? add_bytes : add_codec)(state, codec, err);
}

static zg_status parse_list(json_object *list, encoding state, zg_error *err) {
    if (!json_object_is_type(list, json_type_array))
        return zg_fail(err, ZG_ERR_FORMAT, "a list of codecs is missing");
    for (size_t i = 0; i < zg_json_count(list); i++)
        ZG_TRY(add_v3_codec(&state, zg_json_at(list, i), err));
    return finish(&state, err);
}

zg_status zg_codecs_parse_v3(json_object *list, zg_dtype dtype, zg_codecs *codecs, zg_error *err) {
    return parse_list(list, start(codecs, dtype, 0), err);
}

void zg_codecs_clear(zg_codecs *codecs) {
    if (codecs->sharding)
        zg_codecs_clear(&codecs->sharding->inner);
    free(codecs->sharding);
    codecs->sharding = nullptr;
}

typedef struct {
    char *text;
    size_t capacity;
} description;

static void append(const description *out, const char *before, const char *text) {
    size_t used = strlen(out->text);
    snprintf(out->text + used, out->capacity - used, "%s%s", before, text);
}

static void describe_codec(const description *out, json_object *codec) {
    const char *name = codec_name(codec), *inner = zg_json_text(setting(codec, "cname"));
    size_t used = strlen(out->text);
    const char *comma = used && out->text[used - 1] != '(' ? ", " : "";
    if (!strcmp(name, "sharding_indexed")) {
        append(out, comma, "shards of (");
        used = strlen(out->text);
        for (size_t i = 0; i < zg_json_count(setting(codec, "codecs")); i++)
            describe_codec(out, zg_json_at(setting(codec, "codecs"), i));
        append(out, used == strlen(out->text) ? "uncompressed" : "", ")");
    } else if (*name && strcmp(name, "bytes") != 0) {
        append(out, comma, name);
        if (inner)
            append(out, "-", inner);
    }
}

void zg_codecs_describe(json_object *metadata, int format, char *out, size_t capacity) {
    description text = {out, capacity};
    json_object *list = zg_json_get(metadata, format == 2 ? "filters" : "codecs");
    *out = 0;
    for (size_t i = 0; i < zg_json_count(list); i++)
        describe_codec(&text, zg_json_at(list, i));
    describe_codec(&text, zg_json_get(metadata, "compressor"));
    if (!*out)
        append(&text, "", "uncompressed");
}
