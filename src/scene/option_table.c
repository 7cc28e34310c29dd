/* Every option's name, argument, help, default and range, in the order that help lists them. */
#include "base/numbers.h"
#include "scene/edit.h"
#include "scene/values.h"

static const char *const modes[] = {"slice", "mip", "attenuated-mip", "minip",
                                    "mean",  "iso", "composite",      nullptr};
static const char *const planes[] = {"xy", "xz", "yz", nullptr};
static const char *const interpolations[] = {"linear", "nearest", nullptr};
static const char *const placements[] = {"metadata", "averaged", "strided", "measured", nullptr};
static const char *const surfaces[] = {"flat", "lit", "smooth", nullptr};
static const char *const devices[] = {"auto",     "cpu",          "gpu",  "cpu:avx512",
                                      "cpu:avx2", "cpu:portable", nullptr};

#define SCENE(type, member) ZG_IN_SCENE, &zg_type_##type, ZG_FIELD(zg_scene, member)
#define LAYER(type, member) ZG_IN_LAYER, &zg_type_##type, ZG_FIELD(zg_layer, member)
#define GRID(type, member) ZG_IN_GRID, &zg_type_##type, ZG_FIELD(zg_layer, member)
#define CHANNEL(type, member) ZG_IN_CHANNEL, &zg_type_##type, ZG_FIELD(zg_channel_style, member)
#define LABELS(type, member) ZG_IN_LABELS, &zg_type_##type, ZG_FIELD(zg_layer, labels.member)
#define ENGINE(type, member) ZG_IN_ENGINE, &zg_type_##type, ZG_FIELD(zg_engine_settings, member)
#define ACTION(function) ZG_IN_SCENE, .act = (function)
#define LINEAR .motion = ZG_MOTION_LINEAR
#define GEOMETRIC .motion = ZG_MOTION_GEOMETRIC
#define RANGE(least, most) .low = (least), .high = (most)
#define LENGTH RANGE(1e-30, 1e30)
#define ADDS_LAYER .flags = (ZG_OPTION_REPEATS | ZG_OPTION_PATH)

static const zg_option view_options[] = {
    {"mode", "MODE", "How the data is drawn", "View", "slice", SCENE(choice, mode),
     .choices = modes},
    {"size", "WxH", "Size of the picture in pixels", "View", "1024x768", ZG_IN_SCENE, &zg_type_size,
     offsetof(zg_scene, camera.width), .size = sizeof(int[2])},
    {"center", "x=X,y=Y,z=Z", "World point in the middle of the picture; any subset of axes",
     "View", "auto", SCENE(point, camera.center), RANGE(-1e30, 1e30), LINEAR},
    {"pixel-size", "P", "World units per pixel; auto fits the data", "View", "auto",
     SCENE(number, camera.pixel_size), LENGTH, GEOMETRIC},
    {"azimuth", "DEGREES", "Turn the camera about the y axis", "View", "0",
     SCENE(number, camera.azimuth), LINEAR},
    {"elevation", "DEGREES", "Tilt the camera towards the y axis", "View", "0",
     SCENE(number, camera.elevation), LINEAR},
    {"roll", "DEGREES", "Turn the camera about its line of sight", "View", "0",
     SCENE(number, camera.roll), LINEAR},
    {"plane", "PLANE", "Face a plane: xz has z downwards, yz has z to the right", "View", "xy",
     ACTION(zg_act_plane), .choices = planes},
    {"fov", "DEGREES", "Perspective, as the angle from top to bottom; 0 is orthographic", "View",
     "0", SCENE(number, camera.fov), RANGE(0, 170), LINEAR},
    {"at", "AXIS=INDEX,..", "Position by level-0 index on any axis, such as t=3,z=40", "View",
     "none", SCENE(indexes, at), .act = zg_act_at},
    {"time", "T", "Show the time point nearest to this time", "View", "auto",
     SCENE(number, wanted_time), LINEAR},
    {"native", nullptr, "The whole xy plane of --level, one pixel per voxel; sets size and camera",
     "View", "off", SCENE(flag, native)},

    {"slab", "THICKNESS", "Limit a 3D mode to this world thickness about the centre", "Clipping",
     "none", SCENE(number, slab), LENGTH, LINEAR},
    {"clip-box", "x=LO:HI,y=LO:HI,z=LO:HI", "Keep what is inside; any subset of axes and ends",
     "Clipping", "none", SCENE(box, clip_box), LINEAR},
    {"clip-plane", "NX,NY,NZ,D", "Keep the points p where n.p <= D; up to 6 planes", "Clipping",
     "none", SCENE(planes, clip_planes), .flags = ZG_OPTION_REPEATS},

    {"channel", "N", "Show this channel, by index or name; auto is the store's active channels",
     "Channels", "auto", ACTION(zg_act_channel), .flags = ZG_OPTION_REPEATS},
    {"window", "LO:HI", "Data values of black and of full colour", "Channels", "auto",
     CHANNEL(range, window), RANGE(-3e38, 3e38), LINEAR},
    {"color", "COLOR", "A colour or colour map, such as green, #ff8000 or viridis", "Channels",
     "auto", CHANNEL(color, color)},
    {"gamma", "G", "Raise the windowed value to this power", "Channels", "1",
     CHANNEL(number, gamma), RANGE(0.01, 100), GEOMETRIC},
    {"opacity", "V:A,V:A,..",
     "For composite: opacity at data values, per smallest level-0 voxel edge of path", "Channels",
     "auto", CHANNEL(curve, opacity)},
    {"threshold", "V", "For iso: the data value of the surface", "Channels", "auto",
     CHANNEL(number, threshold), RANGE(-3e38, 3e38), LINEAR},

    {"image", "SOURCE", "Add another image", "Images", "none", ACTION(zg_act_image), ADDS_LAYER},
    {"voxel-size", "x=X,y=Y,z=Z", "Replace the metadata's level-0 voxel size; any subset of axes",
     "Images", "auto", GRID(point, voxel_size), LENGTH, GEOMETRIC},
    {"unit", "UNIT", "Replace the metadata's unit of length, such as micrometer or nm", "Images",
     "auto", GRID(text, unit)},
    {"affine", "M00,..,M23", "Move the image: the rows of a 3x4 map of the world, in x, y, z",
     "Images", "none", GRID(affine, affine), LINEAR},
    {"placement", "RULE", "Where coarse levels sit", "Images", "metadata", GRID(choice, placement),
     .choices = placements},
    {"timestamps", "FILE", "The time of each time point, one to a line", "Images", "none",
     GRID(path, timestamps), .flags = ZG_OPTION_PATH},

    {"labels", "NAME|SOURCE", "Overlay a label image from the image's store, or from another",
     "Labels", "none", ACTION(zg_act_labels), ADDS_LAYER},
    {"label-opacity", "A", "Opacity of fills and surfaces; auto is 0.5 over an image, else 1",
     "Labels", "auto", LABELS(number, opacity), RANGE(0, 1), LINEAR},
    {"label-outline", "PIXELS", "Width of an opaque outline inside each label", "Labels", "0",
     LABELS(integer, outline), RANGE(0, 32)},
    {"label-surface", "STYLE", "Surfaces in 3D; flat and lit draw exact voxel faces", "Labels",
     "lit", LABELS(choice, surface), .choices = surfaces},
    {"label-only", "ID,..", "Draw only these labels", "Labels", "none", LABELS(ids, only)},
    {"label-highlight", "ID,..", "Dim all labels but these", "Labels", "none",
     LABELS(ids, highlight)},

    {"marks", "FILE", "Overlay points or strokes", "Marks", "none", ACTION(zg_act_marks),
     ADDS_LAYER},
};

