/* Text that grows in memory. While one is open, the thread prints numbers with a decimal point. */
#ifndef ZG_ZOOMTEST_PAGE_H
#define ZG_ZOOMTEST_PAGE_H

#include <locale.h>
#include <stdio.h>

#include "output/picture.h"

typedef struct {
    FILE *out;
    char *text;
    size_t size;
    locale_t before;
} zg_page;

zg_status zg_page_open(zg_page *page, zg_error *err);

/* The caller frees `*text`. */
zg_status zg_page_finish(zg_page *page, char **text, zg_error *err);

/* Text as it must stand in HTML, in an attribute too. */
void zg_html_text(FILE *out, const char *text);

void zg_html_picture(FILE *out, const zg_encoded *jpeg, const char *description);

#endif
