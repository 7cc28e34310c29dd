/* AVX-512 without gathers. Where all the lanes of a sample lie between the same two planes of
 * voxels, they read a small window of each. It is loaded by rows, and permutes deal its voxels out
 * to the lanes. */
#ifndef ZG_KERNEL_LANES_WINDOW_H
#define ZG_KERNEL_LANES_WINDOW_H

enum { WINDOW_SIDE = 8 };

ZG_INLINE vi held_lanes(vi value, int last) {
    return (vi)_mm512_min_epi32(_mm512_max_epi32((__m512i)value, _mm512_setzero_si512()),
                                _mm512_set1_epi32(last));
}

/* Eight voxels, as 16-bit words. */
ZG_INLINE __m128i load_row(const uint8_t *first, int stored) {
    return stored == ZG_STORED_U8 ? _mm_cvtepu8_epi16(_mm_loadu_si64(first))
                                  : _mm_loadu_si128((const __m128i *)first);
}

ZG_INLINE __m512i load_rows(const uint8_t *first, size_t stride, int count, int stored) {
    __m512i rows = _mm512_castsi128_si512(load_row(first, stored));
    if (count > 1)
        rows = _mm512_inserti32x4(rows, load_row(first + stride, stored), 1);
    if (count > 2)
        rows = _mm512_inserti32x4(rows, load_row(first + 2 * stride, stored), 2);
    if (count > 3)
        rows = _mm512_inserti32x4(rows, load_row(first + 3 * stride, stored), 3);
    return rows;
}

/* The four voxels from `place` in a window of four to eight rows: two along a row, and the two in
 * the next row. */
ZG_INLINE void window_square(const uint8_t *first, size_t stride, int rows, int stored, vi place,
                             vf square[4]) {
    __m512i top = load_rows(first, stride, 4, stored),
            bottom = rows > 4 ? load_rows(first + 4 * stride, stride, rows - 4, stored) : top;
    vi pair = place * 0x10001 + 0x10000;
    split_pair((vi)_mm512_permutex2var_epi16(top, (__m512i)pair, bottom), &square[0], &square[1]);
    pair += WINDOW_SIDE * 0x10001;
    split_pair((vi)_mm512_permutex2var_epi16(top, (__m512i)pair, bottom), &square[2], &square[3]);
}

/* Exchanges rows and columns in each of four blocks of eight by eight words. */
ZG_INLINE void turn_blocks(__m512i rows[WINDOW_SIDE]) {
    ZG_UNROLLED (round, 3) {
        __m512i mixed[WINDOW_SIDE];
        ZG_UNROLLED (i, 4) {
            mixed[i + i] = _mm512_unpacklo_epi16(rows[i], rows[i + 4]);
            mixed[i + i + 1] = _mm512_unpackhi_epi16(rows[i], rows[i + 4]);
        }
        memcpy(rows, mixed, sizeof mixed);
    }
}

/* Copies up to 32 columns of eight rows into as many rows of eight words. */
ZG_INLINE void turn_strip(const uint8_t *in, size_t in_stride, int stored, int columns,
                          uint16_t *out, size_t out_stride) {
    __m512i rows[WINDOW_SIDE];
    __mmask32 wanted = (__mmask32)((UINT64_C(1) << columns) - 1);
    ZG_UNROLLED (i, WINDOW_SIDE)
        rows[i] = stored == ZG_STORED_U8
                      ? _mm512_cvtepu8_epi16(_mm256_maskz_loadu_epi8(wanted, in + i * in_stride))
                      : _mm512_maskz_loadu_epi16(wanted, in + i * in_stride);
    turn_blocks(rows);
    ZG_UNROLLED (i, WINDOW_SIDE) {
        __m128i parts[4] = {_mm512_castsi512_si128(rows[i]), _mm512_extracti32x4_epi32(rows[i], 1),
                            _mm512_extracti32x4_epi32(rows[i], 2),
                            _mm512_extracti32x4_epi32(rows[i], 3)};
        ZG_UNROLLED (block, 4)
            if (block * WINDOW_SIDE + i < columns)
                _mm_storeu_si128((__m128i *)(out + (block * WINDOW_SIDE + i) * out_stride),
                                 parts[block]);
    }
}

#endif
