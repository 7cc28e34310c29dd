#include "ome/units.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"

typedef struct {
    const char *name, *symbol;
    double size;
} unit_entry;

static const unit_entry prefixes[] = {{"", "", 1},
                                      {"yocto", "y", 1e-24},
                                      {"zepto", "z", 1e-21},
                                      {"atto", "a", 1e-18},
                                      {"femto", "f", 1e-15},
                                      {"pico", "p", 1e-12},
                                      {"nano", "n", 1e-9},
                                      {"micro", "u", 1e-6},
                                      {"micro", "\u00b5", 1e-6},
                                      {"micro", "\u03bc", 1e-6},
                                      {"milli", "m", 1e-3},
                                      {"centi", "c", 1e-2},
                                      {"deci", "d", 1e-1},
                                      {"hecto", "h", 1e2},
                                      {"kilo", "k", 1e3},
                                      {"mega", "M", 1e6},
                                      {"giga", "G", 1e9},
                                      {"tera", "T", 1e12},
                                      {"peta", "P", 1e15},
                                      {"exa", "E", 1e18},
                                      {"zetta", "Z", 1e21},
                                      {"yotta", "Y", 1e24}};

static const unit_entry metres[] = {{"meter", "m", 1}, {"metre", "m", 1}};
static const unit_entry seconds[] = {{"second", "s", 1}, {"sec", "s", 1}};

static const unit_entry other_lengths[] = {{"angstrom", "\u00c5", 1e-10},
                                           {"micron", "um", 1e-6},
                                           {"inch", "in", 0.0254},
                                           {"foot", "ft", 0.3048},
                                           {"yard", "yd", 0.9144},
                                           {"mile", "mi", 1609.344},
                                           {"parsec", "pc", 3.0856775814913673e16}};

static const unit_entry other_times[] = {
    {"minute", "min", 60}, {"hour", "h", 3600}, {"day", "d", 86400}};

/* Names match in any case and in the plural; symbols match exactly. */
static bool is_name(const char *text, const char *name) {
    size_t length = strlen(name);
    return !strncasecmp(text, name, length) && (!text[length] || !strcasecmp(text + length, "s"));
}

static double plain_size(const char *unit, const unit_entry *entries, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_name(unit, entries[i].name) || !strcmp(unit, entries[i].symbol))
            return entries[i].size;
    return 0;
}

static double prefixed_size(const char *unit, const unit_entry *bases, size_t count) {
    for (const unit_entry *prefix = prefixes; prefix < prefixes + ZG_COUNT(prefixes); prefix++) {
        size_t name = strlen(prefix->name), symbol = strlen(prefix->symbol);
        for (const unit_entry *base = bases; base < bases + count; base++)
            if ((!strncasecmp(unit, prefix->name, name) && is_name(unit + name, base->name)) ||
                (!strncmp(unit, prefix->symbol, symbol) && !strcmp(unit + symbol, base->symbol)))
                return prefix->size;
    }
    return 0;
}

double zg_unit_metres(const char *unit) {
    double size = prefixed_size(unit, metres, ZG_COUNT(metres));
    return size > 0 ? size : plain_size(unit, other_lengths, ZG_COUNT(other_lengths));
}

double zg_unit_seconds(const char *unit) {
    double size = prefixed_size(unit, seconds, ZG_COUNT(seconds));
    return size > 0 ? size : plain_size(unit, other_times, ZG_COUNT(other_times));
}

double zg_unit_ratio(const char *from, const char *to) {
    double from_size = zg_unit_metres(from), to_size = zg_unit_metres(to);
    if (from_size == 0 || to_size == 0)
        return 1;
    /* 1e-6 / 1e-9 is not quite 1000 in binary. */
    double ratio = from_size / to_size, power = pow(10, round(log10(ratio)));
    return fabs(ratio / power - 1) < 1e-12 ? power : ratio;
}
