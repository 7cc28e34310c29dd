/* What columns mean, going by their names. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "marks/table.h"
#include "ome/units.h"

enum { UNSET = -2, NAPARI_AXES = 8 };

/* Usual names, best first, as fold() leaves them. MERSCOPE has both global_x and a local x. */
#define COORDINATE(x)                                                                              \
    "global" x " " x "global " x "location position" x " " x " pos" x " " x "pos " x "position "   \
    "centroid" x " " x "centroid center" x " centre" x " " x "center " x "coord " x "coordinate "  \
    "location" x " locationcenter" x " "

static const struct {
    const char *name, *usual;
} roles[ZG_ROLE_COUNT] = {
    {"x", COORDINATE("x")},
    {"y", COORDINATE("y")},
    {"z", COORDINATE("z")},
    {"t", "frame t timepoint time positiont "},
    {"radius", "radius "},
    {"track", "trackid track trajectoryid trajectory particle "},
    {"order", "vertexindex "},
    {"id", "nodeid "},
    {"parent", "parentid "},
    {"shape", "shapetype "},
    {"category",
     "featurename gene genename target category celltype class classification cluster "},
};

/* Lower case, without spaces or punctuation. */
static void fold(const char *name, size_t length, char out[ZG_NAME_SIZE]) {
    size_t used = 0;
    for (size_t i = 0; i < length && used + 1 < ZG_NAME_SIZE; i++) {
        unsigned char c = (unsigned char)name[i];
        if (c >= 0x80 || isalnum(c))
            out[used++] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    }
    out[used] = 0;
}

/* The place of `word` in a list of words that each end with a space; -1 if it is not there. */
static int place_in(const char *list, const char *word) {
    size_t length = strlen(word);
    for (int place = 0; *list; place++, list = strchr(list, ' ') + 1)
        if (!strncmp(list, word, length) && list[length] == ' ')
            return place;
    return -1;
}

/* Sets `unit` if `text` is a unit of length, in any brackets. */
static bool read_unit(const char *text, char unit[ZG_NAME_SIZE]) {
    char word[ZG_NAME_SIZE];
    fold(text, strlen(text), word);
    bool pixels = place_in("px pixel pixels voxel voxels ", word) >= 0;
    if (!pixels && zg_unit_metres(word) == 0)
        return false;
    snprintf(unit, ZG_NAME_SIZE, "%s", pixels ? "voxel" : word);
    return true;
}

/* Folds a name without the unit that ends it, as in "x [nm]", "Time (s)" or "x_global_px". */
static void fold_stem(const char *name, char stem[ZG_NAME_SIZE], char unit[ZG_NAME_SIZE]) {
    size_t length = strcspn(name, "([");
    if (name[length]) {
        read_unit(name + length, unit);
    } else {
        size_t last = length;
        while (last > 0 && !strchr(" _/", name[last - 1]))
            last--;
        if (last > 0 && read_unit(name + last, unit))
            length = last;
    }
    fold(name, length, stem);
}

int zg_table_find(const zg_table *table, const char *name) {
    char wanted[ZG_NAME_SIZE], folded[ZG_NAME_SIZE];
    int found = -1;
    fold(name, strlen(name), wanted);
    for (size_t i = table->column_count; i-- > 0;) {
        const char *own = table->columns[i].name;
        if (!strcmp(own, name))
            return (int)i;
        fold(own, strlen(own), folded);
        if (*wanted && !strcmp(folded, wanted))
            found = (int)i;
    }
    return found;
}

static bool is_taken(const zg_table *table, int column) {
    for (int role = 0; role < ZG_ROLE_COUNT; role++)
        if (table->role[role] == column)
            return true;
    return false;
}

static zg_status find_usual(zg_table *table, int role, zg_error *err) {
    int best = -1, best_place = INT32_MAX, rival = -1;
    for (int i = 0; i < (int)table->column_count; i++) {
        char stem[ZG_NAME_SIZE], unit[ZG_NAME_SIZE];
        fold_stem(table->columns[i].name, stem, unit);
        int place = place_in(roles[role].usual, stem);
        if (place < 0 || place > best_place || is_taken(table, i))
            continue;
        rival = place == best_place ? best : -1;
        best = i;
        best_place = place;
    }
    if (rival >= 0 && role <= ZG_ROLE_T)
        return zg_fail(err, ZG_ERR_FORMAT,
                       "columns \"%s\" and \"%s\" could both be %s; choose with --mark-columns",
                       table->columns[rival].name, table->columns[best].name, roles[role].name);
    table->role[role] = best;
    return ZG_OK;
}

