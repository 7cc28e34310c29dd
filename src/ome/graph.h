/* OME-Zarr 0.6 coordinate systems, and the transformations that join them. */
#ifndef ZG_OME_GRAPH_H
#define ZG_OME_GRAPH_H

#include "ome/axes.h"
#include "ome/matrix.h"

enum { ZG_GRAPH_MAX_SYSTEMS = 4096 };

typedef struct {
    const char *path, *name; /* of the group that defines it, and its own */
    json_object *axes;
    bool intrinsic;
} zg_graph_system;

typedef struct {
    json_object *transform;
    const char *path; /* of the group that lists it */
    int ends[2];      /* input and output systems; -1 if unknown */
} zg_graph_edge;

/* Start from {.reader = ...}. It points into the hierarchy's metadata. */
typedef struct {
    const zg_ome_reader *reader;
    zg_graph_system *systems;
    zg_graph_edge *edges;
    int system_count, edge_count;
} zg_graph;

/* Adds the systems and transformations of a scene or a "multiscales" entry of `node`. */
zg_status zg_graph_add(zg_graph *graph, const zg_node *node, json_object *owner, zg_error *err);

/* Finds the ends of every transformation. Call it after the last zg_graph_add. */
void zg_graph_link(zg_graph *graph);

void zg_graph_clear(zg_graph *graph);

/* -1 if there is none. A nullptr name stands for the intrinsic system of the image at `path`. */
int zg_graph_find(const zg_graph *graph, const char *path, const char *name);

/* The map along the fewest transformations, each taken forwards or inverted. With no way at all it
 * is ZG_ERR_NOT_FOUND; otherwise a failure says what blocked the way. */
zg_status zg_graph_route(const zg_graph *graph, int from, int to, zg_matrix *map, zg_error *err);

#endif
