#include "column/java_case.h"

#include <locale.h>
#include <pthread.h>
#include <wctype.h>

#include "base/utf8.h"

enum { DOTTED_I = 0x130, DOT_ABOVE = 0x307, IOTA = 0x399, SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2 };

/* Unicode's letters whose capital is several: each, then those. */
// clang-format off
static const uint16_t expansions[][4] = {
    {0xDF, 0x53, 0x53}, {0x149, 0x2BC, 0x4E}, {0x1F0, 0x4A, 0x30C}, {0x390, 0x399, 0x308, 0x301},
    {0x3B0, 0x3A5, 0x308, 0x301}, {0x587, 0x535, 0x552}, {0x1E96, 0x48, 0x331},
    {0x1E97, 0x54, 0x308}, {0x1E98, 0x57, 0x30A}, {0x1E99, 0x59, 0x30A}, {0x1E9A, 0x41, 0x2BE},
    {0x1F50, 0x3A5, 0x313}, {0x1F52, 0x3A5, 0x313, 0x300}, {0x1F54, 0x3A5, 0x313, 0x301},
    {0x1F56, 0x3A5, 0x313, 0x342}, {0x1FB2, 0x1FBA, 0x399}, {0x1FB3, 0x391, 0x399},
    {0x1FB4, 0x386, 0x399}, {0x1FB6, 0x391, 0x342}, {0x1FB7, 0x391, 0x342, 0x399},
    {0x1FBC, 0x391, 0x399}, {0x1FC2, 0x1FCA, 0x399}, {0x1FC3, 0x397, 0x399},
    {0x1FC4, 0x389, 0x399}, {0x1FC6, 0x397, 0x342}, {0x1FC7, 0x397, 0x342, 0x399},
    {0x1FCC, 0x397, 0x399}, {0x1FD2, 0x399, 0x308, 0x300}, {0x1FD3, 0x399, 0x308, 0x301},
    {0x1FD6, 0x399, 0x342}, {0x1FD7, 0x399, 0x308, 0x342}, {0x1FE2, 0x3A5, 0x308, 0x300},
    {0x1FE3, 0x3A5, 0x308, 0x301}, {0x1FE4, 0x3A1, 0x313}, {0x1FE6, 0x3A5, 0x342},
    {0x1FE7, 0x3A5, 0x308, 0x342}, {0x1FF2, 0x1FFA, 0x399}, {0x1FF3, 0x3A9, 0x399},
    {0x1FF4, 0x38F, 0x399}, {0x1FF6, 0x3A9, 0x342}, {0x1FF7, 0x3A9, 0x342, 0x399},
    {0x1FFC, 0x3A9, 0x399}, {0xFB00, 0x46, 0x46}, {0xFB01, 0x46, 0x49}, {0xFB02, 0x46, 0x4C},
    {0xFB03, 0x46, 0x46, 0x49}, {0xFB04, 0x46, 0x46, 0x4C}, {0xFB05, 0x53, 0x54},
    {0xFB06, 0x53, 0x54}, {0xFB13, 0x544, 0x546}, {0xFB14, 0x544, 0x535}, {0xFB15, 0x544, 0x53B},
    {0xFB16, 0x54E, 0x546}, {0xFB17, 0x544, 0x53D},
};
// clang-format on

static locale_t unicode;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void open_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static void add_upper(uint32_t letter, silt_buf *out) {
    /* Three runs of Greek vowels with an iota below. */
    if (letter >= 0x1F80 && letter <= 0x1FAF) {
        static const uint16_t capitals[] = {0x1F08, 0x1F28, 0x1F68};
        silt_utf8_add(out, capitals[(letter - 0x1F80) / 16] + letter % 8);
        silt_utf8_add(out, IOTA);
        return;
    }
    for (size_t i = 0; i < SILT_COUNT(expansions) && expansions[i][0] <= letter; i++) {
        if (expansions[i][0] != letter) continue;
        for (size_t j = 1; j < 4 && expansions[i][j]; j++) silt_utf8_add(out, expansions[i][j]);
        return;
    }
    silt_utf8_add(out, towupper_l(letter, unicode));
}

static bool has_case(int32_t letter) {
    return letter > 0 &&
           (iswupper_l((wint_t)letter, unicode) || iswlower_l((wint_t)letter, unicode));
}

static void add_lower(int32_t before, uint32_t letter, silt_slice text, size_t after,
                      silt_buf *out) {
    if (letter == DOTTED_I) {
        silt_buf_add_char(out, 'i');
        silt_utf8_add(out, DOT_ABOVE);
        return;
    }
    bool is_final = letter == SIGMA && has_case(before) &&
                    !(after < text.size && has_case(silt_utf8_next(text, &after)));
    silt_utf8_add(out, is_final ? FINAL_SIGMA : towlower_l(letter, unicode));
}

silt_status silt_java_change_case(silt_slice text, bool to_upper, silt_buf *out, silt_error *err) {
    int32_t letter = 0;
    for (size_t at = 0; at < text.size;) {
        int32_t before = letter;
        letter = (uint8_t)text.data[at];
        if (letter < 0x80) {
            bool changes = (unsigned)(letter - (to_upper ? 'a' : 'A')) < 26;
            silt_buf_add_char(out, (char)(changes ? letter ^ 0x20 : letter));
            at++;
            continue;
        }
        pthread_once(&once, open_unicode);
        if (!unicode) {
            return silt_fail_cure(err, SILT_EUNSUPPORTED, "install the locale C.UTF-8",
                                  "this machine knows letter case only in ASCII");
        }
        letter = silt_utf8_next(text, &at);
        if (letter < 0) return silt_fail(err, SILT_EINVALID, "a text is not UTF-8");
        if (to_upper) add_upper((uint32_t)letter, out);
        if (!to_upper) add_lower(before, (uint32_t)letter, text, at, out);
    }
    return SILT_OK;
}

bool silt_is_letter(int32_t code_point) {
    if (code_point < 0x80) return (unsigned)((code_point | 0x20) - 'a') < 26;
    pthread_once(&once, open_unicode);
    return unicode && iswalpha_l((wint_t)code_point, unicode);
}
