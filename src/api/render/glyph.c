#include "api/render/glyph.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

#include "base/utf8.h"

enum { JOINER = 0x200D, AS_EMOJI = 0xFE0F, REPLACEMENT = 0xFFFD };

static locale_t utf8;

static void open_locale(void) {
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static bool is_pictograph(int32_t c) {
    return (c >= 0x1F300 && c <= 0x1FAFF) || (c >= 0x2190 && c <= 0x2BFF);
}

static bool is_skin_tone(int32_t c) {
    return c >= 0x1F3FB && c <= 0x1F3FF;
}

static size_t width_of(int32_t c) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (c < 0xA0) return 1;
    pthread_once(&once, open_locale);
    locale_t previous = uselocale(utf8);
    int width = wcwidth(c);
    uselocale(previous);
    if (width >= 0) return (size_t)width;
    return c >= 0x1F300 && c <= 0x3FFFD ? 2 : 1; /* newer than the C library */
}

static size_t spell_control(int32_t c, silt_buf *out) {
    size_t start = out->size;
    if (c == '\n' || c == '\r' || c == '\t') {
        silt_buf_add_text(out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
    } else {
        silt_buf_printf(out, "\\u%04X", c);
    }
    return out->size - start;
}

size_t silt_glyph_copy(silt_slice text, size_t *at, silt_buf *out) {
    int32_t first = silt_utf8_next(text, at);
    if (first < 0) first = REPLACEMENT;
    if (first < ' ' || (first > '~' && first < 0xA0)) return spell_control(first, out);
    silt_utf8_add(out, (uint32_t)first);
    size_t width = width_of(first);
    for (int32_t last = first; *at < text.size && (uint8_t)text.data[*at] >= 0x80;) {
        size_t next = *at;
        int32_t c = silt_utf8_next(text, &next);
        bool joins =
            is_pictograph(first) && (is_skin_tone(c) || (last == JOINER && is_pictograph(c)));
        if (!joins && width_of(c) != 0) break;
        if (joins || c == AS_EMOJI) width = 2;
        silt_utf8_add(out, (uint32_t)c);
        last = c;
        *at = next;
    }
    return width;
}

size_t silt_glyphs_copy(silt_slice text, silt_buf *out) {
    size_t width = 0;
    for (size_t at = 0; at < text.size;) width += silt_glyph_copy(text, &at, out);
    return width;
}
