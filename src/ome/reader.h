/* What every step of opening an address shares. */
#ifndef ZG_OME_READER_H
#define ZG_OME_READER_H

#include "ome/ome.h"
#include "zarr/array.h"

enum { ZG_OME_MAX_CHOICES = 4 };

/* The words after "#" in an address. Each picks an image, a coordinate system or the like. */
typedef struct {
    char words[ZG_OME_MAX_CHOICES][ZG_KEY_SIZE];
    bool used[ZG_OME_MAX_CHOICES];
    int count;
} zg_ome_choices;

typedef struct {
    zg_zarr *zarr;
    const zg_io *io;
    zg_ome_choices *choices; /* may be nullptr */
    char *notice;            /* ZG_OME_NOTICE_SIZE bytes; may be nullptr */
} zg_ome_reader;

/* An OME attribute of a node, under "ome" (from 0.5) or beside it (before). */
json_object *zg_ome_get(const zg_node *node, const char *key);

/* A name or path. Writers give whole numbers for them too. False for anything else. */
bool zg_ome_word(json_object *value, char *out, size_t capacity);

/* Copies text, cutting it between characters if it is too long. */
void zg_ome_copy_text(char *out, size_t capacity, const char *text);

/* Joins a path from metadata to `base`. `what` names it in a message. */
zg_status zg_ome_path(const char *base, json_object *value, const char *what, char out[ZG_KEY_SIZE],
                      zg_error *err);

/* Adds the joined path, unless it is bad: the step that needs it says so. */
zg_status zg_ome_add_path(zg_names *paths, const char *base, const char *relative, zg_error *err);

/* Reads the metadata at `paths` in one round trip. */
zg_status zg_ome_prefetch(const zg_ome_reader *reader, const zg_names *paths, zg_error *err);

/* The last part of the node's path or, for the root, of the address without its suffixes. */
void zg_ome_node_name(const zg_ome_reader *reader, const zg_node *node, char out[ZG_NAME_SIZE]);

/* Puts the key of the node's attributes before the message. */
void zg_ome_blame(const zg_node *node, zg_error *err);

/* Whether the address asks for `word`, which then counts as understood. */
bool zg_ome_chosen(const zg_ome_reader *reader, const char *word);

/* Adds a sentence for the user, once. */
void zg_ome_notice(const zg_ome_reader *reader, const char *format, ...) ZG_PRINTF(2);

enum { ZG_OME_LIST_SIZE = 400 };

/* "a, b, c and 9 more". */
void zg_ome_list(const zg_names *names, char out[ZG_OME_LIST_SIZE]);

#endif
