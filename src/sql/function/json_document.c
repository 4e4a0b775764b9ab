#include "sql/function/json_document.h"

#include <ctype.h>

#include "base/utf8.h"
#include "sql/function/digits.h"
#include "sql/function/kernels.h"

enum { MAX_DEPTH = 1000 }; /* as in Flink */

static const char escaped[] = "\"\\\b\f\n\r\t/", escape_letters[] = "\"\\bfnrt/";

typedef struct {
    const char *at, *end;
    silt_json_document *document;
} reader;

static inline bool accept(reader *r, const char *characters) {
    if (r->at == r->end) return false;
    while (*characters && *characters != *r->at) characters++;
    r->at += *characters != 0;
    return *characters != 0;
}

static bool accept_after_spaces(reader *r, const char *characters) {
    while (accept(r, " \t\r\n")) continue;
    return accept(r, characters);
}

static bool read_digits(reader *r) {
    const char *start = r->at;
    while (r->at < r->end && isdigit((unsigned char)*r->at)) r->at++;
    return r->at > start;
}

static bool read_number(reader *r) {
    accept(r, "-");
    if (accept(r, "0") ? read_digits(r) : !read_digits(r)) return false;
    if (accept(r, ".") && !read_digits(r)) return false;
    if (!accept(r, "eE")) return true;
    accept(r, "+-");
    return read_digits(r);
}

static bool read_word(reader *r, const char *word) {
    size_t size = strlen(word);
    if ((size_t)(r->end - r->at) < size || memcmp(r->at, word, size) != 0) return false;
    r->at += size;
    return r->at == r->end || !isalnum((unsigned char)*r->at);
}

static bool read_string(reader *r) {
    while (r->at < r->end && (unsigned char)*r->at >= ' ') {
        char c = *r->at++;
        if (c == '"') return true;
        if (c != '\\' || accept(r, escape_letters)) continue;
        if (!accept(r, "u")) return false;
        for (int i = 0; i < 4; i++) {
            if (!accept(r, "0123456789abcdefABCDEF")) return false;
        }
    }
    return false;
}

static bool read_value(reader *r, int depth);

static bool read_parts(reader *r, bool is_object, int depth) {
    const char *close = is_object ? "}" : "]";
    if (depth > MAX_DEPTH) return false;
    if (accept_after_spaces(r, close)) return true;
    do {
        size_t key = r->document->count;
        if (!read_value(r, depth)) return false;
        if (is_object && (r->document->items[key].kind != SILT_JSON_STRING ||
                          !accept_after_spaces(r, ":") || !read_value(r, depth))) {
            return false;
        }
    } while (accept_after_spaces(r, ","));
    return accept(r, close);
}

static bool read_value(reader *r, int depth) {
    accept_after_spaces(r, "");
    if (r->at == r->end) return false;
    size_t index = r->document->count;
    SILT_PUSH(r->document, (silt_json_node){0});
    const char *start = r->at;
    silt_json_kind kind = SILT_JSON_NUMBER;
    bool is_valid = false;
    if (accept(r, "[{")) {
        kind = *start == '{' ? SILT_JSON_OBJECT : SILT_JSON_ARRAY;
        is_valid = read_parts(r, *start == '{', depth + 1);
    } else if (accept(r, "\"")) {
        kind = SILT_JSON_STRING;
        is_valid = read_string(r);
    } else if (isalpha((unsigned char)*start)) {
        kind = *start == 'n' ? SILT_JSON_NULL : SILT_JSON_BOOLEAN;
        is_valid = read_word(r, *start == 'n' ? "null" : *start == 't' ? "true" : "false");
    } else {
        is_valid = read_number(r) && (depth || r->at == r->end || isspace((unsigned char)*r->at));
    }
    bool is_quoted = is_valid && kind == SILT_JSON_STRING;
    r->document->items[index] = (silt_json_node){
        kind, silt_slice_between(start + is_quoted, r->at - is_quoted), r->document->count - index};
    return is_valid;
}

bool silt_json_read(silt_slice text, silt_json_document *out) {
    out->count = 0;
    return text.size && read_value(&(reader){text.data, text.data + text.size, out}, 0);
}

static uint32_t read_unit(const char *digits) {
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++) unit = unit * 16 + (uint32_t)silt_hex_digit(digits[i]);
    return unit;
}