static const zg_option later_options[] = {
    {"layer", "NAME", "Name a layer that the scene already has, for the options that follow",
     "Layers", "none", ACTION(zg_act_layer)},
    {"name", "NAME", "Rename the layer named last; pick reports labels under it", "Layers", "auto",
     LAYER(text, name)},
    {"visible", "on|off", "Show or hide the layer named last", "Layers", "on",
     LAYER(flag, visible)},

    {"level", "K", "Draw only this level of the pyramid, unblended", "Quality", "auto",
     SCENE(integer, level), RANGE(0, ZG_MAX_LEVELS - 1)},
    {"lod-bias", "B", "Shift the automatic choice of level; higher is coarser", "Quality", "1",
     SCENE(number, lod_bias), RANGE(1e-6, 1e6), GEOMETRIC},
    {"lod-pixel-size", "P", "Choose levels as if the pixel size were this; 0 follows the camera",
     "Quality", "0", SCENE(number, lod_pixel_size), RANGE(0, 1e30)},
    {"level-blend", "on|off", "Blend neighbouring levels, so that a zoom does not pop", "Quality",
     "on", SCENE(flag, level_blend)},
    {"interpolation", "FILTER", "How images are sampled between voxels", "Quality", "linear",
     SCENE(choice, nearest), .choices = interpolations},
    {"steps-per-voxel", "S", "Samples along a ray for each voxel of the drawn level", "Quality",
     "1", SCENE(number, steps_per_voxel), RANGE(0.5, 8)},
    {"supersample", "N", "Rays along each side of a pixel", "Quality", "1",
     SCENE(integer, supersample), RANGE(1, 4)},
    {"shading", nullptr, "For composite: light the volume by its gradient", "Quality", "off",
     SCENE(flag, shading)},
    {"attenuation", "A", "For attenuated-mip: the loss per smallest voxel edge of full signal",
     "Quality", "auto", SCENE(number, attenuation), RANGE(0, 100), LINEAR},

    {"scale-bar", nullptr, "Draw a scale bar", "Output", "off", SCENE(flag, scale_bar)},
    {"timestamp", nullptr, "Write the time in a corner", "Output", "off", SCENE(flag, timestamp)},
    {"captions", "on|off", "Write the names of a plate's wells, except with --native", "Output",
     "on", SCENE(flag, captions)},
    {"quality", "Q", "Quality of JPEG and MP4 files", "Output", "90", SCENE(integer, quality),
     RANGE(1, 100)},

    {"device", "auto|cpu|gpu|opencl:N", "What draws; `ziggurat devices` lists them", "Engine",
     "auto", ENGINE(device, device), .choices = devices},
    {"threads", "N", "Threads to use; auto follows the process's CPU limit", "Engine", "auto",
     ENGINE(integer, threads), RANGE(1, 1024)},
    {"memory", "SIZE",
     "Bound on all caches and buffers, such as 512M; auto is half the process's memory limit",
     "Engine", "auto", ENGINE(bytes, memory)},
};

const zg_option *zg_option_at(size_t index) {
    if (index < ZG_COUNT(view_options))
        return &view_options[index];
    index -= ZG_COUNT(view_options);
    for (const zg_option *option = zg_marks_options; option->name; option++)
        if (index-- == 0)
            return option;
    return index < ZG_COUNT(later_options) ? &later_options[index] : nullptr;
}
