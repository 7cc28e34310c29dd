/* A zip archive that holds an array. */
#include "scratch.h"
#include "whole_array.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_whole_array(scratch_write("store.zip", data, size));
    return 0;
}
