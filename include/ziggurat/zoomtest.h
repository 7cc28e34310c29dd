#ifndef ZIGGURAT_ZOOMTEST_H
#define ZIGGURAT_ZOOMTEST_H

#include "scene.h"

#endif
