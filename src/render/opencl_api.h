/* The OpenCL library, opened at run time, and the devices that it finds. */
#ifndef ZG_RENDER_OPENCL_API_H
#define ZG_RENDER_OPENCL_API_H

#include "base/dynamic.h"
#include "render/opencl.h"

// clang-format off
#define ZG_OPENCL_FUNCTIONS(X)                                                                     \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)                  \
    X(clCreateContext) X(clReleaseContext) X(clCreateCommandQueue) X(clReleaseCommandQueue)        \
    X(clCreateBuffer) X(clReleaseMemObject) X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject)       \
    X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer)                          \
    X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram)                    \
    X(clGetProgramInfo) X(clGetProgramBuildInfo) X(clReleaseProgram)                               \
    X(clCreateKernel) X(clGetKernelWorkGroupInfo) X(clSetKernelArg) X(clReleaseKernel)             \
    X(clEnqueueNDRangeKernel) X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList)       \
    X(clFlush) X(clFinish) X(clWaitForEvents) X(clGetEventProfilingInfo) X(clReleaseEvent)
// clang-format on

typedef struct {
    ZG_OPENCL_FUNCTIONS(ZG_DYNAMIC_MEMBER)
} zg_opencl_functions;

/* Valid once zg_opencl_list has succeeded. */
extern const zg_opencl_functions *const zg_cl;

/* Turns a result code into an error that says what was being done, such as "uploading bricks". */
zg_status zg_opencl_check(cl_int code, const char *doing, zg_error *err);

/* An open device. */
typedef struct {
    zg_opencl_info info;
    cl_context context;
} zg_opencl_context;

/* Device memory that is replaced, contents lost, when it has to grow. */
typedef struct {
    cl_mem memory;
    size_t bytes;
    void *host; /* if it is pinned: where the host reads and writes it */
} zg_opencl_buffer;

zg_status zg_opencl_reserve(const zg_opencl_context *device, zg_opencl_buffer *buffer, size_t bytes,
                            zg_error *err);

/* Host memory that the device can copy to and from without the driver's help, and so in the
 * background. */
zg_status zg_opencl_reserve_pinned(const zg_opencl_context *device, cl_command_queue queue,
                                   zg_opencl_buffer *buffer, size_t bytes, zg_error *err);

/* `queue` is needed only for a pinned buffer. */
void zg_opencl_release(cl_command_queue queue, zg_opencl_buffer *buffer);

/* Waits for `*event`, if there is one, and releases it. */
zg_status zg_opencl_await(cl_event *event, const char *doing, zg_error *err);

/* Likewise, on a profiled queue: returns how long its command ran. */
double zg_opencl_seconds(cl_event *event);

#endif
