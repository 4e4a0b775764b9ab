/* A page's envelope and its columns. */
#include <ctype.h>

#include "api/wire/tokens.h"
#include "api/wire/wire.h"

const char *const silt_wire_format_names[] = {"PLAIN_TEXT", "JSON"};
const char *const silt_wire_change_names[] = {"INSERT", "UPDATE_BEFORE", "UPDATE_AFTER", "DELETE"};
const char *const silt_wire_count_names[] = {"inserted", "updated", "deleted"};
const char *const silt_wire_kind_names[] = {
    [SILT_BOOLEAN] = "BOOLEAN",
    [SILT_TINYINT] = "TINYINT",
    [SILT_SMALLINT] = "SMALLINT",
    [SILT_INT] = "INTEGER",
    [SILT_BIGINT] = "BIGINT",
    [SILT_FLOAT] = "FLOAT",
    [SILT_DOUBLE] = "DOUBLE",
    [SILT_DECIMAL] = "DECIMAL",
    [SILT_CHAR] = "CHAR",
    [SILT_VARCHAR] = "VARCHAR",
    [SILT_BINARY] = "BINARY",
    [SILT_VARBINARY] = "VARBINARY",
    [SILT_DATE] = "DATE",
    [SILT_TIME] = "TIME_WITHOUT_TIME_ZONE",
    [SILT_TIMESTAMP] = "TIMESTAMP_WITHOUT_TIME_ZONE",
    [SILT_TIMESTAMP_LTZ] = "TIMESTAMP_WITH_LOCAL_TIME_ZONE",
    [SILT_ARRAY] = "ARRAY",
    [SILT_MAP] = "MAP",
    [SILT_MULTISET] = "MULTISET",
    [SILT_ROW] = "ROW",
};

void silt_wire_page_clear(silt_wire_page *page) {
    silt_strings_clear(&page->warnings);
    silt_buf_clear(&page->body);
    SILT_VEC_CLEAR(&page->tape.tokens);
    *page = (silt_wire_page){0};
}

static bool read_job_id(const silt_json_token *id, char out[SILT_JOB_ID_SIZE]) {
    if (!silt_token_is(id, SILT_JSON_STRING)) return true;
    if (id->size != SILT_JOB_ID_SIZE - 1) return false;
    for (size_t i = 0; i < id->size; i++) {
        if (!isxdigit((unsigned char)id->data[i])) return false;
    }
    memcpy(out, id->data, id->size);
    return true;
}

static int64_t number_of(const silt_json_token *json, const char *name) {
    const silt_json_token *number = silt_token_member(json, name);
    return silt_token_is(number, SILT_JSON_NUMBER) ? strtoll(number->data, NULL, 10) : 0;
}

static void read_extras(const silt_json_token *root, silt_wire_page *out) {
    SILT_LOCAL(silt_buf) scratch = {0};
    const silt_json_token *warnings = silt_token_member(root, "warnings");
    SILT_EACH_TOKEN(warning, warnings) {
        if (warning->kind != SILT_JSON_STRING) continue;
        silt_slice text = silt_json_unescape(warning, &scratch);
        SILT_PUSH(&out->warnings, silt_strndup(text.data, text.size));
    }
    out->is_stream = silt_token_says(silt_token_member(root, "isStream"), "true");
    out->is_text = silt_token_says(silt_token_member(root, "isText"), "true");
    out->count_kind = SILT_RESULT_DONE;
    for (size_t i = 0; i < SILT_COUNT(silt_wire_count_names); i++) {
        if (!silt_token_member(root, silt_wire_count_names[i])) continue;
        out->count_kind = (silt_result_kind)(SILT_RESULT_INSERTED + i);
        out->changed_rows = number_of(root, silt_wire_count_names[i]);
    }
}

static bool read_envelope(const silt_json_token *root, silt_wire_page *out) {
    read_extras(root, out);
    const silt_json_token *progress = silt_token_member(root, "resultType");
    if (silt_token_says(progress, "NOT_READY")) return true;
    const silt_json_token *results = silt_token_member(root, "results");
    out->is_last = silt_token_says(progress, "EOS");
    out->is_query = silt_token_says(silt_token_member(root, "isQueryResult"), "true");
    out->has_content = !silt_token_says(silt_token_member(root, "resultKind"), "SUCCESS");
    out->columns = silt_token_member(results, "columns");
    out->rows = silt_token_member(results, "data");
    out->is_ready = (out->is_last || silt_token_says(progress, "PAYLOAD")) &&
                    silt_token_is(out->columns, SILT_JSON_ARRAY) &&
                    silt_token_is(out->rows, SILT_JSON_ARRAY) &&
                    read_job_id(silt_token_member(root, "jobID"), out->job_id);
    return out->is_ready;
}

silt_status silt_wire_read_page(silt_buf *body, silt_wire_page *out, silt_error *err) {
    silt_wire_page_clear(out);
    SILT_SWAP(out->body, *body);
    silt_buf_add_char(&out->body, '\n');
    if (silt_json_scan(&out->tape, (silt_slice){out->body.data, out->body.size - 1}) &&
        read_envelope(out->tape.tokens.items, out)) {
        return SILT_OK;
    }
    return silt_fail(err, SILT_ECORRUPT, "the gateway's answer is no page of results");
}

