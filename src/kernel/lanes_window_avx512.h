/* AVX-512 without gathers. Where all the lanes of a sample lie between the same two planes of
 * voxels, they read a small window of each. It is loaded by rows, and permutes deal its voxels out
 * to the lanes. */
#ifndef ZG_KERNEL_LANES_WINDOW_AVX512_H
#define ZG_KERNEL_LANES_WINDOW_AVX512_H

/* The heights of window that packets most often need. */
#define ZG_FEW_ROWS 5
#define ZG_MORE_ROWS 6

ZG_INLINE vi held_lanes(vi value, int last) {
    return (vi)_mm512_min_epi32(_mm512_max_epi32((__m512i)value, _mm512_setzero_si512()),
                                _mm512_set1_epi32(last));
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

/* Part of a row as 16-bit words, in blocks of eight. */
typedef __m512i zg_strip;
#define ZG_STRIP_COLUMNS 32
#define interleave_low _mm512_unpacklo_epi16
#define interleave_high _mm512_unpackhi_epi16

ZG_INLINE zg_strip load_strip(const uint8_t *first, int stored) {
    return stored == ZG_STORED_U8 ? _mm512_cvtepu8_epi16(_mm256_loadu_si256((const __m256i *)first))
                                  : _mm512_loadu_si512(first);
}

ZG_INLINE void split_strip(zg_strip strip, __m128i *blocks) {
    blocks[0] = _mm512_castsi512_si128(strip);
    blocks[1] = _mm512_extracti32x4_epi32(strip, 1);
    blocks[2] = _mm512_extracti32x4_epi32(strip, 2);
    blocks[3] = _mm512_extracti32x4_epi32(strip, 3);
}

#endif
