#include "ome/systems.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ome/fused.h"
#include "ome/graph.h"
#include "ome/labels.h"
#include "ome/levels.h"

static zg_status move_to(const zg_graph *graph, zg_multiscale *multiscale, int target,
                         zg_error *err) {
    int start = zg_graph_find(graph, multiscale->node->path, nullptr);
    if (start < 0)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "\"%s\" has no \"coordinateSystems\"",
                       multiscale->node->path);
    zg_matrix map;
    zg_ome_axes world;
    ZG_TRY(zg_graph_route(graph, start, target, &map, err));
    ZG_TRY(zg_ome_axes_parse(graph->systems[target].axes, &world, err));
    map = zg_matrix_then(&multiscale->to_system, &map);
    return zg_ome_world_place(multiscale->image, &map, &world, err);
}

/* A system of another group than `base` goes by "path/name". */
static void system_title(const zg_graph_system *system, const char *base, char out[ZG_KEY_SIZE]) {
    bool own = !strcmp(system->path, base);
    snprintf(out, ZG_KEY_SIZE, "%s%s%s", own ? "" : system->path, own ? "" : "/", system->name);
}

/* The system that the address picks; else `usual`, with a notice of the group's other systems. */
static zg_status pick_system(const zg_graph *graph, const char *base, int usual, int *picked,
                             zg_error *err) {
    char title[ZG_KEY_SIZE], list[ZG_OME_LIST_SIZE];
    for (*picked = 0; *picked < graph->system_count; ++*picked) {
        system_title(&graph->systems[*picked], base, title);
        if (zg_ome_chosen(graph->reader, title))
            return ZG_OK;
    }
    *picked = usual;
    zg_names others = {};
    zg_status status = ZG_OK;
    for (int i = 0; status == ZG_OK && i < graph->system_count; i++)
        if (i != usual && !strcmp(graph->systems[i].path, base))
            status =
                zg_names_add(&others, graph->systems[i].name, strlen(graph->systems[i].name), err);
    zg_ome_list(&others, list);
    if (others.count > 0)
        zg_ome_notice(graph->reader,
                      "shown in the coordinate system \"%s\"; add #NAME to the address for: %s",
                      graph->systems[usual].name, list);
    zg_names_clear(&others);
    return status;
}

zg_status zg_ome_choose_system(const zg_ome_reader *reader, zg_multiscale *multiscale,
                               zg_error *err) {
    if (!zg_multiscale_intrinsic(multiscale->entry))
        return ZG_OK;
    zg_graph graph = {.reader = reader};
    zg_status status = zg_graph_add(&graph, multiscale->node, multiscale->entry, err);
    zg_graph_link(&graph);
    int own = zg_graph_find(&graph, multiscale->node->path, nullptr), target = own;
    if (status == ZG_OK && own >= 0)
        status = pick_system(&graph, multiscale->node->path, own, &target, err);
    if (status == ZG_OK && target != own)
        status = move_to(&graph, multiscale, target, err);
    zg_graph_clear(&graph);
    if (status != ZG_OK)
        zg_ome_blame(multiscale->node, err);
    return status;
}

zg_status zg_ome_follow_link(const zg_ome_reader *reader, const zg_multiscale *owner,
                             zg_multiscale *labels, bool *linked, zg_error *err) {
    *linked = false;
    if (!zg_multiscale_intrinsic(owner->entry) || !zg_multiscale_intrinsic(labels->entry))
        return ZG_OK;
    zg_graph graph = {.reader = reader};
    zg_status status = zg_graph_add(&graph, owner->node, owner->entry, err);
    if (status == ZG_OK)
        status = zg_graph_add(&graph, labels->node, labels->entry, err);
    zg_graph_link(&graph);
    int target = zg_graph_find(&graph, owner->node->path, nullptr);
    for (int i = 0; i < graph.edge_count; i++) {
        const int *ends = graph.edges[i].ends;
        *linked |= ends[0] >= 0 && ends[1] >= 0 &&
                   strcmp(graph.systems[ends[0]].path, graph.systems[ends[1]].path) != 0;
    }
    if (status == ZG_OK && *linked && target >= 0)
        status = move_to(&graph, labels, target, err);
    zg_graph_clear(&graph);
    return status;
}

json_object *zg_ome_scene_of(const zg_node *node) {
    json_object *scene = zg_ome_get(node, "scene"), *draft = zg_json_get(node->attributes, "ome");
    if (zg_json_get(scene, "coordinateTransformations") || zg_json_get(draft, "scene"))
        return scene;
    return zg_json_get(draft, "coordinateTransformations") ? draft : nullptr;
}

static bool is_listed(const zg_names *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (!strcmp(names->items[i], name))
            return true;
    return false;
}

/* The groups that the scene's transformations refer to, in their order. */
static zg_status list_images(const zg_graph *graph, const zg_node *node, zg_names *paths,
                             zg_error *err) {
    for (int i = 0; i < 2 * graph->edge_count; i++) {
        json_object *end = zg_json_get(graph->edges[i / 2].transform, i % 2 ? "output" : "input");
        json_object *relative = zg_json_get(end, "path");
        if (zg_json_text(end) && zg_graph_find(graph, node->path, zg_json_text(end)) < 0)
            relative = end;
        char path[ZG_KEY_SIZE];
        if (!relative)
            continue;
        ZG_TRY(zg_ome_path(node->path, relative, "a transformation", path, err));
        if (strcmp(path, node->path) != 0 && !is_listed(paths, path))
            ZG_TRY(zg_names_add(paths, path, strlen(path), err));
    }
    if (paths->count == 0)
        return zg_fail(err, ZG_ERR_FORMAT, "the scene's transformations name no image by \"path\"");
    return ZG_OK;
}

