/* AVX2 without gathers: as lanes_window_avx512.h, with a shuffle for each row of the window. */
#ifndef ZG_KERNEL_LANES_WINDOW_AVX2_H
#define ZG_KERNEL_LANES_WINDOW_AVX2_H

#define ZG_FEW_ROWS 4
#define ZG_MORE_ROWS 5

ZG_INLINE vi held_lanes(vi value, int last) {
    return (vi)_mm256_min_epi32(_mm256_max_epi32((__m256i)value, _mm256_setzero_si256()),
                                _mm256_set1_epi32(last));
}

ZG_INLINE void window_square(const uint8_t *first, size_t stride, int rows, int stored, vi place,
                             vf square[4]) {
    __m256i pattern = (__m256i)((place & (WINDOW_SIDE - 1)) * 0x02020202 + 0x03020100);
    vi pairs[WINDOW_SIDE];
    ZG_UNROLLED (row, rows)
        pairs[row] = (vi)_mm256_shuffle_epi8(
            _mm256_broadcastsi128_si256(load_row(first + row * stride, stored)), pattern);
    vi upper = pairs[0], lower = pairs[1];
    ZG_UNROLLED (row, rows - 2) {
        vm beyond = place > row * WINDOW_SIDE + (WINDOW_SIDE - 1);
        upper = choose_int(beyond, pairs[row + 1], upper);
        lower = choose_int(beyond, pairs[row + 2], lower);
    }
    split_pair(upper, &square[0], &square[1]);
    split_pair(lower, &square[2], &square[3]);
}

typedef __m256i zg_strip;
#define ZG_STRIP_COLUMNS 16
#define interleave_low _mm256_unpacklo_epi16
#define interleave_high _mm256_unpackhi_epi16

ZG_INLINE zg_strip load_strip(const uint8_t *first, int stored) {
    return stored == ZG_STORED_U8 ? _mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)first))
                                  : _mm256_loadu_si256((const __m256i *)first);
}

ZG_INLINE void split_strip(zg_strip strip, __m128i *blocks) {
    blocks[0] = _mm256_castsi256_si128(strip);
    blocks[1] = _mm256_extracti128_si256(strip, 1);
}

#endif
