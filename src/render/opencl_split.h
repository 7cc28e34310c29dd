/* Cutting a job into launches: short enough that a display driver's watchdog never fires, and into
 * enough bands that one is read back while the next is drawn. */
#ifndef ZG_RENDER_OPENCL_SPLIT_H
#define ZG_RENDER_OPENCL_SPLIT_H

#include "render/opencl.h"

/* The pixels of one launch: whole work groups. */
typedef struct {
    int columns, rows;
} zg_launch_size;

zg_launch_size zg_opencl_split(const zg_opencl_info *info, const zg_job *job, bool overlap);

#endif
