/* Little-endian integers at any alignment. */
#ifndef ZG_STORE_BYTES_H
#define ZG_STORE_BYTES_H

#include <stdint.h>

static inline uint32_t zg_load16(const uint8_t *at) {
    return (uint32_t)at[0] | (uint32_t)at[1] << 8;
}

static inline uint32_t zg_load32(const uint8_t *at) {
    return zg_load16(at) | zg_load16(at + 2) << 16;
}

static inline uint64_t zg_load64(const uint8_t *at) {
    return zg_load32(at) | (uint64_t)zg_load32(at + 4) << 32;
}

#endif
