#include "api/engine.h"

const zg_demo zg_demos[] = {
    {0},
};
