/* The options of marks layers. */
#include "scene/options.h"

const zg_option zg_marks_options[] = {
    {0},
};
