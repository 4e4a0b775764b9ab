/* Character sets, Base64, hexadecimal and hashes. */
#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <openssl/evp.h>

#include "base/utf8.h"
#include "sql/function/kernels.h"

#define REPLACEMENT "\xEF\xBF\xBD"

static void close_converter(void *converter) {
    iconv_close(converter);
}

static silt_status open_converter(const silt_call *call, silt_slice charset, bool encodes,
                                  iconv_t *out, silt_error *err) {
    if ((*out = silt_call_recall(call, 1, charset))) return SILT_OK;
    SILT_AUTO_FREE char *name = silt_strndup(charset.data, charset.size);
    /* To iconv, no name is the locale's, and a slash starts options. */
    bool is_name = *name && !strchr(name, '/');
    if (is_name) *out = encodes ? iconv_open(name, "UTF-8") : iconv_open("UTF-8", name);
    if (!is_name || (intptr_t)*out == -1) {
        return silt_fail_cure(err, SILT_EINVALID, "use a name such as UTF-8, UTF-16 or ISO-8859-1",
                              "unknown character set '%.100s'", name);
    }
    silt_call_remember(call, 1, charset, *out, close_converter);
    return SILT_OK;
}

/* Converts what it can, and returns the rest, which starts with something that it cannot. */
static silt_slice convert(iconv_t converter, silt_slice text, silt_buf *out) {
    char *from = (char *)text.data;
    while (text.size) {
        size_t room = 4 * text.size + 16;
        char *to = silt_buf_reserve(out, room);
        size_t result = iconv(converter, &from, &text.size, &to, &room);
        out->size = (size_t)(to - out->data);
        if (result == SIZE_MAX && errno != E2BIG) break;
    }
    return (silt_slice){from, text.size};
}

static silt_slice charset_arg(const silt_call *call, size_t row) {
    silt_slice name = silt_call_text(call, 1, row);
    if (silt_slice_is_word(name, "UTF8")) return silt_slice_of("UTF-8");
    return silt_slice_is_word(name, "UTF16") ? silt_slice_of("UTF-16") : name;
}

/* Java's UTF-16 is big-endian after a byte-order mark, where iconv's follows the machine. */
SILT_KERNEL(encode) {
    silt_slice rest = silt_call_text(call, 0, row), charset = charset_arg(call, row);
    if (silt_slice_is_word(charset, "UTF-16")) {
        charset = silt_slice_of("UTF-16BE");
        if (rest.size) silt_buf_add_text(&out->bytes, "\xFE\xFF");
    }
    iconv_t converter = NULL;
    SILT_TRY(open_converter(call, charset, true, &converter, err));
    while ((rest = convert(converter, rest, &out->bytes)).size) {
        convert(converter, silt_slice_of("?"), &out->bytes);
        rest = silt_slice_from(rest, silt_utf8_prefix(rest, 1).size);
    }
    return silt_give_written(out);
}

SILT_KERNEL(decode) {
    silt_slice rest = silt_call_text(call, 0, row), charset = charset_arg(call, row);
    if (silt_slice_is_word(charset, "UTF-8")) {
        silt_add_repaired_text(rest, &out->bytes);
        return silt_give_written(out);
    }
    if (silt_slice_is_word(charset, "UTF-16")) {
        bool is_little = rest.size >= 2 && memcmp(rest.data, "\xFF\xFE", 2) == 0;
        bool is_marked = is_little || (rest.size >= 2 && memcmp(rest.data, "\xFE\xFF", 2) == 0);
        charset = silt_slice_of(is_little ? "UTF-16LE" : "UTF-16BE");
        if (is_marked) rest = silt_slice_from(rest, 2);
    }
    bool is_wide = charset.size > 6 && silt_slice_is_word((silt_slice){charset.data, 6}, "UTF-16");
    iconv_t converter = NULL;
    SILT_TRY(open_converter(call, charset, false, &converter, err));
    while ((rest = convert(converter, rest, &out->bytes)).size) {
        silt_buf_add_text(&out->bytes, REPLACEMENT);
        rest = silt_slice_from(rest, is_wide && rest.size > 1 ? 2 : 1);
    }
    return silt_give_written(out);
}

/* A sequence that is cut short counts as one bad character. */
void silt_add_repaired_text(silt_slice bytes, silt_buf *out) {
    for (size_t at = 0; at < bytes.size;) {
        uint8_t first = (uint8_t)bytes.data[at];
        int32_t code = silt_utf8_next(bytes, &at);
        silt_utf8_add(out, code < 0 ? 0xFFFD : (uint32_t)code);
        int missing = code >= 0 || first > 0xF4 ? 0 : (first >= 0xE0) + (first >= 0xF0);
        while (missing-- && at < bytes.size && (bytes.data[at] & 0xC0) == 0x80) at++;
    }
}

