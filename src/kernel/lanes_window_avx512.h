/* Windows (window.h) in AVX-512: a permute deals out the voxels of two vectors. */
#ifndef ZG_KERNEL_LANES_WINDOW_AVX512_H
#define ZG_KERNEL_LANES_WINDOW_AVX512_H

/* Widths and heights, cheapest first. */
#define ZG_EACH_WINDOW(EACH, with)                                                                 \
    EACH(with, 8, 4)                                                                               \
    EACH(with, 8, 5)                                                                               \
    EACH(with, 8, 6) EACH(with, 8, 8) EACH(with, 16, 8) EACH(with, 16, 10) EACH(with, 16, 12)

/* In each half of a word, the two bytes from `first` on. */
ZG_INLINE __m512i repeat_bytes(vi words, int first) {
    __m128i own = _mm_setr_epi32(0, 0x04040404, 0x08080808, 0x0c0c0c0c);
    return _mm512_shuffle_epi8((__m512i)words, (__m512i)((vi)_mm512_broadcast_i32x4(own) +
                                                         (0x01000100 + first * 0x01010101)));
}

/* The places in the window of a lane's two pairs of voxels. */
typedef struct {
    vi places[2];
} zg_deal;

ZG_INLINE zg_deal deal_of(vi along, vi across, int width) {
    enum { SECOND_IF_THIRD_ELSE_FIRST = 0xd8 };
    vi place = (vi)_mm512_ternarylogic_epi32((__m512i)(across * width), (__m512i)along,
                                             _mm512_set1_epi32((width << ZG_FIXED_BITS) - 1),
                                             SECOND_IF_THIRD_ELSE_FIRST);
    vi upper = (vi)_mm512_srli_epi16(repeat_bytes(place, 2), ZG_FIXED_BITS - 16) + 0x10000;
    return (zg_deal){{upper, upper + width * 0x10001}};
}

ZG_INLINE __m256i load_wide_row(const uint8_t *first, int stored) {
    return stored == ZG_STORED_U8 ? _mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)first))
                                  : _mm256_loadu_si256((const __m256i *)first);
}

/* As many of `count` rows as fit. */
ZG_INLINE __m512i load_rows(const uint8_t *first, size_t stride, int width, int count, int stored) {
    if (width > WINDOW_SIDE)
        return _mm512_inserti64x4(_mm512_castsi256_si512(load_wide_row(first, stored)),
                                  load_wide_row(first + stride, stored), 1);
    __m512i rows = _mm512_castsi128_si512(load_row(first, stored));
    if (count > 1)
        rows = _mm512_inserti32x4(rows, load_row(first + stride, stored), 1);
    if (count > 2)
        rows = _mm512_inserti32x4(rows, load_row(first + 2 * stride, stored), 2);
    if (count > 3)
        rows = _mm512_inserti32x4(rows, load_row(first + 3 * stride, stored), 3);
    return rows;
}

ZG_INLINE void deal_pairs(const uint8_t *first, size_t stride, int width, int rows, int stored,
                          zg_deal deal, vi pairs[2]) {
    const int each = 32 / width;
    if (width == WINDOW_SIDE && rows <= each + 1) {
        /* Places wrap around, so a fifth row can stand in for the first. */
        __m512i top = load_rows(first, stride, width, each, stored), bottom = top;
        if (rows > each)
            bottom = _mm512_inserti32x4(top, load_row(first + each * stride, stored), 0);
        pairs[0] = (vi)_mm512_permutexvar_epi16((__m512i)deal.places[0], top);
        pairs[1] = (vi)_mm512_permutexvar_epi16((__m512i)deal.places[1], bottom);
        return;
    }
    ZG_UNROLLED (part, (rows + 2 * each - 1) / (2 * each)) {
        int row = 2 * each * part, left = rows - row;
        __m512i top = load_rows(first + row * stride, stride, width, left, stored), bottom = top;
        if (left > each)
            bottom = load_rows(first + (row + each) * stride, stride, width, left - each, stored);
        ZG_UNROLLED (i, 2) {
            vi dealt = (vi)_mm512_permutex2var_epi16(top, (__m512i)deal.places[i], bottom);
            vm here = _mm512_cmpge_epi32_mask((__m512i)deal.places[i],
                                              _mm512_set1_epi32(row * width << 16));
            pairs[i] = part == 0 ? dealt : choose_int(here, dealt, pairs[i]);
        }
    }
}

ZG_INLINE __m512 load_float_rows(const uint8_t *first, size_t stride, int width, int count) {
    if (width > WINDOW_SIDE)
        return _mm512_loadu_ps(first);
    __m512 rows = _mm512_castps256_ps512(_mm256_loadu_ps((const float *)first));
    return count > 1 ? _mm512_insertf32x8(rows, _mm256_loadu_ps((const float *)(first + stride)), 1)
                     : rows;
}

/* The corners of each lane's square. */
ZG_INLINE void deal_floats(const uint8_t *first, size_t stride, int width, int rows, vi along,
                           vi across, vf corners[4]) {
    const int each = 16 / width;
    vi place = (along >> ZG_FIXED_BITS) + (across >> ZG_FIXED_BITS) * width;
    ZG_UNROLLED (part, (rows + 2 * each - 1) / (2 * each)) {
        int row = 2 * each * part, left = rows - row;
        __m512 top = load_float_rows(first + row * stride, stride, width, left), bottom = top;
        if (left > each)
            bottom = load_float_rows(first + (row + each) * stride, stride, width, left - each);
        int count = left == 1 ? 2 : 4; /* the last row is no square's top */
        ZG_UNROLLED (i, count) {
            int corner = 3 - i, below = corner / 2 * width;
            vf dealt = _mm512_permutex2var_ps(top, (__m512i)(place + below + corner % 2), bottom);
            vm here =
                _mm512_cmpge_epi32_mask((__m512i)place, _mm512_set1_epi32(row * width - below));
            corners[corner] = part == 0 ? dealt : choose(here, dealt, corners[corner]);
        }
    }
}

ZG_INLINE vi pair_weights(vi along) {
    __m512i both = (__m512i)(((vi)repeat_bytes(along, 1) & 0x7fffffff) | 0x8000);
    return (vi)_mm512_mask_sub_epi16(both, 0xaaaaaaaa, _mm512_setzero_si512(), both);
}

ZG_INLINE vi mix_pairs(vi pairs, vi weights) {
    return (vi)_mm512_madd_epi16((__m512i)pairs, (__m512i)weights);
}

/* Eight voxels of every eighth line, as 16-bit words. */
typedef __m512i zg_strip;
#define interleave_low _mm512_unpacklo_epi16
#define interleave_high _mm512_unpackhi_epi16

ZG_INLINE zg_strip load_strip(const uint8_t *first, size_t stride, int stored) {
    return load_rows(first, stride, WINDOW_SIDE, 4, stored);
}

#endif
