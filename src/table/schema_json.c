/* The JSON of schema/schema-N. */
#include "base/json.h"
#include "column/type_name.h"
#include "table/schema.h"

enum { MAX_FIELD_ID = INT32_MAX / 2 }; /* Paimon keeps those above for its system columns */

static silt_status parse_type(const json_t *json, int depth, const silt_type **out,
                              silt_error *err);

static silt_status parse_fields(const json_t *list, int depth, const silt_type **out,
                                silt_error *err) {
    if (json_array_size(list) == 0) return silt_fail(err, SILT_ECORRUPT, "a row has no fields");
    SILT_AUTO_VEC silt_fields fields = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        int64_t id = silt_json_int(item, "id", -1);
        silt_field field = {.name = silt_json_text(item, "name"),
                            .id = (int32_t)id,
                            .description = silt_json_text(item, "description"),
                            .default_value = silt_json_text(item, "defaultValue")};
        if (!field.name || id < 0 || id > MAX_FIELD_ID) {
            return silt_fail(err, SILT_ECORRUPT, "a field lacks its name or id");
        }
        SILT_TRY_CTX(parse_type(json_object_get(item, "type"), depth + 1, &field.type, err), err,
                     "column '%s'", field.name);
        SILT_EACH(earlier, &fields) {
            if (earlier->id != field.id && strcmp(earlier->name, field.name) != 0) continue;
            return silt_fail(err, SILT_ECORRUPT, "the field '%s' repeats a name or id", field.name);
        }
        SILT_PUSH(&fields, field);
    }
    *out = silt_type_row(fields.items, fields.count);
    return SILT_OK;
}

static silt_status parse_type(const json_t *json, int depth, const silt_type **out,
                              silt_error *err) {
    if (json_is_string(json)) return silt_type_parse(json_string_value(json), out, err);
    const char *name = silt_json_text(json, "type");
    if (!name) return silt_fail(err, SILT_ECORRUPT, "a type has no name");
    if (depth > SILT_MAX_TYPE_DEPTH) {
        return silt_fail(err, SILT_EUNSUPPORTED, "types nest more than %d deep",
                         SILT_MAX_TYPE_DEPTH);
    }
    const silt_type *first = NULL, *second = NULL;
    if (silt_starts_with(name, "ROW")) {
        SILT_TRY(parse_fields(json_object_get(json, "fields"), depth, out, err));
    } else if (silt_starts_with(name, "MAP")) {
        SILT_TRY(parse_type(json_object_get(json, "key"), depth + 1, &first, err));
        SILT_TRY(parse_type(json_object_get(json, "value"), depth + 1, &second, err));
        *out = silt_type_map(first, second);
    } else if (silt_starts_with(name, "ARRAY") || silt_starts_with(name, "MULTISET")) {
        SILT_TRY(parse_type(json_object_get(json, "element"), depth + 1, &first, err));
        *out = name[0] == 'A' ? silt_type_array(first) : silt_type_multiset(first);
    } else {
        return silt_fail(err, SILT_EUNSUPPORTED, "the type %s is not supported", name);
    }
    *out = silt_type_with_nullable(*out, !strstr(name, "NOT NULL"));
    return SILT_OK;
}

static silt_status parse_keys(const json_t *json, const char *name, const silt_type *row,
                              silt_strings *out, silt_error *err) {
    const json_t *list = json_object_get(json, name);
    if (!json_is_array(list)) return silt_fail(err, SILT_ECORRUPT, "'%s' is missing", name);
    SILT_TRY(silt_json_to_strings(list, out, err));
    SILT_EACH(key, out) {
        if (silt_type_find_field(row, *key) >= 0) continue;
        return silt_fail(err, SILT_ECORRUPT, "'%s' names '%s', which is no column", name, *key);
    }
    return SILT_OK;
}

static int32_t highest_id_in(const silt_type *type, int32_t highest) {
    for (size_t i = 0; i < type->field_count; i++)
        highest = highest_id_in(type->fields[i].type, SILT_MAX(highest, type->fields[i].id));
    return type->element ? highest_id_in(type->element, highest) : highest;
}

