/* A packet of pixels, and its words in the planes and lattices. */
#ifndef ZG_KERNEL_PACKET_H
#define ZG_KERNEL_PACKET_H

#include "kernel/lanes.h"

typedef struct {
    const zg_memory *memory;
    int column, row; /* of its first lane */
    bool square;
} zg_packet;

#define ZG_AT(type, packet, word) ((ZG_GLOBAL const type *)((packet).memory->words + (word)))

#ifdef ZG_PLAN_BY_VALUE
#define ZG_CAST_AT(packet, word) (&(packet).memory->plan->cast)
#define ZG_TAPS_AT(packet, word) ((packet).memory->plan->taps)
#define ZG_LOOKS_AT(packet, word) (&(packet).memory->plan->look)
/* An argument stays where it is only while every index into it is a constant. */
#define ZG_UP_TO(i, count, most)                                                                   \
    ZG_UNROLLED (i, most)                                                                          \
        if (i < (count))
#else
#define ZG_CAST_AT(packet, word) ZG_AT(zg_cast, packet, word)
#define ZG_TAPS_AT(packet, word) ZG_AT(zg_tap, packet, word)
#define ZG_LOOKS_AT(packet, word) ZG_AT(zg_look, packet, word)
// NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is declared here
#define ZG_UP_TO(i, count, most) for (int i = 0; (i) < (count); (i)++)
#endif

ZG_INLINE vf packet_columns(zg_packet packet) {
    return lane_column(packet.square) + (float)packet.column;
}

ZG_INLINE vf packet_rows(zg_packet packet) {
    return lane_row(packet.square) + (float)packet.row;
}

/* The lanes that are not padding. */
ZG_INLINE vm packet_lanes(zg_packet packet) {
    return lt(packet_columns(packet), splat((float)packet.memory->width)) &
           lt(packet_rows(packet), splat((float)packet.memory->height));
}

ZG_INLINE ZG_GLOBAL int *plane_words(zg_packet packet, int plane, int *pitch) {
    const zg_memory *memory = packet.memory;
    if (ZG_LANES == 1 || plane < memory->kept) {
        *pitch = memory->pitch;
        return memory->planes + ((size_t)plane * memory->rows + packet.row) * *pitch +
               packet.column;
    }
    *pitch = memory->tile_pitch;
    int word = (plane - memory->kept) * memory->tile_size +
               (packet.row - memory->tile_row) * *pitch + packet.column - memory->tile_column;
    return memory->tile_planes + word;
}

ZG_INLINE vi read_bits(zg_packet packet, int plane) {
    int pitch = 0;
    ZG_GLOBAL const int *words = plane_words(packet, plane, &pitch);
    return load_packet(words, pitch, packet.square);
}

ZG_INLINE void write_bits(zg_packet packet, int plane, vi bits) {
    int pitch = 0;
    ZG_GLOBAL int *words = plane_words(packet, plane, &pitch);
    store_packet(words, pitch, packet.square, bits);
}

ZG_INLINE vf read_plane(zg_packet packet, int plane) {
    return from_bits(read_bits(packet, plane));
}

ZG_INLINE void write_plane(zg_packet packet, int plane, vf value) {
    write_bits(packet, plane, to_bits(value));
}

/* Leaves the other lanes as they are. */
ZG_INLINE void update_plane(zg_packet packet, int plane, vm lanes, vf value) {
    write_plane(packet, plane, choose(lanes, value, read_plane(packet, plane)));
}

/* The coordinate at sample 0 is whole + part, with part from 0 to 2. */
ZG_INLINE void read_lattice(zg_packet packet, ZG_PLAN const zg_lattice *lattice, vi *whole,
                            vf *part) {
    const zg_memory *memory = packet.memory;
    ZG_GLOBAL const int *columns = memory->words + lattice->columns_at + packet.column;
    ZG_GLOBAL const int *rows = memory->words + lattice->rows_at + packet.row;
    *whole = load_packet(columns, 0, packet.square) + load_by_row(rows, packet.square);
    *part = from_bits(load_packet(columns + memory->pitch, 0, packet.square)) +
            from_bits(load_by_row(rows + memory->rows, packet.square));
}

/* How far it is from a coordinate to a place. */
ZG_INLINE vf distance_to(ZG_PLAN const zg_place *place, vi whole, vf part) {
    return to_float(place->whole - whole) + (place->part - part);
}

#endif
