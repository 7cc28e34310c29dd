/* An OpenCL layer that disguises a device, so that tests reach what only GPUs and their failures
 * do. Name it in $OPENCL_LAYERS. These variables shape the disguise:
 *
 *     DISGUISE_GPU     the device is a GPU, with as much room for arguments as NVIDIA's
 *     DISGUISE_UNITS   its compute units, at 1 GHz
 *     DISGUISE_BUFFER  bytes in the largest buffer
 *     DISGUISE_FAIL    "build" or "launch": that call fails
 *     DISGUISE_LOG     a file that gets a line for each compilation, upload and launch */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *real;

static int fails(const char *call) {
    const char *chosen = getenv("DISGUISE_FAIL");
    return chosen && strcmp(chosen, call) == 0;
}

static void note(const char *call, size_t amount) {
    const char *path = getenv("DISGUISE_LOG");
    FILE *log = path ? fopen(path, "a") : nullptr;
    if (log) {
        fprintf(log, "%s %zu\n", call, amount);
        fclose(log);
    }
}

static cl_int describe(cl_device_id device, cl_device_info what, size_t size, void *value,
                       size_t *length) {
    cl_int code = real->clGetDeviceInfo(device, what, size, value, length);
    const char *units = getenv("DISGUISE_UNITS"), *buffer = getenv("DISGUISE_BUFFER");
    if (value && what == CL_DEVICE_TYPE)
        *(cl_device_type *)value = getenv("DISGUISE_GPU") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
    if (value && what == CL_DEVICE_MAX_PARAMETER_SIZE && getenv("DISGUISE_GPU"))
        *(size_t *)value = 4096;
    if (value && what == CL_DEVICE_NAME)
        snprintf(value, size, "Disguised");
    if (value && what == CL_DEVICE_VENDOR_ID)
        *(cl_uint *)value = 0;
    if (value && what == CL_DEVICE_MAX_CLOCK_FREQUENCY)
        *(cl_uint *)value = 1000;
    if (value && what == CL_DEVICE_MAX_COMPUTE_UNITS)
        *(cl_uint *)value = units ? (cl_uint)strtoul(units, nullptr, 10) : 100;
    if (value && what == CL_DEVICE_MAX_MEM_ALLOC_SIZE && buffer)
        *(cl_ulong *)value = strtoull(buffer, nullptr, 10);
    return code;
}

static cl_program from_source(cl_context context, cl_uint count, const char **texts,
                              const size_t *lengths, cl_int *code) {
    static const char *broken = "#error the disguise broke this";
    note("compile", count);
    return fails("build") ? real->clCreateProgramWithSource(context, 1, &broken, nullptr, code)
                          : real->clCreateProgramWithSource(context, count, texts, lengths, code);
}

static cl_int upload(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                     size_t size, const void *data, cl_uint count, const cl_event *after,
                     cl_event *event) {
    note("upload", size);
    return real->clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, data, count, after,
                                      event);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *start,
                     const size_t *size, const size_t *group, cl_uint count, const cl_event *after,
                     cl_event *event) {
    note("launch", size[0] * size[1]);
    return fails("launch") ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                           : real->clEnqueueNDRangeKernel(queue, kernel, axes, start, size, group,
                                                          count, after, event);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    if (param_value && param_value_size >= sizeof(cl_layer_api_version))
        *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    static const cl_icd_dispatch disguised = {.clGetDeviceInfo = describe,
                                              .clCreateProgramWithSource = from_source,
                                              .clEnqueueWriteBuffer = upload,
                                              .clEnqueueNDRangeKernel = launch};
    cl_uint known = sizeof disguised / sizeof(void *);
    real = target_dispatch;
    *layer_dispatch_ret = &disguised;
    *num_entries_ret = num_entries < known ? num_entries : known;
    return CL_SUCCESS;
}
