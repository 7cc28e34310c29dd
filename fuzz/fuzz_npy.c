/* An array of points. */
#include "whole_marks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_whole_marks("marks.npy", data, size);
    return 0;
}
