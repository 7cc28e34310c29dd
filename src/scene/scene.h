/* The scene as plain data. NaN, or -1 for an index, stands for "automatic" until the scene is
 * resolved; nothing that the renderer reads is automatic after that, unless its comment says so. */
#ifndef ZG_SCENE_SCENE_H
#define ZG_SCENE_SCENE_H

#include <ziggurat/scene.h>

#include "align/placement.h"
#include "base/decimal.h"
#include "image/image.h"
#include "marks/style.h"
#include "scene/camera.h"

enum {
    ZG_MAX_LAYERS = 16,
    ZG_MAX_SHOWN = 64, /* channels shown at once, over all layers */
    ZG_MAX_OPACITY_POINTS = 16,
    ZG_MAX_CLIP_PLANES = 6,
    ZG_COLOR_STEPS = 256,
    ZG_MAX_SIDE = 65500 /* pixels; JPEG ends here too */
};

typedef enum {
    ZG_MODE_SLICE,
    ZG_MODE_MIP,
    ZG_MODE_ATTENUATED_MIP,
    ZG_MODE_MINIP,
    ZG_MODE_MEAN,
    ZG_MODE_ISO,
    ZG_MODE_COMPOSITE
} zg_mode;

/* Whether each channel comes out as one data value for each pixel. */
static inline bool zg_mode_has_values(zg_mode mode) {
    return mode == ZG_MODE_SLICE || mode == ZG_MODE_MIP || mode == ZG_MODE_MINIP ||
           mode == ZG_MODE_MEAN;
}

typedef enum { ZG_LAYER_IMAGE, ZG_LAYER_LABELS, ZG_LAYER_MARKS } zg_layer_kind;

typedef struct {
    int count;
    double value[ZG_MAX_OPACITY_POINTS];   /* ascending; the curve is level beyond its ends */
    double opacity[ZG_MAX_OPACITY_POINTS]; /* per smallest level-0 voxel edge of path */
} zg_opacity_curve;

typedef struct {
    int64_t index; /* on the channel axis */
    bool visible;
    double window[2]; /* data values of black and full colour; the first may be the greater */
    double gamma;     /* the windowed value is raised to it */
    char color[ZG_NAME_SIZE]; /* a colour or colour map, as zg_color_table reads it */
    zg_opacity_curve opacity;
    double threshold;
} zg_channel_style;

typedef enum { ZG_SURFACE_FLAT, ZG_SURFACE_LIT, ZG_SURFACE_SMOOTH } zg_surface;

typedef struct {
    uint64_t *ids; /* ascending, sign-extended, each once */
    size_t count;
} zg_id_set;

typedef struct {
    double opacity;      /* of the fill or surface, 0 to 1 */
    int outline;         /* opaque, this many pixels wide, inside each label; 0 for none */
    zg_surface surface;  /* in 3D; flat and lit draw exact voxel faces */
    zg_id_set only;      /* if any, the others are not drawn */
    zg_id_set highlight; /* if any, the others are dimmed */
} zg_label_style;

typedef struct {
    zg_layer_kind kind;
    char *source;
    char name[ZG_NAME_SIZE]; /* unique among the scene's layers: its key in a pick */
    bool visible;

    zg_channel_style *channels; /* images */
    int channel_count;
    zg_label_style labels;
    zg_mark_style marks;

    /* Images and labels. Labels with no grid options of their own follow the image before them. */
    int part;                /* which of the source's images */
    double voxel_size[3];    /* NaN keeps the metadata's */
    char unit[ZG_NAME_SIZE]; /* "" keeps the metadata's */
    double affine[12];       /* rows of a map from world to world; NaN for none */
    zg_placement placement;  /* of the coarse levels */
    char *timestamps;        /* a file of time points, or nullptr */

    /* Set by resolving. The engine owns what they point to. */
    const zg_image *image;
    const zg_image *stored; /* `image` before `placement`; set when the layer is added */
    const struct zg_marks *mark_set;
    zg_affine to_world;         /* from level-0 voxels, with every option applied */
    int64_t index[ZG_MAX_RANK]; /* level-0 index on each axis that is not space or channel */
    const double *times;        /* of each time point if they are uneven, else nullptr */
    zg_box box;                 /* what `to_world` maps: the layer's extent */
    bool flat;                  /* it has no z */
} zg_layer;

