/* Images that the caller supplies, chunk by chunk. */
#ifndef ZIGGURAT_SOURCE_H
#define ZIGGURAT_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "engine.h"

enum { ZG_MAX_RANK = 8 };

typedef enum {
    ZG_UINT8,
    ZG_INT8,
    ZG_UINT16,
    ZG_INT16,
    ZG_UINT32,
    ZG_INT32,
    ZG_UINT64,
    ZG_INT64,
    ZG_FLOAT16,
    ZG_FLOAT32,
    ZG_FLOAT64
} zg_dtype;

/* Zero is the default for every member. */
typedef struct {
    /* "x", "y", "z", "c", "t" or any other. Axes with no name count back from the last as x, y, z,
     * c and t. */
    const char *name;
    const char *unit; /* such as "micrometer" or "s" */
    double step;      /* the size of a level-0 voxel along it; 0 for 1 */
    double origin;    /* the centre of the first one */
} zg_source_axis;

/* One level of a pyramid. Each list has an entry for each axis. */
typedef struct {
    int64_t shape[ZG_MAX_RANK];
    int64_t chunk[ZG_MAX_RANK]; /* the boxes that are read at once; all 0 lets the library choose */
    /* Voxel u is centred on level-0 position scale * u + shift. Where `scale` is 0, the shapes give
     * it, and the level is taken to be block averaged. */
    double scale[ZG_MAX_RANK], shift[ZG_MAX_RANK];
    /* A level that lies in memory needs no `read`. It must be aligned for its type, and stay as it
     * is until `close`. Strides count elements and may be negative; all 0 is C order. */
    const void *data;
    int64_t stride[ZG_MAX_RANK];
} zg_source_level;

typedef struct {
    const char *name; /* may be NULL */
    uint32_t color;   /* 0xRRGGBB; 0 for automatic */
    double window[2]; /* equal for automatic */
} zg_source_channel;

/* Fills `out` with the voxels of one chunk, from `start` and `size` long on each axis, in C order
 * and native byte order. It is called from several threads at once, and must not draw. On failure
 * it puts the cause in err->message. */
typedef zg_status zg_source_read(void *user, int level, const int64_t *start, const int64_t *size,
                                 void *out, zg_error *err);

typedef struct {
    int rank;
    zg_source_axis axes[ZG_MAX_RANK];
    zg_dtype dtype;
    bool is_labels;
    const zg_source_level *levels; /* finest first */
    int level_count;
    const zg_source_channel *channels; /* may be fewer than there are, or none */
    size_t channel_count;
    zg_source_read *read;
    void (*close)(void *user); /* may be NULL; called when the engine closes, or if adding fails */
    void *user;
} zg_source;

/* Makes `name` a SOURCE of this engine, and a value for "image" and "labels". The description is
 * copied, and nothing is read until a picture needs it. */
ZG_API zg_status zg_engine_add_source(zg_engine *engine, const char *name, const zg_source *source,
                                      zg_error *err);

#endif
