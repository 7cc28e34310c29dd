#include "render/device.h"

#include <string.h>

#include <ziggurat/render.h>

zg_status zg_device_open(const char *name, double samples, int threads, zg_cache *cache,
                         zg_device **device, zg_error *err) {
    (void)samples, (void)threads;
    if (strncmp(name, "cpu:", 4) == 0)
        return zg_cpu_open(name + 4, cache, device, err);
    if (strcmp(name, "cpu") == 0 || strcmp(name, "auto") == 0)
        return zg_cpu_open(NULL, cache, device, err);
    return zg_fail(err, ZG_ERR_DEVICE, "no usable GPU was found");
}

zg_status zg_devices(char **json, zg_error *err) {
    *json = strdup("[{\"device\": \"cpu\"}]");
    return *json ? ZG_OK : zg_out_of_memory(err);
}
