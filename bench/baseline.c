/* Times baseline.cl on the benchmark scene, on the best GPU or else the first OpenCL device.
 *
 *     bench_baseline STORE mip|composite baseline.cl OUT.pgm
 *
 * The store is a cube of uint16. The figure is the kernel alone: the mean over the eight views of
 * each view's median. */
#include <dlfcn.h>
#include <string.h>

#include "image/region.h"
#include "ome/ome.h"
#include "render/opencl_api.h"
#include "tool.h"

enum { SIDE = 1024, VIEWS = 8, LAPS = 9, SOURCE_ROOM = 16384 };

static constexpr double PIXEL_SIZE = 0.7295 / 512;
static constexpr double FIRST_AZIMUTH = 22.5;
static constexpr double ELEVATION = 25;

static void check_cl(cl_int code) {
    check(zg_opencl_check(code, "running the baseline", &error));
}

/* Ziggurat itself has no use for images, so it does not load this function. */
static cl_mem load_volume(cl_context context, const char *store, size_t *edge) {
    typeof(clCreateImage) *create_image = nullptr;
    *(void **)&create_image = dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "clCreateImage");
    zg_io io = {.buffer_bytes = (size_t)1 << 30};
    zg_ome_source source;
    check(zg_ome_open(store, &io, &source, &error));
    const zg_image *image = source.images[0];
    zg_region all = {{0}, {0}};
    memcpy(all.size, image->levels[0].shape, sizeof all.size);
    uint16_t *voxels =
        allocate((size_t)zg_region_strides(&all, image->rank, nullptr), sizeof *voxels);
    check(zg_region_read(image, 0, &all, voxels, &io, &error));
    *edge = (size_t)all.size[image->rank - 1];
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                           .image_width = *edge,
                           .image_height = (size_t)all.size[image->rank - 2],
                           .image_depth = (size_t)all.size[image->rank - 3]};
    cl_int code = CL_SUCCESS;
    cl_mem volume = create_image(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                 &(cl_image_format){CL_R, CL_UNORM_INT16}, &shape, voxels, &code);
    check_cl(code);
    free(voxels);
    return volume;
}

static cl_kernel build_kernel(cl_context context, const char *path, bool composite) {
    static char text[SOURCE_ROOM];
    FILE *file = fopen(path, "r");
    check(file && fread(text, 1, sizeof text - 1, file)
              ? ZG_OK
              : zg_fail(&error, ZG_ERR_IO, "cannot read %s", path));
    fclose(file);
    cl_int code = CL_SUCCESS;
    cl_program program =
        zg_cl->clCreateProgramWithSource(context, 1, &(const char *){text}, nullptr, &code);
    check_cl(code);
    check_cl(zg_cl->clBuildProgram(program, 0, nullptr, composite ? "-DCOMPOSITE" : "", nullptr,
                                   nullptr));
    cl_kernel kernel = zg_cl->clCreateKernel(program, "cast", &code);
    check_cl(code);
    return kernel;
}

static void aim(cl_kernel kernel, int view, double pixel) {
    double a = (FIRST_AZIMUTH + view * 360.0 / VIEWS) * M_PI / 180, e = ELEVATION * M_PI / 180;
    const cl_float4 axes[] = {
        {{cos(a) * pixel, 0, -sin(a) * pixel}},
        {{-sin(a) * sin(e) * pixel, cos(e) * pixel, -cos(a) * sin(e) * pixel}},
        {{sin(a) * cos(e), sin(e), cos(a) * cos(e)}}};
    for (cl_uint i = 0; i < ZG_COUNT(axes); i++)
        check_cl(zg_cl->clSetKernelArg(kernel, 2 + i, sizeof axes[i], &axes[i]));
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double mean_seconds(cl_command_queue queue, cl_kernel kernel, double pixel) {
    double seconds[VIEWS][LAPS], sum = 0;
    for (int i = LAPS * VIEWS - 1; i >= 0; i--) { /* view 0 is drawn last */
        cl_event event = nullptr;
        aim(kernel, i % VIEWS, pixel);
        check_cl(zg_cl->clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, (size_t[]){SIDE, SIDE},
                                               (size_t[]){8, 16}, 0, nullptr, &event));
        seconds[i % VIEWS][i / VIEWS] = zg_opencl_seconds(&event);
    }
    for (int view = 0; view < VIEWS; view++) {
        qsort(seconds[view], LAPS, sizeof(double), ascending);
        sum += seconds[view][LAPS / 2];
    }
    return sum / VIEWS;
}

static void save_picture(cl_command_queue queue, cl_mem out, const char *path) {
    static cl_uchar4 pixels[SIDE * SIDE];
    check_cl(zg_cl->clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof pixels, pixels, 0, nullptr,
                                        nullptr));
    FILE *file = fopen(path, "wb");
    check(file ? ZG_OK : zg_fail(&error, ZG_ERR_IO, "cannot write %s", path));
    fprintf(file, "P5 %d %d 255\n", SIDE, SIDE);
    for (size_t i = 0; i < ZG_COUNT(pixels); i++)
        fputc(pixels[i].s[0], file);
    fclose(file);
}

int main(int argc, char **argv) {
    if (argc != 5)
        check(zg_fail(&error, ZG_ERR_USAGE, "usage: %s STORE MODE baseline.cl OUT.pgm", argv[0]));
    static zg_opencl_info devices[ZG_MOST_OPENCL_DEVICES];
    int count = 0;
    check(zg_opencl_list(devices, &count, &error));
    const zg_opencl_info *info = zg_opencl_best_gpu(devices, count);
    info = info ? info : devices;
    cl_int code = CL_SUCCESS;
    cl_context context = zg_cl->clCreateContext(nullptr, 1, &info->id, nullptr, nullptr, &code);
    check_cl(code);
    cl_command_queue queue =
        zg_cl->clCreateCommandQueue(context, info->id, CL_QUEUE_PROFILING_ENABLE, &code);
    check_cl(code);
    size_t edge = 0;
    cl_mem volume = load_volume(context, argv[1], &edge);
    cl_mem out = zg_cl->clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof(cl_uchar4) * SIDE * SIDE,
                                       nullptr, &code);
    check_cl(code);
    cl_kernel kernel = build_kernel(context, argv[3], strcmp(argv[2], "composite") == 0);
    check_cl(zg_cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&volume));
    check_cl(zg_cl->clSetKernelArg(kernel, 1, sizeof(cl_mem), (void *)&out));
    double seconds = mean_seconds(queue, kernel, PIXEL_SIZE * (double)edge);
    save_picture(queue, out, argv[4]);
    printf("{\"ms\": %.4f, \"note\": \"%s\"}\n", 1e3 * seconds, info->name);
    return 0;
}
