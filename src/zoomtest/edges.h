/* A hard, straight edge, such as the end of the data, jumps by whole pixels as a zoom moves it. In
 * the difference of a pair that is a line or two, which can outweigh all else in a region. */
#ifndef ZG_ZOOMTEST_EDGES_H
#define ZG_ZOOMTEST_EDGES_H

#include "zoomtest/gauge.h"

/* For each region, how many levels of its tone or struct such lines account for. */
void zg_edge_allowances(const zg_gauge *gauge, const zg_plane *difference, double *allowances);

#endif
