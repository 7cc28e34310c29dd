/* Ziggurat draws multiscale images, labels and marks. This header includes the whole API. */
#ifndef ZIGGURAT_H
#define ZIGGURAT_H

#include "engine.h"
#include "error.h"
#include "inspect.h"
#include "marks.h"
#include "movie.h"
#include "render.h"
#include "scene.h"
#include "source.h"
#include "zoomtest.h"

#endif
