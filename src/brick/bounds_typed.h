/* The part of bounds.c that is compiled once for each stored type. It is given VOXEL, NAMED(name),
 * and NO_LEAST and NO_GREATEST: the extremes of no voxels. */

// NOLINTBEGIN(clang-analyzer-core.*): nothing reads the lanes past the end of the data

/* NaN loses every comparison, so it is left out. Runs on to the end of the last vector. */
[[gnu::always_inline]] static inline void NAMED(sweep)(const VOXEL *lows, const VOXEL *highs,
                                                       const int taps[TAPS], int count,
                                                       VOXEL *restrict least,
                                                       VOXEL *restrict greatest) {
    enum { LANES = VECTOR / sizeof(VOXEL) };
    for (ptrdiff_t start = 0; start < count; start += LANES) {
        for (ptrdiff_t lane = 0; lane < LANES; lane++) {
            VOXEL low = NO_LEAST, high = NO_GREATEST;
#pragma GCC unroll 9
            for (int tap = 0; tap < TAPS; tap++) {
                low = ZG_MIN(lows[taps[tap] + start + lane], low);
                high = ZG_MAX(highs[taps[tap] + start + lane], high);
            }
            least[start + lane] = low;
            greatest[start + lane] = high;
        }
    }
}

[[gnu::always_inline]] static inline void NAMED(repeat_ends)(VOXEL *row, int length) {
    VOXEL first = row[0], last = row[length - 1];
    for (int i = 1; i <= ZG_BLOCK_REACH; i++)
        row[-i] = first;
    for (int i = 0; i < BLOCK + ZG_BLOCK_REACH; i++)
        row[length + i] = last;
}

/* Writes each block's extremes, and the slot's. */
ZG_VECTORISED static void NAMED(find_extremes)(zg_slot *slot, float *restrict least,
                                               float *restrict greatest) {
    static const int columns[TAPS] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    alignas(VECTOR) VOXEL plane[2][MOST_PLANE + 2 * VECTOR];
    alignas(VECTOR) VOXEL rows[2][MOST_ROWS + 2 * VECTOR], blocks[2][MOST_ROWS + VECTOR];
    const VOXEL *voxels = (const VOXEL *)(slot + 1);
    int width = slot->size[0], area = width * slot->size[1], pitch = width + TAPS - 1, taps[TAPS];
    VOXEL low = NO_LEAST, high = NO_GREATEST;
    for (int z = 0; z < slot->blocks[2]; z++) {
        list_taps(z, slot->size[2], area, taps);
        NAMED(sweep)(voxels, voxels, taps, area, plane[0], plane[1]);
        for (int y = 0; y < slot->blocks[1]; y++) {
            int at = y * pitch + ZG_BLOCK_REACH;
            list_taps(y, slot->size[1], width, taps);
            NAMED(sweep)(plane[0], plane[1], taps, width, &rows[0][at], &rows[1][at]);
            NAMED(repeat_ends)(&rows[0][at], width);
            NAMED(repeat_ends)(&rows[1][at], width);
        }
        NAMED(sweep)(rows[0], rows[1], columns, slot->blocks[1] * pitch, blocks[0], blocks[1]);
        for (int y = 0; y < slot->blocks[1]; y++)
            for (int at = y * pitch; at < y * pitch + width; at += BLOCK) {
                low = ZG_MIN(blocks[0][at], low);
                high = ZG_MAX(blocks[1][at], high);
                *least++ = blocks[0][at];
                *greatest++ = blocks[1][at];
            }
    }
    slot->low = low;
    slot->high = high;
}

// NOLINTEND(clang-analyzer-core.*)

#undef VOXEL
#undef NAMED
#undef NO_LEAST
#undef NO_GREATEST
