/* A page's rows. */
#include <ctype.h>

#include "api/wire/tokens.h"
#include "api/wire/wire.h"
#include "format/text/cell.h"

typedef struct {
    silt_slice rest; /* of a value's plain text */
    const silt_zone *zone;
    silt_buf plain, string;
} reader;

static void reader_clear(reader *r) {
    silt_buf_clear(&r->plain);
    silt_buf_clear(&r->string);
}

static bool is_next(const reader *r, size_t offset, silt_slice text) {
    return r->rest.size >= offset + text.size &&
           silt_slice_equal((silt_slice){r->rest.data + offset, text.size}, text);
}

static silt_slice advance(reader *r, size_t size) {
    silt_slice passed = {r->rest.data, size};
    r->rest = (silt_slice){r->rest.data + size, r->rest.size - size};
    return passed;
}

static bool take(reader *r, const char *text) {
    return is_next(r, 0, silt_slice_of(text)) && advance(r, strlen(text)).size;
}

/* x'00ff' */
static bool add_binary(silt_column *column, silt_slice text) {
    if (text.size < 3 || text.size % 2 == 0 || memcmp(text.data, "x'", 2) != 0) return false;
    for (size_t i = 2; i + 1 < text.size; i += 2) {
        char digits[] = {text.data[i], text.data[i + 1], 0};
        if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
            return false;
        silt_buf_add_char(&column->bytes, (char)strtol(digits, NULL, 16));
    }
    silt_column_end_value(column);
    return true;
}

static bool add_scalar(const reader *r, silt_column *column, silt_slice text) {
    if (silt_type_is_binary(column->type)) return add_binary(column, text);
    return silt_cell_parse(column, text, r->zone);
}

/* `guide` is the same value in JSON, or NULL if the value holds no string. */
static bool take_value(reader *r, silt_column *column, const silt_json_token *guide);

static bool take_array(reader *r, silt_column *column, const silt_json_token *guide) {
    if (!take(r, "[")) return false;
    const silt_json_token *item = silt_token_first(guide);
    for (size_t i = 0; guide ? item != NULL : !is_next(r, 0, silt_slice_of("]")); i++) {
        if ((i && !take(r, ", ")) || !take_value(r, column->children[0], item)) return false;
        item = silt_token_next(guide, item);
    }
    return take(r, "]");
}

static bool take_row(reader *r, silt_column *column, const silt_json_token *guide) {
    if (!take(r, "(")) return false;
    const silt_json_token *name = silt_token_first(guide);
    for (size_t i = 0; i < column->type->field_count; i++) {
        const silt_json_token *value = silt_token_next(guide, name);
        if ((i && !take(r, ", ")) || !take_value(r, column->children[i], value)) return false;
        name = silt_token_next(guide, value);
    }
    return take(r, ")");
}

/* JSON calls a NULL key "null". */
static bool take_key(reader *r, silt_column *keys, const silt_json_token *key) {
    silt_slice text = silt_json_unescape(key, &r->string);
    if (is_next(r, 0, text) && is_next(r, text.size, silt_slice_of("="))) {
        silt_column_add_bytes(keys, advance(r, text.size));
        return take(r, "=");
    }
    if (!silt_token_says(key, "null") || !take(r, "NULL=")) return false;
    silt_column_add_null(keys);
    return true;
}

/* JSON may have them in another order. */
static bool take_guided_entries(reader *r, silt_column *entries, const silt_json_token *guide) {
    if (guide->kind != SILT_JSON_OBJECT || !silt_type_is_text(entries->children[0]->type)) {
        return false;
    }
    SILT_AUTO_VEC SILT_VEC(const silt_json_token *) keys = {0};
    for (const silt_json_token *key = silt_token_first(guide); key;
         key = silt_token_next(guide, key + 1)) {
        SILT_PUSH(&keys, key);
    }
    for (size_t i = 0; i < keys.count; i++) {
        if (i && !take(r, ", ")) return false;
        size_t found = i;
        while (found < keys.count && !take_key(r, entries->children[0], keys.items[found])) found++;
        if (found == keys.count) return false;
        SILT_SWAP(keys.items[i], keys.items[found]);
        if (!take_value(r, entries->children[1], keys.items[i] + 1)) return false;
        silt_column_end_value(entries);
    }
    return true;
}

static bool take_map(reader *r, silt_column *column, const silt_json_token *guide) {
    silt_column *entries = column->children[0];
    if (!take(r, "{")) return false;
    if (guide && guide->kind != SILT_JSON_ARRAY)
        return take_guided_entries(r, entries, guide) && take(r, "}");
    const silt_json_token *pair = silt_token_first(guide);
    for (size_t i = 0; !take(r, "}"); i++, pair = silt_token_next(guide, pair)) {
        const silt_json_token *key = silt_token_first(pair);
        if ((i && !take(r, ", ")) || !take_value(r, entries->children[0], key) || !take(r, "=") ||
            !take_value(r, entries->children[1], silt_token_next(pair, key))) {
            return false;
        }
        silt_column_end_value(entries);
    }
    return true;
}

