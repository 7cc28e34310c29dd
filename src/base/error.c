#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void zg_escape_controls(char *out, unsigned long capacity, const char *text) {
    enum { LONGEST = sizeof "\\x00" };
    unsigned long used = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c && used + LONGEST <= capacity;
         c++) {
        bool c1_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] <= 0x9f;
        c += c1_control;
        if (c1_control || *c < 0x20 || *c == 0x7f)
            used += (unsigned long)snprintf(out + used, LONGEST, "\\x%02x", *c);
        else
            out[used++] = (char)*c;
    }
    out[used] = 0;
}

void zg_error_set(zg_error *err, zg_status status, const char *format, ...) {
    if (!err)
        return;
    char text[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    err->status = status;
    zg_escape_controls(err->message, sizeof err->message, text);
}

void zg_error_prefix(zg_error *err, const char *format, ...) {
    if (!err)
        return;
    char prefix[sizeof err->message / 2]; /* a long name must not crowd out the cause */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    zg_error_set(err, err->status, "%s: %s", prefix, err->message);
}

void zg_cancel_request(zg_cancel *cancel) {
    __atomic_store_n(&cancel->requested, 1, __ATOMIC_RELAXED);
}
