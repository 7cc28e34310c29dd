/* A neuron trace. */
#include "whole_marks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_whole_marks("marks.swc", data, size);
    return 0;
}
