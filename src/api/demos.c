#include "api/engine.h"
#include "demo/organoid.h"

const zg_demo zg_demos[] = {
    {"demo:organoid", .open_image = zg_organoid_open},
    {0},
};
