/* The reports of `info` and `check`, for a terminal. */
#include "api/inspect.h"

static void print_heading(json_object *report, FILE *text) {
    fprintf(text, "%s: %s", ZG_CELL(report, "name", ""), ZG_CELL(report, "kind", ""));
    if (zg_json_get(report, "version"))
        fprintf(text, ", OME-Zarr %s", ZG_CELL(report, "version", ""));
    if (zg_json_get(report, "zarr_format"))
        fprintf(text, ", Zarr v%s", ZG_CELL(report, "zarr_format", ""));
    if (zg_json_get(report, "shape"))
        fprintf(text, ", %s %s", ZG_CELL(report, "shape", " x "), ZG_CELL(report, "dtype", ""));
    if (zg_json_get(report, "count"))
        fprintf(text, ", %s rows", ZG_CELL(report, "count", ""));
    fputc('\n', text);
    json_object *bounds = zg_json_get(report, "bounds");
    fprintf(text, "world (x, y, z): from %s to %s\n", ZG_CELL(bounds, "low", ", "),
            ZG_CELL(bounds, "high", ", "));
}

static void print_wells(json_object *wells, FILE *text) {
    enum { ON_A_LINE = 16 };
    size_t count = zg_json_count(wells);
    if (count > 0)
        fprintf(text, "\n%zu wells; paths and chunks below are those of one field\n", count);
    for (size_t i = 0; i < count; i++)
        fprintf(text, "%s%c", ZG_CELL(zg_json_at(wells, i), "name", ""),
                i + 1 == count || (i + 1) % ON_A_LINE == 0 ? '\n' : ' ');
}

static void print_breaches(json_object *breaches, FILE *text) {
    if (zg_json_count(breaches) == 0)
        fputs("\nEvery level keeps the level contract.\n", text);
    else
        fputs(
            "\nBreaches of the level contract, in level-0 voxels (each level is still drawn where "
            "its metadata puts it):\n",
            text);
    for (size_t i = 0; i < zg_json_count(breaches); i++) {
        json_object *breach = zg_json_at(breaches, i), *allowed = zg_json_get(breach, "allowed");
        char low[ZG_CELL_SIZE];
        fprintf(text, "  level %s, axis %s: %s is %s; allowed: ", ZG_CELL(breach, "level", ""),
                ZG_CELL(breach, "axis", ""), ZG_CELL(breach, "rule", ""),
                ZG_CELL(breach, "value", ""));
        if (zg_json_at(allowed, 1))
            fprintf(text, "%s\n", ZG_CELL(breach, "allowed", " to "));
        else
            fprintf(text, "%s or more\n", zg_inspect_cell(zg_json_at(allowed, 0), "", low));
    }
}

static void print_levels(json_object *report, FILE *text) {
    static const zg_column storage[] = {{"level", "level", ""},
                                        {"path", "path", ""},
                                        {"shape", "shape", "x"},
                                        {"chunks", "chunks", "x"},
                                        {"shards", "shards", "x"},
                                        {"codecs", "codecs", ""},
                                        {0}};
    static const zg_column geometry[] = {{"level", "level", ""},
                                         {"ratio", "ratio", " "},
                                         {"translation", "translation", " "},
                                         {"span", "span", " "},
                                         {"bricks", "bricks", "x"},
                                         {"count", "brick_count", ""},
                                         {"overshoot", "overshoot", " "},
                                         {0}};
    zg_inspect_table(zg_json_get(report, "levels"), storage, text);
    fprintf(text, "\nAlong x, y and z, against level 0, with bricks of %s voxels:",
            ZG_CELL(report, "brick", "x"));
    zg_inspect_table(zg_json_get(report, "levels"), geometry, text);
    print_breaches(zg_json_get(report, "breaches"), text);
    json_object *advice = zg_json_get(report, "advice");
    for (size_t i = 0; i < zg_json_count(advice); i++)
        fprintf(text, "%s  %s\n", i == 0 ? "\nAdvice:\n" : "", zg_json_text(zg_json_at(advice, i)));
}

void zg_inspect_print_info(json_object *report, FILE *text) {
    static const zg_column axes[] = {{"axis", "name", ""}, {"role", "role", ""},
                                     {"size", "size", ""}, {"step", "step", ""},
                                     {"unit", "unit", ""}, {0}};
    static const zg_column channels[] = {{"channel", "index", ""}, {"name", "name", ""},
                                         {"colour", "color", ""},  {"window", "window", ":"},
                                         {"active", "active", ""}, {0}};
    static const zg_column labels[] = {{"labels", "name", ""},
                                       {"shape", "shape", "x"},
                                       {"type", "dtype", ""},
                                       {"levels", "level_count", ""},
                                       {"colours", "color_count", ""},
                                       {"problem", "error", ""},
                                       {0}};
    static const zg_column columns[] = {
        {"column", "name", ""}, {"range", "range", " to "}, {"categories", "categories", ""}, {0}};
    print_heading(report, text);
    zg_inspect_table(zg_json_get(report, "columns"), columns, text);
    zg_inspect_table(zg_json_get(report, "axes"), axes, text);
    if (zg_json_get(zg_json_at(zg_json_get(report, "channels"), 0), "name"))
        zg_inspect_table(zg_json_get(report, "channels"), channels, text);
    zg_inspect_table(zg_json_get(report, "labels"), labels, text);
    print_wells(zg_json_get(report, "wells"), text);
    if (zg_json_get(report, "levels"))
        print_levels(report, text);
}

