/* Numbers as tables spell them, in any locale. */
#ifndef ZG_MARKS_NUMBER_H
#define ZG_MARKS_NUMBER_H

#include <stddef.h>

typedef enum {
    ZG_NOT_A_NUMBER,
    ZG_NUMBER_WHOLE,
    ZG_NUMBER_CODE,        /* digits that a double would spoil: leading zeros, or too many */
    ZG_NUMBER_POINT,       /* it can only have a decimal point: 1.5 or 1,234.5 */
    ZG_NUMBER_COMMA,       /* or only a decimal comma */
    ZG_NUMBER_MAYBE_POINT, /* 1.234 was read as a fraction, but could be thousands */
    ZG_NUMBER_MAYBE_COMMA,
    ZG_NUMBER_FORMS
} zg_number_form;

/* Correctly rounded. `decimal` is '.' or ',', or 0 if it is not known. */
zg_number_form zg_read_number(const char *text, size_t length, char decimal, double *value);

#endif
