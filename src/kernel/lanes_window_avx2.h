/* Windows (window.h) in AVX2: a shuffle deals out each row, and each lane keeps two of them. */
#ifndef ZG_KERNEL_LANES_WINDOW_AVX2_H
#define ZG_KERNEL_LANES_WINDOW_AVX2_H

/* Widths and heights, cheapest first. A wide window is two that share a column. */
// clang-format off
#define ZG_EACH_WINDOW(EACH, with)                                                                 \
    EACH(with, 8, 3) EACH(with, 8, 4) EACH(with, 8, 5) EACH(with, 8, 6) EACH(with, 8, 8)           \
    EACH(with, 15, 4) EACH(with, 15, 5) EACH(with, 15, 6)
// clang-format on

typedef struct {
    vi column; /* in its own part of the window */
    vm right;
    vi across;
} zg_deal;

ZG_INLINE zg_deal deal_of(vi along, vi across, int width) {
    vi column = along >> ZG_FIXED_BITS;
    vm right = width > WINDOW_SIDE ? column > WINDOW_SIDE - 2 : (vm){};
    return (zg_deal){column - (right & (WINDOW_SIDE - 1)), right, across};
}

ZG_INLINE vm reaches_row(zg_deal deal, int row) {
    return deal.across > (row << ZG_FIXED_BITS) - 1;
}

ZG_INLINE vi deal_row(const uint8_t *first, int stored, vi pattern) {
    return (vi)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_row(first, stored)),
                                   (__m256i)pattern);
}

ZG_INLINE void deal_pairs(const uint8_t *first, size_t stride, int width, int rows, int stored,
                          zg_deal deal, vi pairs[2]) {
    const vi firsts = {0, 0x04040404, 0x08080808, 0x0c0c0c0c,
                       0, 0x04040404, 0x08080808, 0x0c0c0c0c};
    vi column = (vi)_mm256_shuffle_epi8((__m256i)deal.column, (__m256i)firsts);
    vi pattern = column + column + 0x03020100, dealt[WINDOW_SIDE];
    ZG_UNROLLED (row, rows) {
        const uint8_t *line = first + row * stride;
        dealt[row] = deal_row(line, stored, pattern);
        if (width > WINDOW_SIDE)
            dealt[row] = choose_int(deal.right,
                                    deal_row(line + ((WINDOW_SIDE - 1) << stored), stored, pattern),
                                    dealt[row]);
    }
    pairs[0] = dealt[0];
    pairs[1] = dealt[1];
    ZG_UNROLLED (row, rows - 2) {
        pairs[0] = choose_int(reaches_row(deal, row + 1), dealt[row + 1], pairs[0]);
        pairs[1] = choose_int(reaches_row(deal, row + 1), dealt[row + 2], pairs[1]);
    }
}

ZG_INLINE void deal_floats(const uint8_t *first, size_t stride, int width, int rows, vi along,
                           vi across, vf corners[4]) {
    zg_deal deal = deal_of(along, across, width);
    ZG_UNROLLED (row, rows - 1)
        ZG_UNROLLED (i, 4) {
            const float *line = (const float *)(first + (row + i / 2) * stride);
            __m256i column = (__m256i)(deal.column + i % 2);
            vf dealt = _mm256_permutevar8x32_ps(_mm256_loadu_ps(line), column);
            if (width > WINDOW_SIDE)
                dealt = choose(
                    deal.right,
                    _mm256_permutevar8x32_ps(_mm256_loadu_ps(line + WINDOW_SIDE - 1), column),
                    dealt);
            corners[i] = row == 0 ? dealt : choose(reaches_row(deal, row), dealt, corners[i]);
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