/* Adds each image's systems to the graph, and reads all their arrays in one round trip. */
static zg_status add_images(zg_graph *graph, const zg_names *paths, zg_names *arrays,
                            zg_error *err) {
    const zg_ome_reader *reader = graph->reader;
    ZG_TRY(zg_ome_prefetch(reader, paths, err));
    for (size_t i = 0; i < paths->count; i++) {
        const zg_node *node = nullptr;
        ZG_TRY(zg_zarr_node(reader->zarr, paths->items[i], reader->io, &node, err));
        json_object *entry = zg_multiscale_entry(reader, node);
        if (!entry)
            return zg_fail(err, ZG_ERR_FORMAT, "the scene's image \"%s\" %s", paths->items[i],
                           node->kind == ZG_NODE_ABSENT ? "does not exist"
                                                        : "has no \"multiscales\"");
        ZG_TRY(zg_graph_add(graph, node, entry, err));
        ZG_TRY(zg_multiscale_add_paths(entry, node->path, ZG_EVERY_DATASET, arrays, err));
        ZG_TRY(zg_ome_add_path(arrays, node->path, "labels", err));
    }
    zg_graph_link(graph);
    return zg_ome_prefetch(reader, arrays, err);
}

/* An image that only a warp could place, or nothing, is left out. `*left_out` says why. */
static zg_status open_member(const zg_graph *graph, const char *path, int target,
                             zg_image_list *members, zg_error *left_out, zg_error *err) {
    const zg_ome_reader *reader = graph->reader;
    const zg_node *node = nullptr;
    char labels_path[ZG_KEY_SIZE];
    ZG_TRY(zg_path_join(path, "labels", labels_path, err));
    ZG_TRY(zg_zarr_node(reader->zarr, path, reader->io, &node, err));
    zg_image **image = &members->images[members->count];
    ZG_TRY(zg_multiscale_open(reader, node, ZG_EVERY_DATASET, image, err));
    zg_status status = move_to(graph, zg_multiscale_of(*image), target, left_out);
    if (status == ZG_OK) {
        members->count++;
        return zg_ome_labels_attach(reader, zg_multiscale_of(*image), labels_path, err);
    }
    zg_image_close(image);
    zg_error_prefix(left_out, "\"%s\" cannot be placed", path);
    if (status != ZG_ERR_UNSUPPORTED && status != ZG_ERR_NOT_FOUND)
        return zg_fail(err, status, "%s", left_out->message);
    zg_ome_notice(reader, "%s", left_out->message);
    return ZG_OK;
}

static zg_status open_members(zg_graph *graph, const zg_node *node, const zg_names *paths,
                              zg_image_list *members, zg_error *err) {
    /* A scene with no system of its own is shown in the one that its first transformation ends in.
     */
    bool has_own = graph->system_count > 0 && !strcmp(graph->systems[0].path, node->path);
    int target = has_own ? 0 : graph->edges[0].ends[1];
    if (target < 0)
        return zg_fail(
            err, ZG_ERR_FORMAT,
            "the \"output\" of the scene's first transformation is no coordinate system");
    ZG_TRY(pick_system(graph, node->path, target, &target, err));
    members->images = (zg_image **)calloc(paths->count + 1, sizeof(zg_image *));
    if (!members->images)
        return zg_out_of_memory(err);
    zg_error left_out = {};
    for (size_t i = 0; i < paths->count; i++)
        ZG_TRY(open_member(graph, paths->items[i], target, members, &left_out, err));
    return members->count > 0 ? ZG_OK : zg_fail(err, ZG_ERR_UNSUPPORTED, "%s", left_out.message);
}

/* Each image is a layer of its own, unless there are too many for that. */
static zg_status hand_over(const zg_ome_reader *reader, const zg_node *node, zg_image_list *members,
                           zg_ome_source *source, zg_error *err) {
    if (members->count > ZG_OME_MAX_IMAGES) {
        ZG_TRY(zg_fused_open(members, &source->images[0], err));
        zg_ome_node_name(reader, node, source->images[0]->name);
        source->kind = "scene of fused tiles";
        source->count = 1;
        return ZG_OK;
    }
    for (size_t i = 0; i < members->count; i++)
        source->images[source->count++] = members->images[i];
    members->count = 0;
    return ZG_OK;
}

zg_status zg_ome_scene_open(const zg_ome_reader *reader, const zg_node *node, zg_ome_source *source,
                            zg_error *err) {
    zg_graph graph = {.reader = reader};
    zg_names paths = {}, arrays = {};
    zg_image_list members = {};
    zg_status status = zg_graph_add(&graph, node, zg_ome_scene_of(node), err);
    if (status == ZG_OK)
        status = list_images(&graph, node, &paths, err);
    if (status == ZG_OK && paths.count > ZG_MAX_FUSED_TILES)
        status = zg_fail(err, ZG_ERR_LIMIT, "the scene has %zu images; the limit is %d",
                         paths.count, ZG_MAX_FUSED_TILES);
    if (status == ZG_OK)
        status = add_images(&graph, &paths, &arrays, err);
    if (status == ZG_OK)
        status = open_members(&graph, node, &paths, &members, err);
    if (status == ZG_OK)
        status = hand_over(reader, node, &members, source, err);
    if (status != ZG_OK)
        zg_ome_blame(node, err);
    zg_image_list_clear(&members);
    zg_names_clear(&arrays);
    zg_names_clear(&paths);
    zg_graph_clear(&graph);
    return status;
}
