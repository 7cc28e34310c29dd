#ifndef ZIGGURAT_MARKS_H
#define ZIGGURAT_MARKS_H

#include "scene.h"

#endif