static void unescape(silt_slice text, silt_buf *out) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] != '\\') {
            silt_buf_add_char(out, text.data[i]);
        } else if (text.data[++i] != 'u') {
            silt_buf_add_char(out, escaped[strchr(escape_letters, text.data[i]) - escape_letters]);
        } else {
            uint32_t code = read_unit(text.data + i + 1);
            i += 4;
            bool has_next = text.size - i > 6 && memcmp(text.data + i + 1, "\\u", 2) == 0;
            uint32_t low = has_next ? read_unit(text.data + i + 3) : 0;
            if (code >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10) {
                code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
                i += 6;
            }
            silt_utf8_add(out, code >= 0xD800 && code < 0xE000 ? '?' : code);
        }
    }
}

const silt_json_node *silt_json_member(const silt_json_node *object, silt_slice key) {
    if (object->kind != SILT_JSON_OBJECT) return NULL;
    const silt_json_node *found = NULL;
    SILT_LOCAL(silt_buf) plain = {0};
    SILT_JSON_EACH(part, object) {
        silt_slice name = part++->text;
        if (memchr(name.data, '\\', name.size)) {
            plain.size = 0;
            unescape(name, &plain);
            name = silt_buf_slice(&plain);
        }
        if (silt_slice_equal(name, key)) found = part;
    }
    return found;
}

void silt_json_print_scalar(const silt_json_node *node, silt_buf *out) {
    if (node->kind == SILT_JSON_STRING) {
        unescape(node->text, out);
    } else if (node->kind == SILT_JSON_NUMBER) {
        SILT_LOCAL(silt_digits) number = silt_digits_read(node->text);
        silt_digits_print(&number, out);
    } else {
        silt_buf_add_slice(out, node->text);
    }
}

void silt_json_write_string(silt_slice text, silt_buf *out) {
    silt_buf_add_char(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        const char *known = c && c != '/' ? strchr(escaped, c) : NULL;
        if (known) {
            silt_buf_printf(out, "\\%c", escape_letters[known - escaped]);
        } else if (c < ' ') {
            silt_buf_printf(out, "\\u%04X", c);
        } else {
            silt_buf_add_char(out, (char)c);
        }
    }
    silt_buf_add_char(out, '"');
}

static void write_object(const silt_json_node *object, silt_buf *out) {
    SILT_LOCAL(silt_json_members) members = {0};
    SILT_JSON_EACH(part, object) {
        SILT_LOCAL(silt_buf) key = {0};
        SILT_LOCAL(silt_buf) value = {0};
        unescape(part++->text, &key);
        silt_json_write(part, &value);
        silt_json_members_put(&members, silt_buf_slice(&key), silt_buf_slice(&value));
    }
    silt_json_members_write(&members, out);
}

void silt_json_write(const silt_json_node *node, silt_buf *out) {
    if (node->kind == SILT_JSON_OBJECT) {
        write_object(node, out);
    } else if (node->kind == SILT_JSON_ARRAY) {
        silt_buf_add_char(out, '[');
        SILT_JSON_EACH(element, node) {
            if (element > node + 1) silt_buf_add_char(out, ',');
            silt_json_write(element, out);
        }
        silt_buf_add_char(out, ']');
    } else if (node->kind == SILT_JSON_STRING) {
        SILT_LOCAL(silt_buf) text = {0};
        unescape(node->text, &text);
        silt_json_write_string(silt_buf_slice(&text), out);
    } else {
        silt_json_print_scalar(node, out);
    }
}

bool silt_json_members_put(silt_json_members *members, silt_slice key, silt_slice value) {
    silt_map_entry *entry = silt_map_entry_for(&members->values, key);
    bool is_new = !entry->value;
    entry->value = silt_arena_copy(&members->texts, value.data, value.size);
    return is_new;
}

static int compare_keys(const void *a, const void *b) {
    return silt_slice_compare(((const silt_map_entry *)a)->key, ((const silt_map_entry *)b)->key);
}

void silt_json_members_write(silt_json_members *members, silt_buf *out) {
    SILT_SORT(&members->values.entries, compare_keys);
    silt_buf_add_char(out, '{');
    SILT_EACH(entry, &members->values.entries) {
        if (entry > members->values.entries.items) silt_buf_add_char(out, ',');
        silt_json_write_string(entry->key, out);
        silt_buf_add_char(out, ':');
        silt_buf_add_text(out, entry->value);
    }
    silt_buf_add_char(out, '}');
}

void silt_json_members_clear(silt_json_members *members) {
    silt_map_clear(&members->values);
    silt_arena_clear(&members->texts);
}
