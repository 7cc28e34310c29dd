#include "ome/axes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "ome/units.h"

/* What an axis says about itself, before roles are handed out. */
typedef enum { KIND_UNKNOWN, KIND_SPACE, KIND_CHANNEL, KIND_TIME, KIND_CUSTOM } axis_kind;

static zg_axis_role role_of_name(const char *name) {
    static const char *const known[][7] = {
        [ZG_ROLE_X] = {"x", "width", "column", "col"},
        [ZG_ROLE_Y] = {"y", "height", "row"},
        [ZG_ROLE_Z] = {"z", "depth", "plane", "slice"},
        [ZG_ROLE_CHANNEL] = {"c", "c^", "c'", "ch", "channel", "channels", "rgb"},
        [ZG_ROLE_TIME] = {"t", "time", "frame", "timepoint"}};
    for (size_t role = 0; role < ZG_COUNT(known); role++)
        for (size_t i = 0; i < ZG_COUNT(known[0]) && known[role][i]; i++)
            if (!strcasecmp(name, known[role][i]))
                return (zg_axis_role)role;
    return ZG_ROLE_OTHER;
}

static axis_kind kind_of(const zg_ome_axis *axis, const char *type) {
    if (type && (!strcasecmp(type, "space") || !strcasecmp(type, "spatial")))
        return KIND_SPACE;
    if (type && !strcasecmp(type, "channel"))
        return KIND_CHANNEL;
    if (type && !strcasecmp(type, "time"))
        return KIND_TIME;
    zg_axis_role role = role_of_name(axis->name);
    if (role != ZG_ROLE_OTHER)
        return zg_role_is_space(role) ? KIND_SPACE
               : role == ZG_ROLE_TIME ? KIND_TIME
                                      : KIND_CHANNEL;
    if (type && *type && strcasecmp(type, "array") != 0)
        return KIND_CUSTOM;
    return zg_unit_metres(axis->unit) > 0    ? KIND_SPACE
           : zg_unit_seconds(axis->unit) > 0 ? KIND_TIME
                                             : KIND_UNKNOWN;
}

int zg_ome_axis_with_role(const zg_ome_axes *axes, zg_axis_role role) {
    for (int i = 0; i < axes->rank; i++)
        if (axes->axis[i].role == role)
            return i;
    return -1;
}

int zg_ome_axis_named(const zg_ome_axes *axes, const char *name) {
    for (int i = 0; i < axes->rank; i++)
        if (!strcasecmp(axes->axis[i].name, name))
            return i;
    return -1;
}

const char *zg_ome_world_unit(const zg_ome_axes *axes) {
    for (zg_axis_role role = ZG_ROLE_X; role <= ZG_ROLE_Z; role++) {
        int axis = zg_ome_axis_with_role(axes, role);
        if (axis >= 0 && *axes->axis[axis].unit)
            return axes->axis[axis].unit;
    }
    return "";
}

static void offer_role(zg_ome_axes *axes, int axis, zg_axis_role role) {
    if (axes->axis[axis].role == ZG_ROLE_OTHER && zg_ome_axis_with_role(axes, role) < 0)
        axes->axis[axis].role = role;
}

/* Hands the free space roles up to `last` to axes of one kind, from the end of the list. */
static void offer_space(zg_ome_axes *axes, const axis_kind *kinds, axis_kind kind,
                        zg_axis_role last) {
    for (int i = axes->rank - 1; i >= 0; i--)
        for (zg_axis_role role = ZG_ROLE_X; kinds[i] == kind && role <= last; role++)
            offer_role(axes, i, role);
}

static bool is_nameless(const zg_ome_axes *axes, const axis_kind *kinds, int axis) {
    return kinds[axis] == KIND_UNKNOWN && !*axes->axis[axis].name;
}

