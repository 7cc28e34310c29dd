/* The kernels, compiled on first use for the kinds of step that a job has. */
#ifndef ZG_RENDER_OPENCL_PROGRAMS_H
#define ZG_RENDER_OPENCL_PROGRAMS_H

#include "render/opencl_api.h"

typedef struct zg_opencl_program {
    struct zg_opencl_program *next;
    char options[256];
    bool by_value; /* its last argument is a zg_short_cast */
    cl_kernel kernel;
    size_t group[2]; /* columns and rows of a work group */
} zg_opencl_program;

/* Work groups are never larger than this, and always divide it. */
enum { ZG_GROUP_COLUMNS = 16, ZG_GROUP_ROWS = 16 };

/* Finds the program for the step that starts at `step` in `*programs`, or adds it. `features` are
 * those of the step and its slots. */
zg_status zg_opencl_program_for(const zg_opencl_context *device, const int32_t *step, int features,
                                zg_opencl_program **programs, const zg_opencl_program **program,
                                zg_error *err);
void zg_opencl_programs_close(zg_opencl_program **programs);

#endif
