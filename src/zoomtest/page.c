#include "zoomtest/page.h"

#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/text_stream.h"

zg_status zg_page_open(zg_page *page, zg_error *err) {
    *page = (zg_page){.text = nullptr};
    if (!(page->out = zg_text_stream(&page->text, &page->size)))
        return zg_out_of_memory(err);
    page->before = zg_use_plain_locale();
    return ZG_OK;
}

zg_status zg_page_finish(zg_page *page, char **text, zg_error *err) {
    uselocale(page->before);
    bool failed = ferror(page->out);
    if (fclose(page->out) != 0 || failed) {
        free(page->text);
        return zg_out_of_memory(err);
    }
    *text = page->text;
    return ZG_OK;
}

void zg_html_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

void zg_html_picture(FILE *out, const zg_encoded *jpeg, const char *description) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    fprintf(out, "<img alt=\"%s\" src=\"data:image/jpeg;base64,", description);
    for (size_t at = 0; at < jpeg->size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = at; i < at + 3; i++)
            bits = bits << 8 | (i < jpeg->size ? jpeg->data[i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc_unlocked(at + i <= jpeg->size ? digits[bits >> (18 - 6 * i) & 63] : '=', out);
    }
    fputs("\">", out);
}
