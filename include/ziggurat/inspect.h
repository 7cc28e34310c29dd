#ifndef ZIGGURAT_INSPECT_H
#define ZIGGURAT_INSPECT_H

#include "scene.h"

#endif
