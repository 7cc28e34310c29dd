#include "ome/graph.h"

#include <stdlib.h>
#include <string.h>

#include "ome/multiscale.h"
#include "ome/transform.h"

zg_status zg_graph_add(zg_graph *graph, const zg_node *node, json_object *owner, zg_error *err) {
    json_object *systems = zg_json_get(owner, "coordinateSystems");
    json_object *transforms = zg_json_get(owner, "coordinateTransformations");
    size_t system_total = (size_t)graph->system_count + zg_json_count(systems);
    size_t edge_total = (size_t)graph->edge_count + zg_json_count(transforms);
    if (system_total > ZG_GRAPH_MAX_SYSTEMS || edge_total > ZG_GRAPH_MAX_SYSTEMS)
        return zg_fail(err, ZG_ERR_LIMIT,
                       "there are more than %d coordinate systems or transformations, the limit",
                       ZG_GRAPH_MAX_SYSTEMS);
    zg_graph_system *more_systems =
        reallocarray(graph->systems, system_total + 1, sizeof *more_systems);
    if (!more_systems)
        return zg_out_of_memory(err);
    graph->systems = more_systems;
    zg_graph_edge *more_edges = reallocarray(graph->edges, edge_total + 1, sizeof *more_edges);
    if (!more_edges)
        return zg_out_of_memory(err);
    graph->edges = more_edges;

    json_object *intrinsic =
        zg_json_get(owner, "datasets") ? zg_multiscale_intrinsic(owner) : nullptr;
    for (size_t i = 0; i < zg_json_count(systems); i++) {
        json_object *system = zg_json_at(systems, i);
        const char *name = zg_json_text(zg_json_get(system, "name"));
        graph->systems[graph->system_count++] =
            (zg_graph_system){node->path, name ? name : "", zg_json_get(system, "axes"),
                              system && system == intrinsic};
    }
    for (size_t i = 0; i < zg_json_count(transforms); i++)
        graph->edges[graph->edge_count++] =
            (zg_graph_edge){zg_json_at(transforms, i), node->path, {-1, -1}};
    return ZG_OK;
}

void zg_graph_clear(zg_graph *graph) {
    free(graph->systems);
    free(graph->edges);
    *graph = (zg_graph){.reader = graph->reader};
}

int zg_graph_find(const zg_graph *graph, const char *path, const char *name) {
    for (int i = 0; i < graph->system_count; i++) {
        const zg_graph_system *system = &graph->systems[i];
        if (!strcmp(system->path, path) && (name ? !strcmp(system->name, name) : system->intrinsic))
            return i;
    }
    return -1;
}

/* An end is {"path", "name"} or, in drafts, one string that may be either. */
static int find_end(const zg_graph *graph, const zg_graph_edge *edge, const char *key) {
    json_object *end = zg_json_get(edge->transform, key), *relative = zg_json_get(end, "path");
    const char *name = zg_transform_end_name(edge->transform, key);
    int own = name && !relative ? zg_graph_find(graph, edge->path, name) : -1;
    char path[ZG_KEY_SIZE];
    if (own >= 0 || zg_ome_path(edge->path, relative ? relative : end, key, path, nullptr) != ZG_OK)
        return own;
    return zg_graph_find(graph, path, relative ? name : nullptr);
}

void zg_graph_link(zg_graph *graph) {
    for (int i = 0; i < graph->edge_count; i++) {
        zg_graph_edge *edge = &graph->edges[i];
        edge->ends[0] = find_end(graph, edge, "input");
        edge->ends[1] = find_end(graph, edge, "output");
    }
}

/* The map that leaves the edge's end number `from`. */
static zg_status cross(const zg_graph *graph, const zg_graph_edge *edge, int from, zg_matrix *map,
                       zg_error *err) {
    zg_ome_axes axes[2];
    for (int end = 0; end < 2; end++)
        ZG_TRY(zg_ome_axes_parse(graph->systems[edge->ends[end]].axes, &axes[end], err));
    json_object *stated_inverse = from == 1 ? zg_json_get(edge->transform, "inverse") : nullptr;
    int input = stated_inverse != nullptr;
    zg_transform_ends ends = {graph->reader, edge->path, &axes[input], &axes[!input]};
    if (from == input)
        return zg_transform_parse(stated_inverse ? stated_inverse : edge->transform, &ends, map,
                                  err);
    zg_matrix forward;
    ZG_TRY(zg_transform_parse(edge->transform, &ends, &forward, err));
    if (!zg_matrix_invert(&forward, map))
        return zg_fail(err, ZG_ERR_FORMAT, "the transformation into \"%s\" has no inverse",
                       graph->systems[edge->ends[1]].name);
    return ZG_OK;
}

typedef struct {
    int system;
    zg_matrix map; /* from the start */
} visit;

/* Breadth first. `visits` starts with one entry. */
static zg_status search(const zg_graph *graph, visit *visits, bool *seen, int to, zg_matrix *map,
                        zg_error *err) {
    zg_status blocked = ZG_OK;
    for (int next = 0, count = 1; next < count; next++) {
        if (visits[next].system == to) {
            *map = visits[next].map;
            return ZG_OK;
        }
        for (int i = 0; i < 2 * graph->edge_count; i++) {
            const zg_graph_edge *edge = &graph->edges[i / 2];
            int from = i % 2, other = edge->ends[!from];
            if (edge->ends[from] != visits[next].system || other < 0 || seen[other])
                continue;
            zg_matrix step;
            zg_status status = cross(graph, edge, from, &step, err);
            if (status != ZG_OK) {
                blocked = status == ZG_ERR_NOT_FOUND ? ZG_ERR_FORMAT : status;
                continue;
            }
            seen[other] = true;
            visits[count++] = (visit){other, zg_matrix_then(&visits[next].map, &step)};
        }
    }
    if (blocked != ZG_OK)
        return blocked;
    return zg_fail(err, ZG_ERR_NOT_FOUND, "no transformation leads to the coordinate system \"%s\"",
                   graph->systems[to].name);
}

zg_status zg_graph_route(const zg_graph *graph, int from, int to, zg_matrix *map, zg_error *err) {
    zg_ome_axes start;
    ZG_TRY(zg_ome_axes_parse(graph->systems[from].axes, &start, err));
    visit *visits = malloc((size_t)graph->system_count * sizeof *visits);
    if (!visits)
        return zg_out_of_memory(err);
    bool seen[ZG_GRAPH_MAX_SYSTEMS] = {};
    visits[0] = (visit){from, zg_matrix_identity(start.rank)};
    seen[from] = true;
    zg_status status = search(graph, visits, seen, to, map, err);
    free(visits);
    return status;
}
