#include "base/decimal.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t plain;

static void make_plain_locale(void) {
    plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t zg_use_plain_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_plain_locale);
    return uselocale(plain);
}

double zg_decimal_parse(const char *text, char **end) {
    locale_t before = zg_use_plain_locale();
    double value = strtod(text, end);
    uselocale(before);
    return value;
}

const char *zg_decimal_format(double value, char out[ZG_DECIMAL_SIZE]) {
    locale_t before = zg_use_plain_locale();
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(out, ZG_DECIMAL_SIZE, "%.*g", digits, value);
        if (strtod(out, nullptr) == value)
            break;
    }
    uselocale(before);
    return out;
}
