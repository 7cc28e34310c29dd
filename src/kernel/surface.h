/* Painting labels and marks into the surface that is merged with the images. */
#ifndef ZG_KERNEL_SURFACE_H
#define ZG_KERNEL_SURFACE_H

#include "kernel/ids.h"
#include "kernel/look.h"

/* How many lanes of a row packet are inside the picture. */
ZG_INLINE int lanes_in_row(zg_packet packet) {
    int left = packet.memory->width - packet.column;
    return left < ZG_LANES ? left : ZG_LANES;
}

ZG_INLINE size_t pixel_index(zg_packet packet) {
    return (size_t)packet.row * packet.memory->width + packet.column;
}

/* The nearer goes over the farther; at one depth, the later over the earlier. */
ZG_INLINE void add_to_surface(zg_packet packet, int plane, const vf rgba[4], vf depth) {
    vm painted = lt(splat(0), rgba[3]);
    if (!any_lane(painted))
        return;
    vf old_depth = read_plane(packet, plane + ZG_SURFACE_DEPTH);
    vm on_top = le(depth, old_depth);
    vf new_share = choose(on_top, splat(1), 1.0f - read_plane(packet, plane + ZG_SURFACE_ALPHA));
    vf old_share = choose(on_top, 1.0f - rgba[3], splat(1));
    ZG_UNROLLED (c, 4)
        update_plane(packet, plane + c, painted,
                     vfma(rgba[c], new_share, read_plane(packet, plane + c) * old_share));
    write_plane(packet, plane + ZG_SURFACE_DEPTH, choose(painted & on_top, depth, old_depth));
}

/* The lanes within `outline` pixels of another id. The ids' planes are kept ones, and the picture
 * has a margin that is cropped later, so what is read past its edge does not matter. */
ZG_INLINE vm near_edge(zg_packet packet, ZG_GLOBAL const zg_paint *paint, zg_ids ids, vm lanes) {
    const zg_memory *memory = packet.memory;
    int reach = paint->outline, size = memory->pitch * memory->rows;
    ZG_GLOBAL const int *low = memory->planes + (size_t)(paint->plane + ZG_ID_LOW) * size;
    vm interior = lanes;
    for (int down = -reach; down <= reach; down++)
        for (int right = -reach; right <= reach; right++) {
            int at = (packet.row + down) * memory->pitch + packet.column + right;
            if (right * right + down * down > reach * reach || at < 0 || at >= size)
                continue;
            zg_ids other = {load_packet(low + at, 0, false),
                            load_packet(low + size + at, 0, false)};
            interior &= same_ids(ids, other);
        }
    return without(lanes, interior);
}

ZG_INLINE void paint_labels(zg_packet packet, ZG_GLOBAL const zg_paint *paint) {
    zg_ids ids = {read_bits(packet, paint->plane + ZG_ID_LOW),
                  read_bits(packet, paint->plane + ZG_ID_HIGH)};
    vm lanes = without(packet_lanes(packet), background(ids));
    if (!any_lane(lanes))
        return;
    vi packed = splat_int(0);
    for (vm pending = lanes; any_lane(pending);) {
        int low = 0, high = 0;
        vm alike = take_id(ids, &pending, &low, &high);
        ZG_GLOBAL const int *listed = find_id(packet, paint->colors, low, high);
        if (!find_id(packet, paint->unpainted, low, high))
            packed =
                choose_int(alike, splat_int(listed ? *listed : color_of_id(low, high)), packed);
    }
    vm edge = paint->outline > 0 ? near_edge(packet, paint, ids, lanes) : no_lanes();
    vf light = paint->flat ? splat(1) : read_plane(packet, paint->plane + ZG_ID_LIGHT);
    light = choose(edge, splat(paint->outline_light), light);
    vf rgba[4], alpha = unpack_byte(packed, 3);
    rgba[3] =
        choose(edge & lt(splat(0), alpha), splat(paint->outline_opacity), alpha * paint->opacity);
    vf gloss = vmax(light - 1.0f, splat(0));
    ZG_UNROLLED (c, 3)
        rgba[c] = vsaturate(vfma(unpack_byte(packed, c), light - gloss, gloss)) * rgba[3];
    add_to_surface(packet, paint->surface_plane, rgba,
                   paint->flat ? splat(0) : read_plane(packet, paint->plane + ZG_ID_DEPTH));
}

ZG_INLINE void paint_overlay(zg_packet packet, ZG_GLOBAL const zg_paint *paint) {
    const zg_memory *memory = packet.memory;
    int count = lanes_in_row(packet);
    vi packed = load_some(memory->overlay_rgba + pixel_index(packet), count);
    vf rgba[4], depth = splat(0);
    if (!paint->flat)
        depth = from_bits(load_some(memory->overlay_depth + pixel_index(packet), count));
    ZG_UNROLLED (c, 4)
        rgba[c] = unpack_byte(packed, c);
    add_to_surface(packet, paint->surface_plane, rgba, depth);
}

#endif
