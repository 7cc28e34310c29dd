#include "scene/timestamps.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/decimal.h"
#include "base/whole_file.h"
#include "ome/units.h"

enum { MAX_BYTES = 64 << 20, MAX_COLUMNS = 256 };

#define SEPARATORS "\t;,|"
#define PADDING " \t\"'[]"

typedef struct {
    double *times;
    int64_t count, wanted;
    double unit_seconds; /* one of the axis's units */
    double scale;        /* from the unit that the header names */
    double first_date;   /* dates count from the first one */
    double last;
    char separator; /* 0 while the file has shown none */
    int column;     /* that holds the times; -1 if no header has said */
    size_t line;
} reading;

static char *trimmed(char *text) {
    text += strspn(text, PADDING);
    for (size_t end = strlen(text); end > 0 && strchr(PADDING, text[end - 1]); end--)
        text[end - 1] = 0;
    return text;
}

/* [H:]MM:SS[.fff] in seconds. */
static bool read_clock(const char *text, double *seconds, const char **rest) {
    int parts = 0;
    *seconds = 0;
    do {
        char *end = nullptr;
        if (!isdigit((unsigned char)*text))
            return false;
        *seconds = *seconds * 60 + zg_decimal_parse(text, &end);
        *rest = text = end;
    } while (++parts < 3 && *text++ == ':');
    return parts == 3;
}

/* ISO 8601, in seconds since 1970. */
static bool read_date(const char *text, double *seconds) {
    struct tm day = {}, zone = {};
    const char *rest = strptime(text, "%Y-%m-%d", &day);
    if (!rest || !*rest || !strchr("T ", *rest) || !read_clock(rest + 1, seconds, &rest))
        return false;
    if (*rest)
        rest = strptime(rest, "%z", &zone);
    *seconds += (double)(timegm(&day) - zone.tm_gmtoff);
    return rest && !*rest;
}

static bool read_time(reading *in, const char *text, double *time) {
    char *end = nullptr;
    const char *rest = nullptr;
    *time = zg_decimal_parse(text, &end);
    if (end > text && isfinite(*time)) {
        double unit = zg_unit_seconds(end + strspn(end, " "));
        *time *= unit > 0 ? unit / in->unit_seconds : in->scale;
        if (!*end || unit > 0)
            return true;
    }
    if (read_date(text, time)) {
        in->first_date = in->count == 0 ? *time : in->first_date;
        *time -= in->first_date;
    } else if (!read_clock(text, time, &rest) || *rest) {
        return false;
    }
    *time /= in->unit_seconds;
    return true;
}

static zg_status add_time(reading *in, char *text, zg_error *err) {
    double time = 0;
    /* In a table's cell a comma is a decimal one, unless it may group digits. With no header to
     * say so, it may as well part two columns. */
    char *comma = in->separator ? strchr(text, ',') : nullptr;
    if (comma && !strchr(text, '.') && (strlen(comma) != 4 || *text == '0' || comma - text > 3))
        *comma = '.';
    if (!read_time(in, text, &time) || !isfinite(time))
        return zg_fail(err, ZG_ERR_FORMAT,
                       "line %zu: '%s' is no time; write a plain number such as 1234.5, H:MM:SS "
                       "or an ISO date and time",
                       in->line, text);
    if (in->count > 0 && time < in->last)
        return zg_fail(err, ZG_ERR_FORMAT, "line %zu: %s is earlier than the time before it",
                       in->line, text);
    if (in->count < in->wanted)
        in->times[in->count] = time;
    in->last = time;
    in->count++;
    return ZG_OK;
}

/* Cuts off the next cell. Separators between double quotes belong to it. */
static char *next_cell(char **line, char separator) {
    char *cell = *line, *end = cell;
    for (bool quoted = false; *end && (quoted || *end != separator); end++)
        quoted ^= *end == '"';
    *line = *end ? end + 1 + (separator == ' ' ? strspn(end + 1, " ") : 0) : nullptr;
    *end = 0;
    return trimmed(cell);
}

static char separator_in(const char *line, const char *candidates) {
    while (*candidates && !strchr(line, *candidates))
        candidates++;
    return *candidates;
}

static int count_words(const char *line) {
    int count = 0;
    for (; *(line += strspn(line, " ")); line += strcspn(line, " "))
        count++;
    return count;
}

/* How surely a heading names the times, and the unit in it: "Time (ms)", "t_min", "seconds". */
static int judge_heading(char *heading, double *unit) {
    int score = strcasestr(heading, "time") ? 2 : 0;
    bool counts = strcasestr(heading, "point") || strcasestr(heading, "index") ||
                  strcasestr(heading, "frame");
    *unit = 0;
    for (char *word = nullptr; (word = strsep(&heading, " _()[]/,:"));) {
        for (char *c = word; *c; c++)
            *c = (char)tolower((unsigned char)*c);
        score += !strcmp(word, "t");
        if (zg_unit_seconds(word) > 0)
            *unit = zg_unit_seconds(word);
    }
    return *unit > 0 ? score + 2 : counts ? 0 : score;
}