/* Keeps the points where normal . point <= distance, in the world. */
typedef struct {
    double normal[3], distance;
} zg_clip_plane;

/* Level-0 indexes by axis name, as --at gives them. */
typedef struct {
    int count;
    struct {
        char axis[ZG_NAME_SIZE];
        int64_t index;
    } entries[ZG_MAX_RANK];
} zg_indexes;

enum { ZG_EVERY_CHANNEL = -1, ZG_SHOWN_CHANNELS = -2 };

/* What the next option applies to. Sets of layers have one bit for each. */
typedef struct {
    uint32_t last, grids, labels, marks; /* named last; for labels and marks, 0 is all of them */
    uint32_t named;                      /* on this command line */
    uint32_t chosen;                     /* a --channel has replaced the channels they show */
    int64_t channel;                     /* an index, or one of the constants above */
    bool reframe;                        /* `native` or `level` has changed */
    /* Options given before any name, for what is named later. */
    zg_channel_style next_channel;
    zg_layer next_layer;
} zg_cursor;

struct zg_scene {
    zg_engine *engine;
    struct zg_sources *sources; /* the engine's */
    zg_mode mode;
    zg_camera camera;

    double slab;     /* world thickness about the centre; infinite for none */
    zg_box clip_box; /* in the world; open sides are infinite */
    zg_clip_plane clip_planes[ZG_MAX_CLIP_PLANES];
    int clip_plane_count;

    int level; /* stays -1 for the automatic choice */
    double lod_bias;
    double lod_pixel_size; /* if above 0, levels are chosen as if the pixel size were this */
    bool level_blend;
    bool nearest;
    double steps_per_voxel;
    int supersample;    /* 1 to 4 rays along each side of a pixel */
    bool shading;       /* composite */
    double attenuation; /* attenuated-mip: the loss per smallest voxel edge of full-window signal */

    double time; /* of the time point shown, in the time axis's unit; NaN if there is none */
    char unit[ZG_NAME_SIZE], time_unit[ZG_NAME_SIZE]; /* set by resolving; "" if there is none */
    bool scale_bar, timestamp, captions;
    int quality; /* of JPEG files */

    /* What resolving turns into the centre, `time` and each layer's `index`. */
    zg_indexes at;
    double wanted_time; /* NaN for none; else it replaces `at` on the time axis, if there is one */
    bool native; /* sets the camera when that is automatic or `reframe` is on, then leaves it */
    /* The identity, unless `native` must square the voxels. Every `to_world` ends with it. */
    zg_affine warp;

    zg_cursor cursor;
    int layer_count;
    zg_layer layers[ZG_MAX_LAYERS]; /* last: a copy stops after those in use */
};

/* As --at AXIS=INDEX. It takes effect when the scene is next resolved, which is cheap. */
zg_status zg_scene_set_index(zg_scene *scene, const char *axis, int64_t index, zg_error *err);

/* Of a resolved scene: the box in the world around its images, or else its labels or marks. */
zg_box zg_scene_bounds(const zg_scene *scene);

/* Likewise, the pixel size at which they fill the picture, for the scene's mode and camera. */
double zg_scene_fit(const zg_scene *scene);

/* Likewise, the layer whose time axis is the scene's; nullptr if none has one. */
const zg_layer *zg_scene_clock(const zg_scene *scene);

/* The first image or label layer, whose axes and units are the scene's; nullptr if there is none.
 */
const zg_layer *zg_scene_first_grid(const zg_scene *scene);

/* The time of a resolved layer's time point, in its own unit. */
double zg_layer_time(const zg_layer *layer, int64_t index);

/* An id in decimal, signed if the layer's type is. Returns `out`. */
const char *zg_label_id_text(const zg_layer *layer, uint64_t id, char out[ZG_DECIMAL_SIZE]);

#endif
