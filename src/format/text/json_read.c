/* Reads JSON objects as rows. They may follow one another, on a line each or spread over many, or
 * be the items of arrays. */
#include <inttypes.h>

#include "base/map.h"
#include "base/utf8.h"
#include "column/cast.h"
#include "format/text/cell.h"
#include "format/text/json_tape.h"
#include "format/text/reader.h"

typedef silt_json_token token;

typedef struct {
    silt_text_reader reader;
    silt_json_tape tape;
    silt_buf scratch;
    SILT_VEC(const token *) found; /* a stack: for each field of each open ROW, its key */
} json_reader;

/* The longest word, which is as far back as the failure of a cut value can lie. */
#define LOOKAHEAD ((ptrdiff_t)sizeof "-Infinity")

#define EACH_KEY(key, object)                                                                      \
    for (const token *key = (object) + 1; key < (object) + (object)->span; key += 1 + key[1].span)

static silt_status add_value(json_reader *j, silt_column *column, const token *value,
                             silt_error *err);

/* `name` is that of a field, or NULL. */
static silt_status add_part(json_reader *j, silt_column *column, const token *value,
                            const char *name, silt_error *err) {
    size_t length = column->length;
    if (add_value(j, column, value, err) == SILT_OK) return SILT_OK;
    if (name) silt_error_wrap(err, "`%s`", name);
    return silt_text_tolerate_value(&j->reader, column, length, err);
}

static bool is_name(silt_slice key, const char *name) {
    size_t i = 0;
    while (i < key.size && name[i] && name[i] == key.data[i]) i++;
    return i == key.size && !name[i];
}

/* Keys mostly come in the order of the fields, so the search starts at `from`. */
static ssize_t find_field(const silt_type *row, silt_slice key, size_t from) {
    for (size_t n = 0; n < row->field_count; n++) {
        size_t i = from + n < row->field_count ? from + n : from + n - row->field_count;
        if (is_name(key, row->fields[i].name)) return (ssize_t)i;
    }
    return -1;
}

static const token *find_in_other_case(json_reader *j, const silt_type *row, const char *name,
                                       const token *object) {
    EACH_KEY(key, object) {
        silt_slice text = silt_json_unescape(key, &j->scratch);
        if (!silt_slice_is_word(text, name) || find_field(row, text, 0) >= 0) continue;
        silt_text_warn(&j->reader, SILT_NOTE_KEY_CASE,
                       "the key \"%.*s\" is read as `%s`, although their case differs",
                       SILT_SLICE_ARGS(text), name);
        return key;
    }
    return NULL;
}

static silt_status add_fields(json_reader *j, const silt_type *row, silt_column *const *columns,
                              const token *object, silt_error *err) {
    size_t base = j->found.count, next = 0;
    bool has_others = false;
    for (size_t i = 0; i < row->field_count; i++) SILT_PUSH(&j->found, NULL);
    EACH_KEY(key, object) {
        ssize_t field = find_field(row, silt_json_unescape(key, &j->scratch), next);
        has_others |= field < 0;
        if (field < 0) continue;
        j->found.items[base + (size_t)field] = key;
        next = (size_t)field + 1;
    }
    for (size_t i = 0; i < row->field_count; i++) {
        const char *name = row->fields[i].name;
        const token *key = j->found.items[base + i];
        if (!key && has_others) key = find_in_other_case(j, row, name, object);
        if (!key && j->reader.format->json.fails_on_missing) {
            return silt_fail_cure(err, SILT_EINVALID,
                                  "add it, or set 'json.fail-on-missing-field' = 'false'",
                                  "the key \"%s\" is missing", name);
        }
        SILT_TRY(add_part(j, columns[i], key ? key + 1 : NULL, name, err));
    }
    j->found.count = base;
    return SILT_OK;
}

/* Of a key that is repeated, the last value counts. */
static silt_status add_entries(json_reader *j, silt_column *entries, const token *object,
                               silt_error *err) {
    SILT_LOCAL(silt_map) values = {0};
    EACH_KEY(key, object) {
        silt_map_put(&values, silt_json_unescape(key, &j->scratch), (void *)(key + 1));
    }
    SILT_EACH(entry, &values.entries) {
        silt_column *keys = entries->children[0];
        if (!silt_cell_parse(keys, entry->key, NULL)) {
            return silt_cell_refuse(keys->type, entry->key, err);
        }
        SILT_TRY(add_part(j, entries->children[1], entry->value, NULL, err));
        silt_column_end_value(entries);
    }
    return SILT_OK;
}

static silt_status refuse_shape(const silt_type *type, const token *value, silt_error *err) {
    SILT_AUTO_FREE char *shown = silt_cell_excerpt(silt_json_source(value));
    return silt_fail_cure(err, SILT_EINVALID,
                          "declare an ARRAY for a list and a ROW or MAP for an object; STRING "
                          "takes any value",
                          "%s is not a value of the type %s", shown,
                          silt_type_name(silt_type_with_nullable(type, true)));
}

static silt_status add_nested(json_reader *j, silt_column *column, const token *value,
                              silt_error *err) {
    const silt_type *type = column->type;
    if (value->kind != (type->kind == SILT_ARRAY ? SILT_JSON_ARRAY : SILT_JSON_OBJECT)) {
        return refuse_shape(type, value, err);
    }
    if (type->kind == SILT_ARRAY) {
        for (const token *item = value + 1; item < value + value->span; item += item->span) {
            SILT_TRY(add_part(j, column->children[0], item, NULL, err));
        }
    } else if (type->kind == SILT_ROW) {
        SILT_TRY(add_fields(j, type, column->children, value, err));
    } else {
        SILT_TRY(add_entries(j, column->children[0], value, err));
    }
    silt_column_end_value(column);
    return SILT_OK;
}

