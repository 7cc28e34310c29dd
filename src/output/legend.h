/* The panel that says what the colours of marks mean. */
#ifndef ZG_OUTPUT_LEGEND_H
#define ZG_OUTPUT_LEGEND_H

#include "output/canvas.h"
#include "render/overlay.h"

/* Draws it at the right edge from row `*top`, which it moves below the panel. */
zg_status zg_legend_draw(const zg_legend *legend, const zg_canvas *canvas, int *top, zg_error *err);

#endif