/* The padding may be left out, which OpenSSL's decoder does not allow. */
SILT_KERNEL(from_base64) {
    static const char alphabet[64] __attribute__((nonstring)) =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    silt_slice text = silt_call_text(call, 0, row);
    size_t size = text.size;
    while (text.size % 4 == 0 && text.size - size < 2 && size && text.data[size - 1] == '=') size--;
    SILT_LOCAL(silt_buf) bytes = {0};
    uint32_t bits = 0;
    for (size_t i = 0; i < size; i++) {
        const char *digit = memchr(alphabet, text.data[i], sizeof alphabet);
        if (!digit || size % 4 == 1) {
            return silt_fail(err, SILT_EINVALID,
                             "FROM_BASE64 was given '%.*s', which is not Base64",
                             SILT_SLICE_ARGS(silt_utf8_prefix(text, 100)));
        }
        bits = bits << 6 | (uint32_t)(digit - alphabet);
        if (i % 4) silt_buf_add_char(&bytes, (char)(bits >> (6 - 2 * (i % 4))));
    }
    silt_add_repaired_text(silt_buf_slice(&bytes), &out->bytes);
    return silt_give_written(out);
}

int silt_hex_digit(char c) {
    if (!isxdigit((unsigned char)c)) return -1;
    return c <= '9' ? c - '0' : (c | 0x20) - 'a' + 10;
}

/* As Flink documents, the odd digit at the start of a text becomes a zero byte. */
SILT_KERNEL(unhex) {
    silt_slice text = silt_call_text(call, 0, row);
    for (size_t i = 0; i < text.size; i++) {
        int low = silt_hex_digit(text.data[i]);
        if (low < 0) return silt_give_up(out);
        if ((text.size - i) % 2 == 0) continue;
        silt_buf_add_char(&out->bytes, (char)(i ? silt_hex_digit(text.data[i - 1]) * 16 + low : 0));
    }
    return silt_give_written(out);
}

static void free_algorithm(void *algorithm) {
    EVP_MD_free(algorithm);
}

static silt_status give_digest(const silt_call *call, size_t row, const char *name,
                               silt_column *out, silt_error *err) {
    EVP_MD *algorithm = silt_call_recall(call, 0, silt_slice_of(name));
    if (!algorithm) {
        algorithm = EVP_MD_fetch(NULL, name, NULL);
        silt_call_remember(call, 0, silt_slice_of(name), algorithm, free_algorithm);
    }
    silt_slice bytes = silt_call_text(call, 0, row);
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    if (!algorithm || !EVP_Digest(bytes.data, bytes.size, digest, &size, algorithm, NULL)) {
        return silt_fail(err, SILT_EUNSUPPORTED, "this machine's OpenSSL does not offer %s", name);
    }
    silt_buf_add_hex(&out->bytes, (silt_slice){(const char *)digest, size});
    return silt_give_written(out);
}

/* OpenSSL knows each by the function's name. */
SILT_KERNEL(digest) {
    return give_digest(call, row, call->function->name, out, err);
}

SILT_KERNEL(sha2) {
    switch (silt_call_int(call, 1, row)) {
    case 224: return give_digest(call, row, "SHA224", out, err);
    case 256: return give_digest(call, row, "SHA256", out, err);
    case 384: return give_digest(call, row, "SHA384", out, err);
    case 512: return give_digest(call, row, "SHA512", out, err);
    default: return silt_fail(err, SILT_EINVALID, "SHA2 takes 224, 256, 384 or 512 bits");
    }
}

/* Java's hashCode: of a text its absolute value, and of an integer as that of a long. */
SILT_KERNEL(hash_code) {
    const silt_column *value = call->args[0];
    if (!silt_type_is_text(value->type)) {
        uint64_t bits = (uint64_t)silt_column_int(value, row);
        return silt_give_int(
            out, (int32_t)(value->type->kind == SILT_BIGINT ? bits ^ bits >> 32 : bits));
    }
    silt_slice text = silt_column_bytes(value, row);
    uint32_t hash = 0;
    for (size_t at = 0; at < text.size;) {
        uint32_t code = (uint32_t)silt_utf8_next(text, &at);
        if (code > 0xFFFF) hash = 31 * hash + 0xD7C0 + (code >> 10);
        hash = 31 * hash + (code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
    }
    return silt_give_int(out, (int32_t)((int32_t)hash < 0 ? -hash : hash));
}
