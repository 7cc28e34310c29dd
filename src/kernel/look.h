/* From a value to colour and opacity, and the light on a surface. */
#ifndef ZG_KERNEL_LOOK_H
#define ZG_KERNEL_LOOK_H

#include "kernel/maths.h"
#include "kernel/packet.h"

ZG_INLINE vf windowed(ZG_PLAN const zg_look *look, vf value) {
    return vsaturate((value - look->black) * look->contrast);
}

ZG_INLINE vf unpack_byte(vi packed, int position) {
    return to_float(packed >> (8 * position) & 0xff) * (1.0f / 255);
}

ZG_INLINE bool has_color_curve(ZG_PLAN const zg_look *look) {
    return ZG_MAY(ZG_WITH_COLOR_CURVES) && (look->gamma != 1 || look->map_at != 0);
}

ZG_INLINE void add_plain_color(ZG_PLAN const zg_look *look, vf level, vf share, vf rgb[3]) {
    ZG_UNROLLED (c, 3)
        rgb[c] = vfma(level * share, splat(look->color[c]), rgb[c]);
}

/* Adds `share` of the colour of a windowed value to `rgb`. */
ZG_INLINE void add_color(zg_packet packet, ZG_PLAN const zg_look *look, vf level, vf share,
                         vf rgb[3]) {
    if (ZG_MAY(ZG_WITH_COLOR_CURVES) && look->gamma != 1)
        level = vpow(level, look->gamma);
    if (!ZG_MAY(ZG_WITH_COLOR_CURVES) || look->map_at == 0) {
        add_plain_color(look, level, share, rgb);
        return;
    }
    vi step = at_most(to_int(vfma(level, splat(ZG_MAP_STEPS - 1), splat(0.5f))), ZG_MAP_STEPS - 1);
    vi packed = gather_32(ZG_AT(uint8_t, packet, look->map_at), step);
    ZG_UNROLLED (c, 3)
        rgb[c] = vfma(unpack_byte(packed, c), share, rgb[c]);
}

/* Whether values from `low` to `high` can add anything to a ray. */
ZG_INLINE vm can_show(ZG_PLAN const zg_look *look, vf low, vf high) {
    return lt(splat(look->clear_below), high) & lt(low, splat(look->clear_above));
}

/* Per smallest voxel edge, for a run of values that can show. */
ZG_INLINE void find_opacities(ZG_PLAN const zg_look *look, const vf *values, vf *opacity) {
    ZG_EACH_SAMPLE (i)
        opacity[i] = splat(look->opacity);
    ZG_UP_TO (knee, ZG_MAY(ZG_WITH_KNEES) ? look->knee_count : 1, ZG_MAX_KNEES)
        ZG_EACH_SAMPLE (i) {
            vf past = vclamp(values[i] - look->knees[knee].value, splat(0),
                             splat(look->knees[knee].width));
            opacity[i] = vfma(past, splat(look->knees[knee].slope), opacity[i]);
        }
}

/* A key light above the viewer's left shoulder, a weak fill from the right and a headlight, all
 * fixed to the camera. `normal` is in (right, down, forward), of any length and either sense; with
 * none, the surface faces the viewer. */
ZG_INLINE vf light_on(const vf normal[3], vf *gloss) {
    vf size = vsqrt(vfma(normal[2], normal[2], vfma(normal[1], normal[1], normal[0] * normal[0])));
    vm known = lt(splat(0), size) & lt(size, splat(INFINITY));
    vf scale = choose(lt(normal[2], splat(0)), splat(-1), splat(1)) / size, unit[3];
    ZG_EACH_AXIS (axis)
        unit[axis] = choose(known, normal[axis] * scale, splat(axis == 2 ? 1.0f : 0.0f));
    vf key = vsaturate(vdot(unit, 0.42f, 0.56f, 0.714f));
    vf fill = vsaturate(vdot(unit, -0.8f, -0.2f, 0.566f));
    *gloss = vpow(vsaturate(vdot(unit, 0.227f, 0.302f, 0.926f)), 40) * 0.22f;
    return vfma(key, splat(0.58f),
                vfma(fill, splat(0.12f), vfma(unit[2], splat(0.22f), splat(0.16f))));
}

#endif