static void assign_roles(zg_ome_axes *axes, const axis_kind *kinds) {
    for (int i = 0; i < axes->rank; i++)
        axes->axis[i].role = ZG_ROLE_OTHER;
    for (int i = 0; i < axes->rank; i++) {
        if (kinds[i] == KIND_CHANNEL || kinds[i] == KIND_TIME)
            offer_role(axes, i, kinds[i] == KIND_TIME ? ZG_ROLE_TIME : ZG_ROLE_CHANNEL);
        else if (kinds[i] == KIND_SPACE) /* some writers call every axis "space" */
            offer_role(axes, i, role_of_name(axes->axis[i].name));
    }
    offer_space(axes, kinds, KIND_SPACE, ZG_ROLE_Z);
    bool has_plane =
        zg_ome_axis_with_role(axes, ZG_ROLE_X) >= 0 && zg_ome_axis_with_role(axes, ZG_ROLE_Y) >= 0;
    offer_space(axes, kinds, KIND_UNKNOWN, has_plane ? ZG_ROLE_Y : ZG_ROLE_Z);
    for (int i = axes->rank - 1; i >= 0; i--)
        for (zg_axis_role role = ZG_ROLE_Z; is_nameless(axes, kinds, i) && role < ZG_ROLE_OTHER;
             role++)
            offer_role(axes, i, role);
}

static void name_the_nameless(zg_ome_axes *axes) {
    static const char *const letters[] = {"x", "y", "z", "c", "t"};
    for (int i = 0; i < axes->rank; i++) {
        zg_ome_axis *axis = &axes->axis[i];
        if (*axis->name)
            continue;
        if (axis->role != ZG_ROLE_OTHER && zg_ome_axis_named(axes, letters[axis->role]) < 0)
            snprintf(axis->name, sizeof axis->name, "%s", letters[axis->role]);
        else
            snprintf(axis->name, sizeof axis->name, "dim_%d", i);
    }
}

/* Words that stand for "no unit" are dropped, so that no scale bar prints them. */
static void read_unit(json_object *entry, zg_ome_axis *axis) {
    static const char *const placeholders[] = {"unit",  "pixel",  "pixels", "px",
                                               "voxel", "voxels", "none",   "unknown"};
    json_object *value = zg_json_get(entry, "unit");
    const char *unit = zg_json_text(value ? value : zg_json_get(entry, "units"));
    while (unit && isspace((unsigned char)*unit))
        unit++;
    for (size_t i = 0; unit && i < ZG_COUNT(placeholders); i++)
        if (!strcasecmp(unit, placeholders[i]))
            return;
    zg_ome_copy_text(axis->unit, sizeof axis->unit, unit ? unit : "");
}

zg_status zg_ome_axes_parse(json_object *list, zg_ome_axes *axes, zg_error *err) {
    size_t count = zg_json_count(list);
    if (count == 0)
        return zg_fail(err, ZG_ERR_FORMAT, "\"axes\" is not a list of axes");
    if (count > ZG_MAX_RANK)
        return zg_fail(err, ZG_ERR_LIMIT, "there are %zu axes; the limit is %d", count,
                       ZG_MAX_RANK);
    axis_kind kinds[ZG_MAX_RANK] = {};
    *axes = (zg_ome_axes){.rank = (int)count};
    for (int i = 0; i < axes->rank; i++) {
        json_object *entry = zg_json_at(list, (size_t)i);
        zg_ome_axis *axis = &axes->axis[i];
        if (!zg_ome_word(entry, axis->name, sizeof axis->name))
            zg_ome_word(zg_json_get(entry, "name"), axis->name, sizeof axis->name);
        if (*axis->name && zg_ome_axis_named(axes, axis->name) < i)
            return zg_fail(err, ZG_ERR_FORMAT, "two axes are named \"%s\"", axis->name);
        read_unit(entry, axis);
        kinds[i] = kind_of(axis, zg_json_text(zg_json_get(entry, "type")));
    }
    assign_roles(axes, kinds);
    name_the_nameless(axes);
    return ZG_OK;
}

void zg_ome_axes_of_array(const zg_array_info *array, zg_ome_axes *axes) {
    axis_kind kinds[ZG_MAX_RANK] = {};
    *axes = (zg_ome_axes){.rank = array->rank};
    for (int i = 0; i < array->rank; i++) {
        const char *name = array->dimension_names[i];
        if (name && zg_ome_axis_named(axes, name) < 0)
            zg_ome_copy_text(axes->axis[i].name, ZG_NAME_SIZE, name);
        kinds[i] = kind_of(&axes->axis[i], nullptr);
    }
    assign_roles(axes, kinds);
    name_the_nameless(axes);
}
