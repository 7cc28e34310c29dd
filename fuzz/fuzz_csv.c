/* A table of marks, plain or gzipped. */
#include "whole_marks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_whole_marks("marks.csv", data, size);
    return 0;
}
