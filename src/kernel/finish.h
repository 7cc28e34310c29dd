/* From planes to the caller's picture or values. */
#ifndef ZG_KERNEL_FINISH_H
#define ZG_KERNEL_FINISH_H

#include "kernel/surface.h"

ZG_INLINE void fill_planes(zg_packet packet, ZG_GLOBAL const zg_fill *fill) {
    for (int i = 0; i < fill->count; i++)
        write_plane(packet, fill->plane + i, splat(fill->value));
}

/* Where only one level has data, it is drawn alone. */
ZG_INLINE vf term_value(zg_packet packet, ZG_GLOBAL const zg_term *term, int part) {
    vf fine = read_plane(packet, term->plane + part);
    if (term->coarse_plane == ZG_NO_PLANE)
        return fine;
    vf coarse = read_plane(packet, term->coarse_plane + part);
    vf blend = vlerp(fine, coarse, splat(term->coarse_weight));
    return choose(is_number(blend), blend, choose(is_number(fine), fine, coarse));
}

ZG_INLINE void add_channel(zg_packet packet, ZG_GLOBAL const zg_term *term, vf rgb[3]) {
    ZG_PLAN const zg_look *look = ZG_LOOKS_AT(packet, term->look_at);
    vf value = term_value(packet, term, 0);
    add_color(packet, look, windowed(look, value), choose(is_number(value), splat(1), splat(0)),
              rgb);
}

/* The surface covers the channels by its opacity, but a projection's part in front of it shows
 * where that is brighter. A picture was drawn with the surface in its place already. */
ZG_INLINE void finish_picture(zg_packet packet, ZG_GLOBAL const zg_finish *finish) {
    vf channels[3] = {splat(0), splat(0), splat(0)}, in_front[3] = {splat(0), splat(0), splat(0)};
    vf picture[3] = {splat(0), splat(0), splat(0)}, reveal = splat(1);
    for (int i = 0; i < finish->term_count; i++) {
        ZG_GLOBAL const zg_term *term = ZG_AT(zg_term, packet, finish->terms_at) + i;
        if (term->in_front) {
            add_channel(packet, term, in_front);
        } else if (term->look_at != 0) {
            add_channel(packet, term, channels);
        } else {
            ZG_UNROLLED (c, 3)
                picture[c] = term_value(packet, term, c);
            reveal = term_value(packet, term, ZG_PICTURE_REVEAL);
        }
    }
    vi packed = splat_int(0);
    ZG_UNROLLED (c, 3) {
        vf light = channels[c];
        if (finish->surface_plane != ZG_NO_PLANE) {
            vf clear = 1.0f - read_plane(packet, finish->surface_plane + ZG_SURFACE_ALPHA);
            light = vfma(read_plane(packet, finish->surface_plane + c), reveal,
                         vsaturate(light) * clear);
            light = vmax(in_front[c], light);
        }
        packed |= to_int(vfma(vsaturate(light + picture[c]), splat(255), splat(0.5f))) << (8 * c);
    }
    store_rgb(packet.memory->rgb + 3 * pixel_index(packet), packed, lanes_in_row(packet));
}

ZG_INLINE void export_values(zg_packet packet, ZG_GLOBAL const zg_finish *finish) {
    const zg_memory *memory = packet.memory;
    for (int i = 0; i < finish->term_count; i++) {
        vf value = term_value(packet, ZG_AT(zg_term, packet, finish->terms_at) + i, 0);
        store_some(memory->values + i * memory->values_stride + pixel_index(packet), to_bits(value),
                   lanes_in_row(packet));
    }
}

#endif
