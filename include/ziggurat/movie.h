#ifndef ZIGGURAT_MOVIE_H
#define ZIGGURAT_MOVIE_H

#include "scene.h"

#endif