/* Of the lines before the first time, the last is the header. */
static void read_header(reading *in, char *line, const char *first_row) {
    int best = 0;
    double time = 0;
    in->separator = separator_in(line, SEPARATORS);
    if (!in->separator && strchr(first_row, ' ') && !read_time(in, first_row, &time) &&
        count_words(line) == count_words(first_row))
        in->separator = ' ';
    for (int column = 0; line && column < MAX_COLUMNS; column++) {
        double unit = 0;
        int score = judge_heading(next_cell(&line, in->separator), &unit);
        if (score > 0 && score >= best) {
            in->column = score > best ? column : -1;
            in->scale = unit > 0 ? unit / in->unit_seconds : 1;
            best = score;
        }
    }
}

static bool has_time_in_it(reading *in, const char *line) {
    char copy[1024], *rest = copy;
    double time = 0;
    snprintf(copy, sizeof copy, "%s", line);
    char separator = separator_in(copy, SEPARATORS);
    if (isdigit((unsigned char)copy[strspn(copy, PADDING "+-.")]))
        return true;
    while (rest)
        if (read_time(in, next_cell(&rest, separator), &time))
            return true;
    return false;
}

static zg_status read_row(reading *in, char *line, bool only_row, zg_error *err) {
    if (in->column >= 0 && !(only_row && !in->separator && in->wanted > 1)) {
        char *cell = nullptr;
        for (int column = 0; column <= in->column; column++)
            cell = line ? next_cell(&line, in->separator) : nullptr;
        return cell ? add_time(in, cell, err)
                    : zg_fail(err, ZG_ERR_FORMAT, "line %zu has too few columns", in->line);
    }
    char separator = separator_in(line, SEPARATORS);
    if (!separator && !strchr(line, ':') &&
        !zg_unit_seconds(strchrnul(line, ' ') + !!strchr(line, ' ')))
        separator = ' ';
    for (int cells = 0; line;) {
        char *cell = next_cell(&line, separator);
        if (*cell && ++cells > 1 && !only_row)
            return zg_fail(err, ZG_ERR_FORMAT,
                           "line %zu has several values; give one time to a line, with a decimal "
                           "point, or a header that names one column 'time'",
                           in->line);
        if (*cell)
            ZG_TRY(add_time(in, cell, err));
    }
    return ZG_OK;
}

static char *next_line(char **text) {
    char *line = *text, *end = line + strcspn(line, "\r\n");
    *text = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : nullptr;
    *end = 0;
    return line;
}

static zg_status read_lines(reading *in, char *text, zg_error *err) {
    char *header = nullptr, *above = nullptr;
    while (text) {
        char *line = next_line(&text);
        in->line++;
        line += strspn(line, " ");
        bool comment = *line == '#';
        if (!line[strspn(line, PADDING ",;")] || (comment && in->count > 0))
            continue;
        if (in->count == 0 && (comment || !has_time_in_it(in, line))) {
            above = header;
            header = line + comment + strspn(line + comment, " ");
            continue;
        }
        if (header)
            read_header(in, header, line);
        /* A row of units may stand under the names. */
        if (above && in->column < 0 && separator_in(above, SEPARATORS))
            read_header(in, above, line);
        header = above = nullptr;
        bool only_row = in->count == 0 && (!text || !text[strspn(text, PADDING "\r\n")]);
        ZG_TRY(read_row(in, line, only_row, err));
    }
    if (in->count != in->wanted)
        return zg_fail(err, ZG_ERR_FORMAT, "it has %lld times, but the image has %lld time points",
                       (long long)in->count, (long long)in->wanted);
    return ZG_OK;
}

zg_status zg_timestamps_parse(char *text, int64_t count, const char *unit, double **times,
                              zg_error *err) {
    int64_t room = (int64_t)strlen(text) / 2 + 1;
    reading in = {.times = malloc((size_t)(count < room ? count : room) * sizeof *in.times),
                  .wanted = count,
                  .unit_seconds = zg_unit_seconds(unit) > 0 ? zg_unit_seconds(unit) : 1,
                  .scale = 1,
                  .column = -1};
    if (!in.times)
        return zg_out_of_memory(err);
    zg_status status = read_lines(&in, text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3), err);
    if (status != ZG_OK)
        free(in.times);
    *times = status == ZG_OK ? in.times : nullptr;
    return status;
}

zg_status zg_timestamps_read(const char *path, int64_t count, const char *unit, double **times,
                             zg_error *err) {
    char *text = nullptr;
    size_t size = 0;
    ZG_TRY(zg_read_whole_file(path, MAX_BYTES, &text, &size, err));
    zg_status status = strlen(text) < size
                           ? zg_fail(err, ZG_ERR_FORMAT, "it is binary or UTF-16; save it as UTF-8")
                           : zg_timestamps_parse(text, count, unit, times, err);
    free(text);
    if (status != ZG_OK)
        zg_error_prefix(err, "%s", path);
    return status;
}