/* JSON's 1.000 and 1e3 leave no doubt, as those of a spreadsheet do. */
static bool add_whole_number(silt_column *column, silt_slice text) {
    enum { SCALE = 19 };
    SILT_AUTO(silt_column) exact = silt_column_new(silt_type_decimal(38, SCALE), 1);
    if (!silt_cell_parse(exact, text, NULL)) return false;
    silt_i128 value = silt_column_int(exact, 0), one = silt_pow10(SCALE);
    if (value % one || !silt_type_holds(column->type, value / one)) return false;
    silt_column_add_int(column, value / one);
    return true;
}

static silt_status add_value(json_reader *j, silt_column *column, const token *value,
                             silt_error *err) {
    const silt_type *type = column->type;
    if (!value || value->kind == SILT_JSON_NULL) return silt_text_add_null(column, err);
    if (silt_type_is_nested(type)) return add_nested(j, column, value, err);
    silt_slice text = silt_json_unescape(value, &j->scratch);
    if (value->kind >= SILT_JSON_ARRAY) {
        if (!silt_type_is_text(type)) return refuse_shape(type, value, err);
        if (!silt_utf8_is_valid(text)) return silt_cell_refuse(type, text, err);
        silt_json_print_compact(value, &column->bytes);
        silt_column_end_value(column);
        return SILT_OK;
    }
    if (value->kind != SILT_JSON_STRING && silt_type_is_binary(type)) {
        return silt_cell_refuse(type, text, err);
    }
    if (silt_cell_parse(column, text, j->reader.format->zone) ||
        (value->kind == SILT_JSON_NUMBER && silt_type_is_integer(type) &&
         add_whole_number(column, text))) {
        return SILT_OK;
    }
    return silt_cell_refuse(type, text, err);
}

/* Passes over the rest of the line on which the bad record starts. */
static silt_status reject(json_reader *j, const char *flaw, const char *at, int64_t lines,
                          silt_error *err) {
    silt_text_reader *reader = &j->reader;
    const char *end = at;
    while (!silt_is_line_end(*end)) end++;
    SILT_AUTO_FREE char *shown =
        at < end ? silt_cell_excerpt((silt_slice){at, (size_t)(end - at)})
                 : silt_strdup(at == reader->window.end ? "the file's end" : "the line's end");
    silt_error_format(err, SILT_EINVALID, "%s at %s", flaw, shown);
    if (lines && at < reader->window.end) {
        silt_error_format(err, SILT_EINVALID, "%s at %s, on line %" PRId64, flaw, shown,
                          reader->line + lines);
    }
    silt_error_cure(err, "write each row as a JSON object, or set 'json.ignore-parse-errors' = "
                         "'true' to pass over such lines");
    SILT_TRY(silt_text_tolerate(reader, err));
    reader->records.place.lines++;
    silt_slice line;
    return silt_window_take_line(&reader->window, &line, err);
}

static silt_status read_object(json_reader *j, silt_error *err) {
    silt_text_reader *reader = &j->reader;
    silt_text_window *window = &reader->window;
    while (
        !silt_json_scan(&j->tape, (silt_slice){window->at, (size_t)(window->end - window->at)})) {
        if (window->is_final || window->end - j->tape.at > LOOKAHEAD) {
            return reject(j, j->tape.flaw, j->tape.at, j->tape.lines, err);
        }
        SILT_TRY(silt_window_extend(window, err));
    }
    window->at = j->tape.at;
    reader->records.place.lines += j->tape.lines;
    j->found.count = 0;
    silt_batch *batch = reader->batch;
    return silt_text_end_row(
        reader, add_fields(j, batch->schema, batch->columns, j->tape.tokens.items, err), err);
}

static silt_status step(silt_text_reader *self, silt_error *err) {
    json_reader *j = (json_reader *)self;
    silt_text_window *window = &self->window;
    silt_record_place *place = &self->records.place;
    self->line = place->lines + 1;
    if (silt_window_has_ended(window)) {
        if (!place->is_in_array) return SILT_OK;
        place->is_in_array = false;
        return reject(j, "a ] is expected", window->at, 0, err);
    }
    char c = *window->at;
    if (c == '{') return read_object(j, err);
    if (silt_is_line_end(c)) {
        place->lines++;
        silt_slice line;
        return silt_window_take_line(window, &line, err);
    }
    if (c == (place->is_in_array ? ']' : '[')) {
        place->is_in_array = c == '[';
    } else if (c != ' ' && c != '\t' && c != ',') {
        return reject(j, "an object is expected", window->at, 0, err);
    }
    window->at++;
    return SILT_OK;
}

static void clear(silt_text_reader *self) {
    json_reader *j = (json_reader *)self;
    SILT_VEC_CLEAR(&j->tape.tokens);
    SILT_VEC_CLEAR(&j->found);
    silt_buf_clear(&j->scratch);
}

silt_text_reader *silt_json_reader_new(void) {
    json_reader *j = SILT_NEW(json_reader);
    j->reader = (silt_text_reader){.step = step, .clear = clear};
    return &j->reader;
}
