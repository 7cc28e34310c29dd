#include "output/canvas.h"

#include <math.h>

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_GLYPH_H
#include FT_STROKER_H

#include "base/dynamic.h"
#include "base/numbers.h"
#include "output/font_file.h"

#define FUNCTIONS(X)                                                                               \
    X(FT_Init_FreeType)                                                                            \
    X(FT_Done_FreeType)                                                                            \
    X(FT_New_Memory_Face)                                                                          \
    X(FT_Set_Pixel_Sizes)                                                                          \
    X(FT_Load_Char)                                                                                \
    X(FT_Get_Glyph)                                                                                \
    X(FT_Done_Glyph)                                                                               \
    X(FT_Glyph_StrokeBorder)                                                                       \
    X(FT_Glyph_To_Bitmap)                                                                          \
    X(FT_Stroker_New)                                                                              \
    X(FT_Stroker_Set)                                                                              \
    X(FT_Stroker_Done)
ZG_DYNAMIC_LIBRARY(freetype, "libfreetype.so.6", FUNCTIONS);

static const FT_Byte font[] = {
#embed ZG_FONT_FILE
};

/* Hinting differs between FreeType's releases, and would make moving text wobble. */
enum { LOAD_FLAGS = FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP };

zg_status zg_canvas_open(zg_canvas *canvas, uint8_t *rgb, int width, int height, zg_error *err) {
    *canvas = (zg_canvas){.rgb = rgb, .width = width, .height = height};
    canvas->text_size = ZG_MAX(10, ZG_MIN(width, height) / 32);
    ZG_TRY(zg_dynamic_load(&freetype_library, err));
    if (freetype.FT_Init_FreeType(&canvas->library) ||
        freetype.FT_New_Memory_Face(canvas->library, font, sizeof font, 0, &canvas->face) ||
        freetype.FT_Set_Pixel_Sizes(canvas->face, 0, (FT_UInt)canvas->text_size))
        return zg_fail(err, ZG_ERR_MEMORY, "FreeType cannot open the built-in font");
    return ZG_OK;
}

void zg_canvas_close(zg_canvas *canvas) {
    if (canvas->library)
        freetype.FT_Done_FreeType(canvas->library);
    canvas->library = nullptr;
}

static void blend(const zg_canvas *canvas, int64_t x, int64_t y, const uint8_t color[3],
                  int alpha) {
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height)
        return;
    uint8_t *pixel = canvas->rgb + (y * canvas->width + x) * 3;
    for (int c = 0; c < 3; c++)
        pixel[c] = (uint8_t)((pixel[c] * (255 - alpha) + color[c] * alpha + 127) / 255);
}

void zg_canvas_box(const zg_canvas *canvas, int left, int top, int width, int height,
                   const uint8_t color[3], double opacity) {
    int alpha = (int)lround(255 * opacity);
    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++)
            blend(canvas, x, y, color, alpha);
}

/* A broken sequence gives some wrong character, but never reads past the text's end. */
static FT_ULong next_character(const char **text) {
    FT_ULong code = (uint8_t)*(*text)++;
    if (code >= 0xc0)
        code &= code >= 0xf0 ? 0x07 : code >= 0xe0 ? 0x0f : 0x1f;
    while ((**text & 0xc0) == 0x80)
        code = code << 6 | (FT_ULong)(*(*text)++ & 0x3f);
    return code;
}

int zg_canvas_text_width(const zg_canvas *canvas, const char *text) {
    int64_t width = 0;
    while (*text)
        if (!freetype.FT_Load_Char(canvas->face, next_character(&text), LOAD_FLAGS))
            width += canvas->face->glyph->advance.x;
    return (int)zg_ceil_div(width, 64);
}

/* Paints the glyph that was loaded last: its dark rim if there is a `stroker`, else its face. */
static bool paint_glyph(const zg_canvas *canvas, FT_Stroker stroker, int64_t left, int64_t baseline,
                        double opacity) {
    static const uint8_t black[3] = {0, 0, 0}, white[3] = {255, 255, 255};
    FT_Glyph glyph = nullptr;
    FT_Vector fraction = {left & 63, -(baseline & 63)};
    bool done = !freetype.FT_Get_Glyph(canvas->face->glyph, &glyph) &&
                !(stroker && freetype.FT_Glyph_StrokeBorder(&glyph, stroker, false, true)) &&
                !freetype.FT_Glyph_To_Bitmap(&glyph, FT_RENDER_MODE_NORMAL, &fraction, true);
    const FT_BitmapGlyphRec *image = (FT_BitmapGlyph)glyph;
    for (int y = 0; done && y < (int)image->bitmap.rows; y++)
        for (int x = 0; x < (int)image->bitmap.width; x++)
            blend(canvas, (left >> 6) + image->left + x, (baseline >> 6) - image->top + y,
                  stroker ? black : white,
                  (int)lround(opacity * image->bitmap.buffer[y * image->bitmap.pitch + x]));
    freetype.FT_Done_Glyph(glyph);
    return done;
}

static bool paint_line(const zg_canvas *canvas, FT_Stroker stroker, const char *text, int64_t left,
                       int64_t baseline, double opacity) {
    while (*text) {
        if (freetype.FT_Load_Char(canvas->face, next_character(&text), LOAD_FLAGS) ||
            !paint_glyph(canvas, stroker, left, baseline, opacity))
            return false;
        left += canvas->face->glyph->advance.x;
    }
    return true;
}

zg_status zg_canvas_text(const zg_canvas *canvas, const char *text, int64_t left, int64_t baseline,
                         double opacity, zg_error *err) {
    FT_Stroker stroker = nullptr;
    if (freetype.FT_Stroker_New(canvas->library, &stroker))
        return zg_out_of_memory(err);
    freetype.FT_Stroker_Set(stroker, ZG_MAX(64, canvas->text_size * 4), FT_STROKER_LINECAP_ROUND,
                            FT_STROKER_LINEJOIN_ROUND, 0);
    bool done = paint_line(canvas, stroker, text, left, baseline, 0.7 * opacity) &&
                paint_line(canvas, nullptr, text, left, baseline, opacity);
    freetype.FT_Stroker_Done(stroker);
    return done ? ZG_OK : zg_fail(err, ZG_ERR_MEMORY, "FreeType cannot draw '%s'", text);
}
