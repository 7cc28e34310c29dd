/* The kernels as the CPU runs them: cpu.c, compiled once for each instruction set. */
#ifndef ZG_KERNEL_CPU_H
#define ZG_KERNEL_CPU_H

#include "kernel/program.h"

/* Runs a step on the tile that `memory` names. Its size is in whole padded packets. */
typedef void zg_cpu_kernel(const zg_memory *memory, int step_at, int columns, int rows);

zg_cpu_kernel zg_kernel_avx512, zg_kernel_avx2, zg_kernel_portable;

#endif