static bool take_value(reader *r, silt_column *column, const silt_json_token *guide) {
    const silt_type *type = column->type;
    if (silt_type_is_text(type) && silt_token_is(guide, SILT_JSON_STRING)) {
        silt_slice text = silt_json_unescape(guide, &r->string);
        if (!is_next(r, 0, text)) return false;
        silt_column_add_bytes(column, advance(r, text.size));
        return true;
    }
    if (take(r, "NULL")) {
        silt_column_add_null(column);
        return true;
    }
    if (!silt_type_is_nested(type)) {
        size_t size = 0;
        while (size < r->rest.size && !strchr(",=]})", r->rest.data[size])) size++;
        return add_scalar(r, column, advance(r, size));
    }
    bool is_whole = type->kind == SILT_ARRAY ? take_array(r, column, guide)
                    : type->kind == SILT_ROW ? take_row(r, column, guide)
                                             : take_map(r, column, guide);
    if (is_whole) silt_column_end_value(column);
    return is_whole;
}

static bool add_json(reader *r, silt_column *column, const silt_json_token *json) {
    const silt_type *type = column->type;
    if (json->kind == SILT_JSON_NULL) {
        silt_column_add_null(column);
        return true;
    }
    if (!silt_type_is_nested(type)) {
        silt_slice text = silt_json_unescape(json, &r->string);
        text.size -= type->kind == SILT_TIMESTAMP_LTZ && text.size; /* its Z is not meant */
        return silt_cell_parse(column, text, r->zone);
    }
    if (json->kind != (type->kind == SILT_ARRAY ? SILT_JSON_ARRAY : SILT_JSON_OBJECT)) return false;
    size_t count = 0;
    SILT_EACH_TOKEN(item, json) {
        size_t field = count / 2;
        bool is_value = count++ % 2;
        if (type->kind == SILT_ARRAY) {
            if (!add_json(r, column->children[0], item)) return false;
        } else if (type->kind != SILT_ROW) {
            if (!add_json(r, column->children[0]->children[is_value], item)) return false;
            if (is_value) silt_column_end_value(column->children[0]);
        } else if (is_value) {
            if (field >= type->field_count || !add_json(r, column->children[field], item)) {
                return false;
            }
        }
    }
    if (type->kind == SILT_ROW && count != 2 * type->field_count) return false;
    silt_column_end_value(column);
    return true;
}

static bool add_cell(reader *r, silt_column *column, const silt_json_token *plain,
                     const silt_json_token *json, bool is_query) {
    if (json && !is_query) return add_json(r, column, json);
    if (plain->kind == SILT_JSON_NULL) {
        silt_column_add_null(column);
        return true;
    }
    r->rest = silt_json_unescape(plain, &r->plain);
    if (!silt_type_is_nested(column->type)) return add_scalar(r, column, r->rest);
    return take_value(r, column, json) && !r->rest.size;
}

static silt_status add_row(reader *r, const silt_wire_schema *schema, const silt_json_token *plain,
                           const silt_json_token *json, silt_batch *rows, silt_error *err) {
    size_t change = 0;
    const silt_json_token *kind = silt_token_member(plain, "kind");
    while (change <= SILT_DELETE && !silt_token_says(kind, silt_wire_change_names[change]))
        change++;
    const silt_json_token *texts = silt_token_member(plain, "fields"),
                          *guides = silt_token_member(json, "fields");
    const silt_json_token *text = silt_token_first(texts), *guide = silt_token_first(guides);
    size_t i = 0;
    for (; i < schema->row->field_count && text && (guide || !schema->needs_json); i++) {
        if (!add_cell(r, rows->columns[i], text, guide, schema->is_query)) {
            SILT_AUTO_FREE char *shown = silt_cell_excerpt(silt_json_source(text));
            return silt_fail_cure(err, SILT_ECORRUPT, "CAST the column to STRING",
                                  "the gateway sent %s for the column `%s`, which is no %s", shown,
                                  schema->row->fields[i].name,
                                  silt_type_name(schema->row->fields[i].type));
        }
        text = silt_token_next(texts, text);
        guide = silt_token_next(guides, guide);
    }
    if (change > SILT_DELETE || i < schema->row->field_count || text) {
        return silt_fail(err, SILT_ECORRUPT,
                         "the gateway sent a row that does not fit its columns");
    }
    silt_batch_end_row(rows, (silt_change)change);
    return SILT_OK;
}

silt_status silt_wire_read_rows(const silt_wire_schema *schema, const silt_wire_page *plain,
                                const silt_wire_page *json, const silt_zone *zone, silt_batch **out,
                                silt_error *err) {
    SILT_LOCAL(reader) r = {.zone = zone};
    SILT_AUTO(silt_batch) rows = silt_batch_new(schema->row, 0);
    const silt_json_token *guides = schema->needs_json ? json->rows : NULL;
    const silt_json_token *guide = silt_token_first(guides);
    SILT_EACH_TOKEN(row, plain->rows) {
        SILT_TRY(add_row(&r, schema, row, guide, rows, err));
        guide = silt_token_next(guides, guide);
    }
    *out = SILT_TAKE(rows);
    return SILT_OK;
}
