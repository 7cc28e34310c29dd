/* Raising errors. */
#ifndef ZG_BASE_ERROR_H
#define ZG_BASE_ERROR_H

#include <ziggurat/engine.h>

#define ZG_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Control characters in the message are escaped, so names from a store may be formatted in. */
void zg_error_set(zg_error *err, zg_status status, const char *format, ...) ZG_PRINTF(3);

/* Puts "<text>: " before the message. */
void zg_error_prefix(zg_error *err, const char *format, ...) ZG_PRINTF(2);

/* A macro, so that the compiler and the analyser see which status comes back. */
#define zg_fail(err, status, ...) (zg_error_set(err, status, __VA_ARGS__), (status))
#define zg_out_of_memory(err) zg_fail(err, ZG_ERR_MEMORY, "out of memory")

/* Returns from the caller if `call` fails. Only for functions with nothing to release. */
#define ZG_TRY(call)                                                                               \
    do {                                                                                           \
        zg_status zg_try_status = (call);                                                          \
        if (zg_try_status != ZG_OK)                                                                \
            return zg_try_status;                                                                  \
    } while (0)

static inline bool zg_cancelled(const zg_cancel *cancel) {
    return cancel && __atomic_load_n(&cancel->requested, __ATOMIC_RELAXED);
}

static inline zg_status zg_check_cancel(const zg_cancel *cancel, zg_error *err) {
    return zg_cancelled(cancel) ? zg_fail(err, ZG_ERR_CANCELLED, "cancelled") : ZG_OK;
}

/* Copies text for a terminal: C0 and C1 controls become \xNN. Cuts it to fit `capacity`. */
void zg_escape_controls(char *out, unsigned long capacity, const char *text);

#endif
