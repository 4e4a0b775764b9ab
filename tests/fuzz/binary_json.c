/* Input: a document in MySQL's binary JSON. What is printed must be JSON, and in proportion. */
#include "base/json.h"
#include "base/utf8.h"
#include "fuzz.h"
#include "source/mysql/decode/json.h"

void fuzz_binary_json(silt_slice input) {
    SILT_LOCAL(silt_buf) text = {0};
    SILT_LOCAL(silt_buf) older = {0};
    silt_slice document = fuzz_part(&input);
    bool is_sound =
        silt_mysql_json_print(document, (silt_mysql_json_style){true, true, true}, &text);
    SILT_ASSERT(text.size <= 64 + 16 * document.size);
    SILT_ASSERT(silt_mysql_json_print(document, (silt_mysql_json_style){0}, &older) == is_sound);
    if (!is_sound || !silt_utf8_is_valid(silt_buf_slice(&text))) return;
    json_error_t error;
    SILT_AUTO(json_t) json = json_loadb(
        text.data, text.size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    SILT_ASSERT(json || json_error_code(&error) == json_error_null_byte_in_key);
}
