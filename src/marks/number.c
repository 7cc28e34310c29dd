#include "marks/number.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST = 120, EXACT_DIGITS = 19 };

static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *read_digits(const char *at, const char *end, uint64_t *digits) {
    for (; at < end && is_digit(*at); at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
}

/* digits * 10^exponent, where one rounding is known to be enough. strtod takes ten times as long,
 * which would bound the speed of reading. */
static bool scale_exactly(uint64_t digits, int exponent, double *value) {
    if (abs(exponent) > 22)
        return false;
    double power = powers[abs(exponent)];
    if (digits <= UINT64_C(1) << 53) {
        *value = exponent < 0 ? (double)digits / power : (double)digits * power;
        return true;
    }
    long double wide = exponent < 0 ? (long double)digits / power : (long double)digits * power;
    *value = (double)wide;
    return LDBL_MANT_DIG >= 64 && (double)(wide + (wide - *value) / 256) == *value;
}

/* Without its decimal mark, the text means the same to strtod in every locale. */
static double scale_slowly(const char *first, const char *end, int exponent) {
    char text[LONGEST + 16];
    size_t used = 0;
    for (; first < end; first++)
        if (is_digit(*first))
            text[used++] = *first;
    snprintf(text + used, sizeof text - used, "e%d", exponent);
    return strtod(text, nullptr);
}

static bool read_exponent(const char *at, const char *end, int *exponent) {
    if (at == end)
        return true;
    if (*at != 'e' && *at != 'E')
        return false;
    at++;
    bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    uint64_t digits = 0;
    if (at == end || end - at > 4 || read_digits(at, end, &digits) != end)
        return false;
    *exponent += negative ? -(int)digits : (int)digits;
    return true;
}

/* Unsigned, with at most one mark. */
static zg_number_form read_plain(const char *first, const char *end, char decimal, double *value) {
    uint64_t digits = 0;
    const char *at = read_digits(first, end, &digits);
    int whole = (int)(at - first), fraction = 0;
    char mark = 0;
    if (at < end && (decimal ? *at == decimal : *at == '.' || *at == ',')) {
        mark = *at;
        at = read_digits(at + 1, end, &digits);
        fraction = (int)(at - first) - whole - 1;
    }
    int exponent = -fraction;
    if (whole + fraction == 0 || !read_exponent(at, end, &exponent))
        return ZG_NOT_A_NUMBER;
    if (whole + fraction > EXACT_DIGITS || !scale_exactly(digits, exponent, value))
        *value = scale_slowly(first, at, exponent);
    if (!mark)
        return at == end && (*value >= 0x1p53 || (whole > 1 && *first == '0')) ? ZG_NUMBER_CODE
                                                                               : ZG_NUMBER_WHOLE;
    if (!decimal && fraction == 3 && whole >= 1 && whole <= 3 && *first != '0' && at == end)
        return mark == '.' ? ZG_NUMBER_MAYBE_POINT : ZG_NUMBER_MAYBE_COMMA;
    return mark == '.' ? ZG_NUMBER_POINT : ZG_NUMBER_COMMA;
}

/* With a mark between thousands: 1,234.5 or 1.234.567 or 1'234.5. */
static zg_number_form read_grouped(const char *first, const char *end, char decimal,
                                   double *value) {
    uint64_t ignored = 0;
    const char *at = read_digits(first, end, &ignored);
    if (at == first || at - first > 3 || at == end || *at == decimal || !*at || !strchr(".,'", *at))
        return ZG_NOT_A_NUMBER;
    char text[LONGEST], group = *at;
    size_t used = (size_t)(at - first);
    memcpy(text, first, used);
    for (; at < end && *at == group; at += 4, used += 3) {
        if (read_digits(at + 1, end, &ignored) - at != 4)
            return ZG_NOT_A_NUMBER;
        memcpy(text + used, at + 1, 3);
    }
    memcpy(text + used, at, (size_t)(end - at));
    if (!read_plain(text, text + used + (end - at), group == '.' ? ',' : '.', value))
        return ZG_NOT_A_NUMBER;
    return group == '.' ? ZG_NUMBER_COMMA : ZG_NUMBER_POINT;
}

zg_number_form zg_read_number(const char *text, size_t length, char decimal, double *value) {
    if (length == 0 || length > LONGEST)
        return ZG_NOT_A_NUMBER;
    const char *first = text + (*text == '-' || *text == '+'), *end = text + length;
    zg_number_form form = read_plain(first, end, decimal, value);
    if (!form)
        form = read_grouped(first, end, decimal, value);
    if (form && *text == '-')
        *value = 0 - *value; /* which leaves no negative zero */
    return form;
}
