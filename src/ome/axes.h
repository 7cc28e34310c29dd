/* Which axis is x, y, z, channel or time: by type, then by name, then by position. */
#ifndef ZG_OME_AXES_H
#define ZG_OME_AXES_H

#include "ome/reader.h"

/* The first three equal ZG_X, ZG_Y and ZG_Z. Each but the last belongs to at most one axis. */
typedef enum {
    ZG_ROLE_X,
    ZG_ROLE_Y,
    ZG_ROLE_Z,
    ZG_ROLE_CHANNEL,
    ZG_ROLE_TIME,
    ZG_ROLE_OTHER
} zg_axis_role;

typedef struct {
    char name[ZG_NAME_SIZE], unit[ZG_NAME_SIZE];
    zg_axis_role role;
} zg_ome_axis;

typedef struct {
    int rank;
    zg_ome_axis axis[ZG_MAX_RANK];
} zg_ome_axes;

/* From a list of names (0.3) or of objects (0.4 on). */
zg_status zg_ome_axes_parse(json_object *list, zg_ome_axes *axes, zg_error *err);

/* From the array's own dimension names; those it lacks follow the order t, c, z, y, x. */
void zg_ome_axes_of_array(const zg_array_info *array, zg_ome_axes *axes);

/* -1 if there is none. */
int zg_ome_axis_with_role(const zg_ome_axes *axes, zg_axis_role role);
int zg_ome_axis_named(const zg_ome_axes *axes, const char *name);

/* The unit that all the space axes are shown in: that of x, if it has one. */
const char *zg_ome_world_unit(const zg_ome_axes *axes);

static inline bool zg_role_is_space(zg_axis_role role) {
    return role <= ZG_ROLE_Z;
}

#endif
