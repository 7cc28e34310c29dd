/* Opening a shared library on first use, so that a run which never needs it does not load it.
 *
 *     #define FUNCTIONS(X) X(zip_open) X(zip_discard)
 *     ZG_DYNAMIC_LIBRARY(zip, "libzip.so.4", FUNCTIONS);
 *     ...
 *     ZG_TRY(zg_dynamic_load(&zip_library, err));
 *     zip.zip_open(...);
 *
 * List it in `loaded_later` in meson.build, which builds against its headers alone. */
#ifndef ZG_BASE_DYNAMIC_H
#define ZG_BASE_DYNAMIC_H

#include "base/error.h"

typedef struct {
    const char *file;
    const char *const *names; /* ends with nullptr */
    void *functions;          /* a struct with one function pointer for each name */
    bool loaded;
} zg_dynamic_library;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name
#define ZG_DYNAMIC_MEMBER(function) typeof(function) *function;
#define ZG_DYNAMIC_NAME(function) #function,

/* Defines the static struct `name` of function pointers, and `name_library` to load it with. */
#define ZG_DYNAMIC_LIBRARY(name, file, LIST)                                                       \
    static struct {                                                                                \
        LIST(ZG_DYNAMIC_MEMBER)                                                                    \
    } name; /* NOLINT(bugprone-macro-parentheses) */                                               \
    static const char *const name##_names[] = {LIST(ZG_DYNAMIC_NAME) 0};                           \
    static zg_dynamic_library name##_library = {file, name##_names, &(name), false}

/* Safe from any thread, and cheap once it has succeeded. Fails with ZG_ERR_UNSUPPORTED. */
zg_status zg_dynamic_load(zg_dynamic_library *library, zg_error *err);

#endif
