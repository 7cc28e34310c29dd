/* demo:organoid, a generated light-sheet recording of a budding organoid. */
#ifndef ZG_DEMO_ORGANOID_H
#define ZG_DEMO_ORGANOID_H

#include "image/image.h"

zg_status zg_organoid_open(zg_image **image, zg_error *err);

#endif
