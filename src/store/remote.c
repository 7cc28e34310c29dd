#include "store/backend.h"

zg_status zg_remote_open(const char *address, zg_store **store, zg_error *err) {
    (void)address, (void)store;
    return zg_fail(err, ZG_ERR_UNSUPPORTED, "remote stores are not supported yet");
}
