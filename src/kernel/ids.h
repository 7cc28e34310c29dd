/* Label ids: which are shown, and in what colour. */
#ifndef ZG_KERNEL_IDS_H
#define ZG_KERNEL_IDS_H

#include "kernel/sample.h"

#define ZG_ID_WORDS 3

ZG_INLINE zg_ids sign_extended(zg_ids ids, int sign_bit) {
    if (sign_bit != 0) {
        ids.low |= -(ids.low & sign_bit);
        ids.high = ids.low >> 31;
    }
    return ids;
}

/* The word that goes with an id, or NULL if it is not listed. */
ZG_INLINE ZG_GLOBAL const int *find_id(zg_packet packet, zg_id_list list, int low, int high) {
    int first = 0, end = list.count;
    while (first < end) {
        int middle = first + (end - first) / 2;
        ZG_GLOBAL const int *row = packet.memory->words + list.at + (size_t)middle * ZG_ID_WORDS;
        if (row[0] == low && row[1] == high)
            return row + 2;
        if (row[1] != high ? (unsigned)row[1] < (unsigned)high : (unsigned)row[0] < (unsigned)low)
            first = middle + 1;
        else
            end = middle;
    }
    return 0;
}

/* Takes the lanes that share one id out of `pending`. A packet rarely holds more than a few. */
ZG_INLINE vm take_id(zg_ids ids, vm *pending, int *low, int *high) {
    int lane = first_lane(*pending);
    *low = lane_of(ids.low, lane);
    *high = lane_of(ids.high, lane);
    zg_ids id = {splat_int(*low), splat_int(*high)};
    vm lanes = *pending & same_ids(ids, id);
    *pending = without(*pending, lanes);
    return lanes;
}

/* Those of `lanes` whose id the cast draws. */
ZG_INLINE vm shown_ids(zg_packet packet, ZG_PLAN const zg_cast *cast, zg_ids ids, vm lanes) {
    vm pending = without(lanes, background(ids));
    if (cast->only.at == 0)
        return pending;
    vm shown = no_lanes();
    while (any_lane(pending)) {
        int low = 0, high = 0;
        vm alike = take_id(ids, &pending, &low, &high);
        if (find_id(packet, cast->only, low, high))
            shown |= alike;
    }
    return shown;
}

/* Packed RGBA. Hue turns by the golden angle from one id to the next, and saturation and
 * brightness by other irrational steps, so that ids close in number are far apart in colour. */
ZG_INLINE int color_of_id(int low, int high) {
    unsigned number = (unsigned)low + (unsigned)high * 0x2545f491U;
    int hue = (int)((number * 0x9e3779b9U) >> 24) * 6;
    int brightness = 255 - (int)((number * 0x6a09e667U) >> 26);
    int depth = brightness * (140 + (int)((number * 0xbb67ae85U) >> 26) * 3 / 2) / 256;
    unsigned packed = 0xff000000U;
    for (int component = 0; component < 3; component++) {
        int turn = (hue + (5 - 2 * component) * 256) % (6 * 256);
        int fall = turn < 2 * 256 ? turn : 4 * 256 - turn;
        fall = fall < 0 ? 0 : fall > 256 ? 256 : fall;
        packed |= (unsigned)(brightness - depth * fall / 256) << (8 * component);
    }
    return (int)packed;
}

#endif
