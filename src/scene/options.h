/* The table of options. Each row drives the command line, the JSON form, Python's keywords, the
 * help, the manual page, completion and keyframes. */
#ifndef ZG_SCENE_OPTIONS_H
#define ZG_SCENE_OPTIONS_H

#include <json-c/json.h>
#include <stddef.h>

#include "scene/scene.h"

/* What an option belongs to: the struct that its offset counts from. */
typedef enum {
    ZG_IN_SCENE,   /* zg_scene */
    ZG_IN_LAYER,   /* zg_layer: the one named last, of any kind */
    ZG_IN_GRID,    /* zg_layer: the one that SOURCE or --image named last */
    ZG_IN_CHANNEL, /* zg_channel_style: the channel named last, else all of that layer's */
    ZG_IN_LABELS,  /* zg_layer: the label layer named last, else all */
    ZG_IN_MARKS,   /* zg_layer: the marks layer named last, else all */
    ZG_IN_ENGINE   /* zg_engine_settings */
} zg_option_scope;

/* How a value moves between two keyframes. */
typedef enum {
    ZG_MOTION_STEP,
    ZG_MOTION_LINEAR,   /* the field is one or more doubles */
    ZG_MOTION_GEOMETRIC /* likewise, above 0 */
} zg_option_motion;

typedef struct {
    char device[32];
    int threads;   /* -1 for automatic */
    size_t memory; /* 0 for automatic */
} zg_engine_settings;

typedef struct zg_option zg_option;

/* Text is the one way in: a JSON value is first spelled as on the command line. Numbers are written
 * out, booleans become on and off, null the default, a list is joined by commas (a list inside it
 * by colons), and an object becomes key=value,key=value. */
typedef struct {
    /* Leaves the field as it was on failure. The caller puts the option's name before the error. */
    zg_status (*parse)(const zg_option *option, const char *text, void *field, zg_error *err);
    /* A value that parses back exactly; nullptr only if out of memory. */
    json_object *(*to_json)(const zg_option *option, const void *field);
    char joiner; /* joins a list in place of the comma, if set */
} zg_option_type;

enum {
    ZG_OPTION_ABOVE_LOW = 1, /* `low` itself is out of range */
    ZG_OPTION_REPEATS = 2,   /* it may be given several times; Python takes a list */
    ZG_OPTION_PATH = 4       /* its argument is a file or folder */
};

struct zg_option {
    const char *name;     /* "pixel-size": --pixel-size, and pixel_size in JSON and Python */
    const char *argument; /* "P"; nullptr for a flag */
    const char *help;     /* one sentence, without the default */
    const char *group;    /* the heading that it is listed under */
    const char *initial;  /* the default, as text; "auto" or "none" also make that word valid */
    zg_option_scope scope;
    const zg_option_type *type;
    size_t offset, size;
    double low, high;           /* both 0 for any finite number */
    const char *const *choices; /* ends with nullptr */
    zg_option_motion motion;
    unsigned flags;
    /* In place of the type's parser. An option with no type only acts, and is not stored. */
    zg_status (*act)(zg_scene *scene, const zg_option *option, const char *text, zg_error *err);
};

#define ZG_FIELD(owner, member)                                                                    \
    .offset = offsetof(owner, member), .size = sizeof(((owner *)0)->member)

/* For example:
 * {"mark-size", "PIXELS", "Diameter of a point", "Marks", "auto", ZG_IN_MARKS, &zg_type_number,
 *  ZG_FIELD(zg_layer, marks.size), .low = 0, .high = 512, .motion = ZG_MOTION_LINEAR} */

extern const zg_option_type zg_type_flag;    /* bool */
extern const zg_option_type zg_type_integer; /* int; auto and none are -1 */
extern const zg_option_type zg_type_number;  /* double; auto is NaN, none is infinite */
extern const zg_option_type zg_type_numbers; /* double[]: A,B,..; auto is all NaN */
extern const zg_option_type zg_type_range;   /* double[2]: LO:HI; auto is NaN */
extern const zg_option_type zg_type_point;   /* double[3]: x=..,y=..,z=.., any subset; likewise */
extern const zg_option_type zg_type_choice;  /* an enum: the place in `choices`; auto is -1 */
extern const zg_option_type zg_type_text;    /* char[]; auto and none are "" */
extern const zg_option_type zg_type_color;   /* char[]: what zg_color_table reads; likewise */

/* The rows for ZG_IN_MARKS, ending with one that has no name. */
extern const zg_option zg_marks_options[];

/* Row `index` of the whole table, or nullptr past its end. */
const zg_option *zg_option_at(size_t index);

/* Takes hyphens or underscores. nullptr if there is none. */
const zg_option *zg_option_named(const char *name);

/* A usage error for a name that is no option, suggesting the nearest one. */
zg_status zg_option_unknown(const char *name, zg_error *err);

static inline void *zg_option_field(const zg_option *option, const void *owner) {
    return (char *)owner + option->offset;
}

/* The name with underscores, as JSON has it. Returns `key`. */
const char *zg_option_key(const zg_option *option, char key[ZG_NAME_SIZE]);

/* The owners of a scope's fields in a scene, one by one from 0; nullptr past the last. */
void *zg_scene_owner(const zg_scene *scene, zg_option_scope scope, int index);

/* Whether a layer has the fields of a scope. */
bool zg_layer_has_scope(const zg_layer *layer, zg_option_scope scope);

/* Parses text into one owner's field, and names the option in an error. */
zg_status zg_option_parse(const zg_option *option, const char *text, void *owner, zg_error *err);

/* Gives every field of a scope its default. */
void zg_options_reset(zg_option_scope scope, void *owner);

/* The same for one field. */
void zg_option_reset(const zg_option *option, void *owner);

/* A JSON value spelled as on the command line. The caller frees `*text`. */
zg_status zg_option_spell(const zg_option *option, json_object *value, char **text, zg_error *err);

/* Another table, which ends with a row that has no name, in the form of zg_options. */
zg_status zg_option_rows_json(const zg_option *rows, char **json, zg_error *err);

/* Parses text into the field of one such row. `found` may be nullptr. */
zg_status zg_option_rows_set(const zg_option *rows, const char *name, const char *text, void *owner,
                             const zg_option **found, zg_error *err);

#endif
