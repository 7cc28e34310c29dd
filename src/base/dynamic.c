#include "base/dynamic.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static zg_status load_file(zg_dynamic_library *library, const char *file, zg_error *err) {
    void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        return zg_fail(err, ZG_ERR_UNSUPPORTED, "cannot load a library: %s", dlerror());
    for (size_t i = 0; library->names[i]; i++) {
        void *function = dlsym(handle, library->names[i]);
        if (!function) {
            dlclose(handle);
            return zg_fail(err, ZG_ERR_UNSUPPORTED, "%s is too old: it lacks %s", library->file,
                           library->names[i]);
        }
        memcpy((char *)library->functions + i * sizeof function, &function, sizeof function);
    }
    __atomic_store_n(&library->loaded, true, __ATOMIC_RELEASE);
    return ZG_OK;
}

/* The system's library comes first: it knows where the system keeps its certificates. A Python
 * wheel carries its own under another name, which only a stub beside this code knows. */
static zg_status load(zg_dynamic_library *library, zg_error *err) {
    zg_status status = load_file(library, library->file, err);
#ifdef ZG_WHEEL
    char stub[128];
    snprintf(stub, sizeof stub, "$ORIGIN/with-%.*s.so", (int)strcspn(library->file, "."),
             library->file);
    if (status != ZG_OK && load_file(library, stub, nullptr) == ZG_OK)
        return ZG_OK;
#endif
    return status;
}

zg_status zg_dynamic_load(zg_dynamic_library *library, zg_error *err) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (__atomic_load_n(&library->loaded, __ATOMIC_ACQUIRE))
        return ZG_OK;
    pthread_mutex_lock(&lock);
    zg_status status = library->loaded ? ZG_OK : load(library, err);
    pthread_mutex_unlock(&lock);
    return status;
}
