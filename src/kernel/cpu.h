/* The kernels as the CPU runs them: cpu.c, compiled once for each instruction set. */
#ifndef ZG_KERNEL_CPU_H
#define ZG_KERNEL_CPU_H

#include "kernel/program.h"

enum { ZG_CPU_TILE_PIXELS = 128 * 64 };

/* A cast of rays needs this many words of `bundles` for each pixel, and for each tap there. */
enum { ZG_BUNDLE_WORDS = 16, ZG_RAY_WORDS = 17 };

enum { ZG_TURNED_SLOTS = 8, ZG_TURNED_VOXELS = 40 * 40 * 40 };

/* A worker's copies of the slots in use, for window.h. */
typedef struct zg_turned {
    _Alignas(64) uint16_t voxels[ZG_TURNED_SLOTS][ZG_TURNED_VOXELS];
    const zg_slot *slots[ZG_TURNED_SLOTS];
    int oldest, pays;
} zg_turned;

/* Runs a step on so many columns and rows of the tile that `memory` names. */
typedef void zg_cpu_kernel(const zg_memory *memory, int step_at, int columns, int rows);

zg_cpu_kernel zg_kernel_avx512, zg_kernel_avx2, zg_kernel_portable;

#endif
