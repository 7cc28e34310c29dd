/* The one image model: axes, levels, channels and labels over an abstract chunk source. */
#ifndef ZG_IMAGE_IMAGE_H
#define ZG_IMAGE_IMAGE_H

#include "base/affine.h"
#include "base/dtype.h"
#include "base/io.h"

enum { ZG_MAX_LEVELS = 48, ZG_NAME_SIZE = 128 };

typedef struct {
    char name[ZG_NAME_SIZE], unit[ZG_NAME_SIZE]; /* the unit is "" if there is none */
    double step, origin; /* of index 0 and 1 on level 0; for axes other than space */
} zg_axis;

/* Per axis, in the array's own order. Voxel u is centred on level-0 position scale * u + shift. */
typedef struct {
    zg_dtype dtype;
    int64_t shape[ZG_MAX_RANK], chunk[ZG_MAX_RANK];
    double scale[ZG_MAX_RANK], shift[ZG_MAX_RANK];
    double fill;
} zg_level;

/* What the store suggests for one index of the channel axis. */
typedef struct {
    char name[ZG_NAME_SIZE];
    bool active, inverted, has_color, has_window;
    uint8_t color[3];
    double window[2];
} zg_channel;

typedef struct {
    uint64_t id; /* signed ids are sign-extended */
    uint8_t rgba[4];
} zg_label_color;

/* Text fixed in the world, such as a well's name. */
typedef struct {
    char text[ZG_NAME_SIZE];
    zg_box box; /* what it names, in level-0 voxels */
} zg_caption;

typedef struct zg_image zg_image;

typedef struct {
    /* Safe from several threads at once. Counts chunks and bytes in io->counters. */
    zg_status (*read)(void *state, int level, const zg_chunk_batch *batch, const zg_io *io,
                      zg_error *err);
    /* Opens one of `label_names`. May be nullptr when there are none. */
    zg_status (*open_labels)(void *state, const char *name, const zg_io *io, zg_image **labels,
                             zg_error *err);
    void (*close)(void *state); /* may be nullptr */
} zg_chunk_source;

/* Never changed once it is in use. It owns every pointer in it, and they come from malloc. */
struct zg_image {
    uint64_t serial; /* unique in the process: caches key on it */
    char name[ZG_NAME_SIZE];
    int rank;
    zg_axis axes[ZG_MAX_RANK];
    int space_axis[3];           /* the axis that is x, y, z; -1 if there is none */
    int channel_axis, time_axis; /* likewise */
    zg_affine to_world;          /* from level-0 voxels; z maps to itself if there is no z axis */
    int64_t default_index[ZG_MAX_RANK]; /* the store's suggestion, or -1 */
    double *times; /* one for each time point if they are uneven, else nullptr */

    int level_count;
    zg_level levels[ZG_MAX_LEVELS];

    zg_channel *channels; /* may be fewer than the channel axis has, or none */
    size_t channel_count;

    bool is_labels;
    zg_label_color *label_colors; /* sorted by id, each id once */
    size_t label_color_count;
    char **label_names; /* the label images that belong to this one */
    size_t label_name_count;

    zg_caption *captions;
    size_t caption_count;

    bool remote; /* reads have high latency, so chunks are worth keeping */
    const zg_chunk_source *source;
    void *state;
};

/* No axes or levels yet, an identity transform and a fresh serial. nullptr if out of memory. */
zg_image *zg_image_new(void);
void zg_image_close(zg_image **image);

/* The way to read chunks: through io->chunks, then the source. */
zg_status zg_image_read(const zg_image *image, int level, const zg_chunk_batch *batch,
                        const zg_io *io, zg_error *err);

/* The level mapping, defined here alone. */
static inline double zg_level_to_base(const zg_level *level, int axis, double u) {
    return level->scale[axis] * u + level->shift[axis];
}

static inline double zg_level_from_base(const zg_level *level, int axis, double p) {
    return (p - level->shift[axis]) / level->scale[axis];
}

/* The stored index nearest to level-0 position p. */
static inline int64_t zg_level_nearest(const zg_level *level, int axis, double p) {
    double u = floor(zg_level_from_base(level, axis, p) + 0.5);
    return (int64_t)fmin(fmax(u, 0), (double)(level->shape[axis] - 1));
}

static inline bool zg_image_is_space(const zg_image *image, int axis) {
    return axis == image->space_axis[ZG_X] || axis == image->space_axis[ZG_Y] ||
           axis == image->space_axis[ZG_Z];
}

/* Level 0's length along `axis`; 1 for -1. */
static inline int64_t zg_image_size(const zg_image *image, int axis) {
    return axis < 0 ? 1 : image->levels[0].shape[axis];
}

/* Level 0's outer voxel faces, in level-0 voxels. */
static inline zg_box zg_image_box(const zg_image *image) {
    zg_box box = {{-0.5, -0.5, -0.5}, {0, 0, 0}};
    for (int axis = 0; axis < 3; axis++)
        box.high[axis] = (double)zg_image_size(image, image->space_axis[axis]) - 0.5;
    return box;
}

#endif
