/* Numbers to and from text, with a decimal point whatever the process's locale. */
#ifndef ZG_BASE_DECIMAL_H
#define ZG_BASE_DECIMAL_H

#include <locale.h>

enum { ZG_DECIMAL_SIZE = 32 };

/* As strtod. */
double zg_decimal_parse(const char *text, char **end);

/* Short text that parses back to the same bits. Returns `out`. */
const char *zg_decimal_format(double value, char out[ZG_DECIMAL_SIZE]);

/* For printf on this thread. Returns its locale, to hand back to uselocale. */
locale_t zg_use_plain_locale(void);

#endif