typedef struct {
    bool lacks_json; /* the gateway would fail to write it */
    silt_error *err;
} type_reader;

static silt_status read_type(type_reader *r, const silt_json_token *json, int depth,
                             const silt_type **out);

static silt_status read_fields(type_reader *r, const silt_json_token *list, const char *type_key,
                               int depth, const silt_type **out) {
    SILT_LOCAL(silt_arena) names = {0};
    SILT_LOCAL(silt_buf) scratch = {0};
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_EACH_TOKEN(item, list) {
        const silt_json_token *name = silt_token_member(item, "name");
        if (!silt_token_is(name, SILT_JSON_STRING)) {
            return silt_fail(r->err, SILT_ECORRUPT, "the gateway sent a column without a name");
        }
        silt_slice text = silt_json_unescape(name, &scratch);
        silt_field field = {.name = silt_arena_copy(&names, text.data, text.size)};
        SILT_TRY(read_type(r, silt_token_member(item, type_key), depth, &field.type));
        SILT_PUSH(&fields, field);
    }
    *out = silt_type_row(fields.items, fields.count);
    return SILT_OK;
}

static silt_status read_kind(type_reader *r, silt_kind kind, const silt_json_token *json, int depth,
                             const silt_type **out) {
    if (kind == SILT_ROW) {
        return read_fields(r, silt_token_member(json, "fields"), "fieldType", depth + 1, out);
    }
    if (kind < SILT_ARRAY) {
        bool has_length = kind >= SILT_CHAR && kind <= SILT_VARBINARY; /* 0 for the literal '' */
        int64_t size =
            has_length ? SILT_MAX(number_of(json, "length"), 1) : number_of(json, "precision");
        return silt_type_checked(kind, size, number_of(json, "scale"), out, r->err);
    }
    const silt_json_token *part =
        silt_token_member(json, kind == SILT_MAP ? "keyType" : "elementType");
    const silt_type *first = NULL, *value = NULL;
    SILT_TRY(read_type(r, part, depth + 1, &first));
    if (kind == SILT_MAP) {
        SILT_TRY(read_type(r, silt_token_member(json, "valueType"), depth + 1, &value));
    }
    const silt_json_token *name = silt_token_member(part, "type");
    r->lacks_json |= kind != SILT_ARRAY && !silt_token_says(name, "CHAR") &&
                     !silt_token_says(name, "VARCHAR") && !silt_token_member(json, "asPairs");
    *out = kind == SILT_MAP     ? silt_type_map(first, value)
           : kind == SILT_ARRAY ? silt_type_array(first)
                                : silt_type_multiset(first);
    return SILT_OK;
}

/* Every type is nullable here, since Flink's NOT NULL is not always kept. */
static silt_status read_type(type_reader *r, const silt_json_token *json, int depth,
                             const silt_type **out) {
    const silt_json_token *name = silt_token_member(json, "type");
    if (!name || depth > SILT_MAX_TYPE_DEPTH) {
        return silt_fail(r->err, SILT_ECORRUPT, "the gateway sent a type that cannot be read");
    }
    for (size_t kind = 0; kind < SILT_COUNT(silt_wire_kind_names); kind++) {
        if (silt_token_says(name, silt_wire_kind_names[kind])) {
            return read_kind(r, (silt_kind)kind, json, depth, out);
        }
    }
    r->lacks_json |= !silt_token_says(name, "INTERVAL_YEAR_MONTH") &&
                     !silt_token_says(name, "INTERVAL_DAY_TIME") && !silt_token_says(name, "NULL");
    *out = silt_type_of(SILT_VARCHAR);
    return SILT_OK;
}

static bool holds_text(const silt_type *type) {
    for (size_t i = 0; i < type->field_count; i++) {
        if (holds_text(type->fields[i].type)) return true;
    }
    return type->element ? holds_text(type->element) : silt_type_is_text(type);
}

/* The plain text of what is no query is Java's toString(), which agrees only for simple types. */
static bool needs_json(const silt_type *type, bool is_query) {
    if (is_query) return silt_type_is_nested(type) && holds_text(type);
    return type->kind > SILT_VARCHAR;
}

silt_status silt_wire_read_schema(const silt_wire_page *page, silt_wire_schema *out,
                                  silt_error *err) {
    type_reader reader = {.err = err};
    const silt_type *row = NULL;
    SILT_TRY(read_fields(&reader, page->columns, "logicalType", 0, &row));
    if (!row->field_count) return silt_fail(err, SILT_ECORRUPT, "the gateway sent no column");
    *out = (silt_wire_schema){.is_query = page->is_query};
    SILT_AUTO_FREE silt_field *fields = SILT_NEW_ARRAY(silt_field, row->field_count);
    for (size_t i = 0; i < row->field_count; i++) {
        fields[i] = row->fields[i];
        if (!needs_json(fields[i].type, page->is_query)) continue;
        out->needs_json = !reader.lacks_json;
        if (out->needs_json) continue;
        fields[i].type = silt_type_of(SILT_VARCHAR);
        if (!out->flattened) out->flattened = fields[i].name;
    }
    out->row = silt_type_row(fields, row->field_count);
    return SILT_OK;
}
