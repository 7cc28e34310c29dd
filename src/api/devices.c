#include <stdio.h>

#include <ziggurat/render.h>

#include "base/json_write.h"
#include "render/opencl.h"

static json_object *put_device(zg_json_writer *out, const char *option, const char *type,
                               const char *name, const char *unusable) {
    json_object *device = zg_json_put(out, out->root, nullptr, json_object_new_object());
    zg_json_put_text(out, device, "device", option);
    zg_json_put_text(out, device, "type", type);
    zg_json_put_text(out, device, "name", name);
    zg_json_put(out, device, "usable", json_object_new_boolean(!unusable));
    if (unusable)
        zg_json_put_text(out, device, "reason", unusable);
    return device;
}

static zg_status put_cpu(zg_json_writer *out, zg_error *err) {
    zg_cache *cache = nullptr;
    zg_device *cpu = nullptr;
    ZG_TRY(zg_cache_open(0, &cache, err));
    zg_status status = zg_cpu_open(nullptr, cache, &cpu, err);
    if (status == ZG_OK) {
        put_device(out, "cpu", "cpu", cpu->name, nullptr);
        cpu->close(cpu);
    }
    zg_cache_close(&cache);
    return status;
}

static void put_opencl(zg_json_writer *out) {
    zg_opencl_info devices[ZG_MOST_OPENCL_DEVICES];
    int count = 0;
    zg_error cause = {ZG_OK, "no OpenCL device is a usable GPU"};
    zg_opencl_list(devices, &count, &cause);
    const zg_opencl_info *best = zg_opencl_best_gpu(devices, count);
    put_device(out, "gpu", "gpu", best ? best->name : nullptr, best ? nullptr : cause.message);
    for (const zg_opencl_info *info = devices; info < devices + count; info++) {
        char option[ZG_NAME_SIZE];
        snprintf(option, sizeof option, "opencl:%d", info->index);
        json_object *device = put_device(out, option, info->type, info->name, info->unusable);
        zg_json_put_text(out, device, "platform", info->platform);
        zg_json_put_text(out, device, "version", info->version);
        zg_json_put_text(out, device, "driver", info->driver);
        zg_json_put_number(out, device, "memory", (double)info->memory);
    }
}

zg_status zg_devices(char **json, zg_error *err) {
    zg_json_writer out = {json_object_new_array(), false};
    zg_status status = put_cpu(&out, err);
    if (status != ZG_OK) {
        json_object_put(out.root);
        return status;
    }
    put_opencl(&out);
    return zg_json_finish(&out, json, err);
}
