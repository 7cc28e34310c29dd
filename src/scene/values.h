/* What the option types share, and the types that only the scene's own options use. */
#ifndef ZG_SCENE_VALUES_H
#define ZG_SCENE_VALUES_H

#include "base/json_write.h"
#include "scene/options.h"

/* In any letter case, and with any space around it. */
bool zg_is_word(const char *text, const char *word);

/* Whether `text` is the word that gives an option with no fixed default back to it. */
bool zg_option_unsets(const zg_option *option, const char *text);

/* The usage error for text that does not have the option's form. */
zg_status zg_option_malformed(const zg_option *option, const char *text, zg_error *err);

/* Reads finite numbers, parted by commas, colons, semicolons or spaces. Returns how many, or -1 if
 * there is anything else, or more than `capacity`. */
int zg_parse_numbers(const char *text, double *numbers, int capacity);

/* A whole number with nothing after it. */
bool zg_parse_integer(const char *text, int64_t *value);

typedef struct {
    char key[ZG_NAME_SIZE], value[ZG_NAME_SIZE];
} zg_pair;

/* Splits KEY=VALUE,KEY=VALUE. Returns how many, or -1 as above, or if a key comes twice. */
int zg_parse_pairs(const char *text, zg_pair *pairs, int capacity);

/* 0, 1 or 2 for x, y or z; else -1. */
int zg_space_axis_named(const char *name);

/* The writer's root, or nullptr if it failed. */
json_object *zg_json_written(zg_json_writer *out);

/* The option's default word, such as "auto". */
json_object *zg_json_unset(const zg_option *option);

extern const char *const zg_space_axis_names[3];

extern const zg_option_type zg_type_size;    /* int[2] */
extern const zg_option_type zg_type_indexes; /* zg_indexes */
extern const zg_option_type zg_type_curve;   /* zg_opacity_curve */
extern const zg_option_type zg_type_ids;     /* zg_id_set */
extern const zg_option_type zg_type_box;     /* zg_box */
extern const zg_option_type zg_type_planes;  /* the scene's clip_planes and their count */
extern const zg_option_type zg_type_affine;  /* double[12] */
extern const zg_option_type zg_type_path;    /* char *, owned */
extern const zg_option_type zg_type_bytes;   /* size_t; auto is 0 */
extern const zg_option_type zg_type_device;  /* char[] */

#endif