static size_t count_verdicts(json_object *levels, const char *verdict) {
    size_t count = 0;
    for (size_t i = 0; i < zg_json_count(levels); i++)
        count += zg_json_is(zg_json_get(zg_json_at(levels, i), "verdict"), verdict);
    return count;
}

static void print_remarks(json_object *level, FILE *text) {
    static const char *const axes[] = {"x", "y", "z"};
    json_object *verdict = zg_json_get(level, "verdict");
    int number = json_object_get_int(zg_json_get(level, "level"));
    if (zg_json_is(verdict, "unrelated"))
        fprintf(
            text,
            "Level %d does not show what level %s does: it is empty, stale, or far from its place.\n",
            number, ZG_CELL(level, "reference", ""));
    for (int axis = 0; zg_json_get(level, "method") && axis < 3; axis++)
        if (!zg_json_get(zg_json_get(level, "offset"), axes[axis]))
            fprintf(text, "Level %d has too little texture along %s to tell.\n", number,
                    axes[axis]);
    if (json_object_get_boolean(zg_json_get(level, "rescaled")))
        fprintf(text, "Level %d has the wrong scale too; its offset is that of its middle.\n",
                number);
}

static void print_numbers(json_object *list, FILE *text) {
    for (size_t i = 0; i < zg_json_count(list); i++)
        fprintf(text, "%s%s", i ? ", " : "[", json_object_get_string(zg_json_at(list, i)));
    fputc(']', text);
}

static void print_corrections(json_object *report, FILE *text) {
    json_object *levels = zg_json_get(report, "levels");
    fprintf(text, "The metadata disagrees with the pixels. Draw with --placement %s%s\n",
            ZG_CELL(report, "placement", ""),
            zg_json_get(zg_json_at(levels, 0), "path") ? ", or correct these datasets:" : ".");
    for (size_t i = 0; i < zg_json_count(levels); i++) {
        json_object *level = zg_json_at(levels, i);
        if (!zg_json_is(zg_json_get(level, "verdict"), "misplaced") || !zg_json_get(level, "scale"))
            continue;
        fprintf(text, "  %s: \"scale\": ", ZG_CELL(level, "path", ""));
        print_numbers(zg_json_get(level, "scale"), text);
        fputs(", \"translation\": ", text);
        print_numbers(zg_json_get(level, "translation"), text);
        fputc('\n', text);
    }
}

void zg_inspect_print_check(json_object *report, FILE *text) {
    static const zg_column columns[] = {{"level", "level", ""},
                                        {"offset", "offset", " "},
                                        {"error", "error", " "},
                                        {"method", "method", ""},
                                        {"match", "match", ""},
                                        {"verdict", "verdict", ""},
                                        {0}};
    json_object *levels = zg_json_get(report, "levels");
    if (zg_json_count(levels) == 0) {
        fprintf(text, "%s has one level, so there is nothing to check.\n",
                ZG_CELL(report, "name", ""));
        return;
    }
    fprintf(text,
            "%s: what to add to each level's translation, along x, y and z in level-0 voxels\n",
            ZG_CELL(report, "name", ""));
    zg_inspect_table(levels, columns, text);
    fputc('\n', text);
    for (size_t i = 0; i < zg_json_count(levels); i++)
        print_remarks(zg_json_at(levels, i), text);
    if (zg_json_is(zg_json_get(report, "method"), "mixed"))
        fputs("The levels were not all made in one way.\n", text);
    else if (zg_json_get(report, "method"))
        fprintf(text, "The pyramid was %s.\n", ZG_CELL(report, "method", ""));
    if (count_verdicts(levels, "misplaced") > 0)
        print_corrections(report, text);
    else if (count_verdicts(levels, "agrees") > 0)
        fprintf(text, "The metadata agrees with the pixels%s.\n",
                count_verdicts(levels, "agrees") < zg_json_count(levels)
                    ? " where they can be measured"
                    : "");
    else if (count_verdicts(levels, "unrelated") == 0)
        fputs("The data has too little texture to tell where its levels sit.\n", text);
}