/* napari names its columns axis-0, axis-1 and so on, ending with (t,) (z,) y, x in voxels. */
static void find_napari_axes(zg_table *table) {
    int role = ZG_X;
    for (int axis = NAPARI_AXES - 1; axis >= 0; axis--) {
        char name[16];
        snprintf(name, sizeof name, "axis-%d", axis);
        int column = zg_table_find(table, name);
        while (role <= ZG_ROLE_T && table->role[role] != UNSET)
            role++;
        if (column < 0 || role > ZG_ROLE_T || is_taken(table, column))
            continue;
        if (role == ZG_X)
            strcpy(table->unit, "voxel"); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
        table->role[role] = column;
    }
}

/* Reads the first "role=column" of a list, and steps past it. */
static zg_status next_choice(const char **list, int *role, char column[ZG_NAME_SIZE],
                             zg_error *err) {
    const char *item = *list;
    size_t length = strcspn(item, ","), key_length = strcspn(item, "=,");
    char key[ZG_NAME_SIZE];
    fold(item, key_length, key);
    *list += length + (item[length] != 0);
    for (*role = 0; *role < ZG_ROLE_COUNT && key_length < length; ++*role)
        if (!strcmp(key, roles[*role].name)) {
            snprintf(column, ZG_NAME_SIZE, "%.*s", (int)(length - key_length - 1),
                     item + key_length + 1);
            return ZG_OK;
        }
    return zg_fail(err, ZG_ERR_USAGE,
                   "\"%.*s\" is not ROLE=COLUMN, with a role of x, y, z, t, radius, track, order, "
                   "id, parent or category",
                   (int)length, item);
}

zg_status zg_check_role_choices(const char *choices, zg_error *err) {
    char column[ZG_NAME_SIZE];
    for (int role = 0; *choices;)
        ZG_TRY(next_choice(&choices, &role, column, err));
    return ZG_OK;
}

static zg_status apply_choices(zg_table *table, const char *choices, zg_error *err) {
    char name[ZG_NAME_SIZE];
    for (int role = 0; *choices;) {
        ZG_TRY(next_choice(&choices, &role, name, err));
        char *end = nullptr;
        long number = strtol(name, &end, 10);
        int column = zg_table_find(table, name);
        if (column < 0 && !*end && number >= 1 && (size_t)number <= table->column_count)
            column = (int)number - 1;
        if (column < 0 && strcmp(name, "none") != 0)
            return zg_fail(err, ZG_ERR_NOT_FOUND, "no column is named \"%s\"", name);
        table->role[role] = column;
    }
    return ZG_OK;
}

zg_status zg_table_assign_roles(zg_table *table, const char *choices, zg_error *err) {
    int *role = table->role;
    for (int i = 0; i < ZG_ROLE_COUNT; i++)
        role[i] = UNSET;
    ZG_TRY(apply_choices(table, choices, err));
    bool parent_chosen = role[ZG_ROLE_PARENT] >= 0, track_chosen = role[ZG_ROLE_TRACK] != UNSET;
    find_napari_axes(table);
    for (int i = 0; i < ZG_ROLE_COUNT; i++)
        if (role[i] == UNSET)
            ZG_TRY(find_usual(table, i, err));
    if (role[ZG_X] < 0 || role[ZG_Y] < 0)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "no column is named %s", role[ZG_X] < 0 ? "x" : "y");
    if (role[ZG_ROLE_ID] < 0 && !parent_chosen)
        role[ZG_ROLE_PARENT] = -1;
    if (role[ZG_ROLE_SHAPE] >= 0 && !track_chosen)
        role[ZG_ROLE_TRACK] = zg_table_find(table, "index");

    char stem[ZG_NAME_SIZE];
    fold_stem(table->columns[role[ZG_X]].name, stem, table->unit);
    if (!*table->unit && place_in("xlocation globalx ", stem) >= 0) /* Xenium, MERSCOPE */
        read_unit("micrometer", table->unit);
    return ZG_OK;
}

bool zg_table_read_subheading(zg_table *table, int role, const char *text) {
    char stem[ZG_NAME_SIZE];
    fold_stem(text, stem, table->unit);
    return read_unit(text, table->unit) || place_in(roles[role].usual, stem) >= 0 ||
           ((*text == '(' || *text == '[') && !strpbrk(text, "0123456789"));
}

bool zg_name_suggests_category(const char *name) {
    char word[ZG_NAME_SIZE];
    fold(name, strlen(name), word);
    size_t length = strlen(word);
    return (length >= 2 && !strcmp(word + length - 2, "id")) ||
           place_in("label type fov channel group leiden louvain ", word) >= 0 ||
           place_in(roles[ZG_ROLE_TRACK].usual, word) >= 0 ||
           place_in(roles[ZG_ROLE_CATEGORY].usual, word) >= 0;
}
