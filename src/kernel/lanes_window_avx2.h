/* Windows (window.h) in AVX2: a shuffle deals out each row, and each lane keeps two of them. */
#ifndef ZG_KERNEL_LANES_WINDOW_AVX2_H
#define ZG_KERNEL_LANES_WINDOW_AVX2_H

/* Widths and heights, cheapest first. */
#define ZG_EACH_WINDOW(EACH, with)                                                                 \
    EACH(with, 8, 3) EACH(with, 8, 4) EACH(with, 8, 5) EACH(with, 8, 6) EACH(with, 8, 8)

typedef struct {
    vi pattern, across;
} zg_deal;

ZG_INLINE zg_deal deal_of(vi along, vi across, [[maybe_unused]] int width) {
    __m256i firsts = _mm256_setr_epi32(0, 0x04040404, 0x08080808, 0x0c0c0c0c, 0, 0x04040404,
                                       0x08080808, 0x0c0c0c0c);
    vi column = (vi)_mm256_shuffle_epi8((__m256i)(along >> ZG_FIXED_BITS), firsts);
    return (zg_deal){column + column + 0x03020100, across};
}

ZG_INLINE void deal_pairs(const uint8_t *first, size_t stride, [[maybe_unused]] int width, int rows,
                          int stored, zg_deal deal, vi pairs[2]) {
    vi dealt[WINDOW_SIDE];
    ZG_UNROLLED (row, rows)
        dealt[row] = (vi)_mm256_shuffle_epi8(
            _mm256_broadcastsi128_si256(load_row(first + row * stride, stored)),
            (__m256i)deal.pattern);
    pairs[0] = dealt[0];
    pairs[1] = dealt[1];
    ZG_UNROLLED (row, rows - 2) {
        vm beyond = deal.across > ((row + 1) << ZG_FIXED_BITS) - 1;
        pairs[0] = choose_int(beyond, dealt[row + 1], pairs[0]);
        pairs[1] = choose_int(beyond, dealt[row + 2], pairs[1]);
    }
}

ZG_INLINE void deal_floats(const uint8_t *first, size_t stride, [[maybe_unused]] int width,
                           int rows, vi along, vi across, vf corners[4]) {
    ZG_UNROLLED (row, rows - 1)
        ZG_UNROLLED (i, 4) {
            vf dealt = _mm256_permutevar8x32_ps(
                _mm256_loadu_ps((const float *)(first + (row + i / 2) * stride)),
                (__m256i)((along >> ZG_FIXED_BITS) + i % 2));
            corners[i] =
                row == 0 ? dealt : choose(across > (row << ZG_FIXED_BITS) - 1, dealt, corners[i]);
        }
}

ZG_INLINE vi pair_weights(vi along) {
    __m128i middles = _mm_setr_epi8(1, 2, 1, 2, 5, 6, 5, 6, 9, 10, 9, 10, 13, 14, 13, 14);
    vi both = (vi)_mm256_shuffle_epi8((__m256i)along, _mm256_broadcastsi128_si256(middles));
    return (vi)_mm256_sign_epi16((__m256i)((both & 0x7fffffff) | 0x8000),
                                 _mm256_set1_epi32(1 - 0x10000));
}

ZG_INLINE vi mix_pairs(vi pairs, vi weights) {
    return (vi)_mm256_madd_epi16((__m256i)pairs, (__m256i)weights);
}

typedef __m256i zg_strip;
#define interleave_low _mm256_unpacklo_epi16
#define interleave_high _mm256_unpackhi_epi16

ZG_INLINE zg_strip load_strip(const uint8_t *first, size_t stride, int stored) {
    return _mm256_set_m128i(load_row(first + stride, stored), load_row(first, stored));
}

#endif