silt_status silt_schema_parse(silt_slice text, silt_schema *out, silt_error *err) {
    SILT_AUTO(json_t) json = NULL;
    SILT_TRY(silt_json_parse(text, &json, err));
    int64_t version = silt_json_int(json, "version", 1);
    if (version < 1 || version > SILT_SCHEMA_VERSION) {
        return silt_fail(err, SILT_EUNSUPPORTED, "schema version %ld is not supported", version);
    }
    out->version = (int)version;
    out->id = silt_json_int(json, "id", -1);
    int64_t highest_id = silt_json_int(json, "highestFieldId", -1);
    out->time_ms = silt_json_int(json, "timeMillis", 0);
    out->comment = silt_strdup(silt_json_text(json, "comment"));
    if (out->id < 0 || highest_id < 0 || highest_id > MAX_FIELD_ID) {
        return silt_fail(err, SILT_ECORRUPT, "'id' or 'highestFieldId' is missing or out of range");
    }
    SILT_TRY(parse_fields(json_object_get(json, "fields"), 0, &out->row, err));
    /* A new column that got an id in use would show the other's values. */
    out->highest_field_id = highest_id_in(out->row, (int32_t)highest_id);
    SILT_TRY(parse_keys(json, "partitionKeys", out->row, &out->partition_keys, err));
    SILT_TRY(parse_keys(json, "primaryKeys", out->row, &out->primary_keys, err));
    if (!json_is_object(json_object_get(json, "options"))) {
        return silt_fail(err, SILT_ECORRUPT, "'options' is missing");
    }
    SILT_TRY(silt_json_to_options(json_object_get(json, "options"), &out->options, err));
    /* Defaults are not stored, and these two were different in earlier versions. */
    if (version == SILT_SCHEMA_UP_TO_0_7 && !silt_options_get(&out->options, "bucket")) {
        silt_options_set(&out->options, "bucket", "1");
    }
    if (version <= SILT_SCHEMA_OF_0_8 && !silt_options_get(&out->options, "file.format")) {
        silt_options_set(&out->options, "file.format", "orc");
    }
    return SILT_OK;
}

static json_t *type_json(const silt_type *type);

json_t *silt_schema_fields_json(const silt_type *row) {
    SILT_AUTO(json_t) list = json_array();
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_field *field = &row->fields[i];
        json_t *item = json_pack("{si ss so}", "id", field->id, "name", field->name, "type",
                                 type_json(field->type));
        const char *keys[] = {"description", "defaultValue"};
        const char *texts[] = {field->description, field->default_value};
        if (json_array_append_new(list, item) != 0) return NULL;
        for (size_t k = 0; k < SILT_COUNT(keys); k++) {
            if (texts[k] && json_object_set_new(item, keys[k], json_string(texts[k]))) return NULL;
        }
    }
    return SILT_TAKE(list);
}

static json_t *type_json(const silt_type *type) {
    if (!silt_type_is_nested(type)) return json_string(silt_type_name(type));
    SILT_AUTO_FREE char *name =
        silt_sprintf("%s%s", silt_kind_name(type->kind), type->nullable ? "" : " NOT NULL");
    if (type->kind == SILT_ROW) {
        return json_pack("{ss so}", "type", name, "fields", silt_schema_fields_json(type));
    }
    const silt_field *entry = type->element->fields;
    if (type->kind == SILT_MAP) {
        return json_pack("{ss so so}", "type", name, "key", type_json(entry[0].type), "value",
                         type_json(entry[1].type));
    }
    return json_pack("{ss so}", "type", name, "element",
                     type_json(type->kind == SILT_ARRAY ? type->element : entry[0].type));
}

silt_status silt_schema_print(const silt_schema *schema, silt_buf *out, silt_error *err) {
    SILT_AUTO(json_t) json = json_pack(
        "{si sI so si so so so sI}", "version", schema->version, "id", (json_int_t)schema->id,
        "fields", silt_schema_fields_json(schema->row), "highestFieldId", schema->highest_field_id,
        "partitionKeys", silt_json_of_strings(&schema->partition_keys), "primaryKeys",
        silt_json_of_strings(&schema->primary_keys), "options",
        silt_json_of_options(&schema->options), "timeMillis", (json_int_t)schema->time_ms);
    if (!json ||
        (schema->comment && json_object_set_new(json, "comment", json_string(schema->comment)))) {
        return silt_fail_cure(err, SILT_EINVALID, "save the text as UTF-8",
                              "a name, comment or option is not valid UTF-8");
    }
    silt_json_print(json, JSON_INDENT(2), out);
    return SILT_OK;
}
