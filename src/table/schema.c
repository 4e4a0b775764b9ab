#include "table/schema.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/suggest.h"
#include "column/cast.h"
#include "column/type_limits.h"
#include "table/schema/internal.h"

void silt_schema_clear(silt_schema *schema) {
    silt_strings_clear(&schema->partition_keys);
    silt_strings_clear(&schema->primary_keys);
    silt_options_clear(&schema->options);
    free(schema->comment);
    *schema = (silt_schema){0};
}

void silt_schema_copy(silt_schema *to, const silt_schema *from) {
    *to = (silt_schema){.version = from->version,
                        .id = from->id,
                        .row = from->row,
                        .highest_field_id = from->highest_field_id,
                        .comment = silt_strdup(from->comment),
                        .time_ms = from->time_ms};
    silt_strings_add_all(&to->partition_keys, &from->partition_keys);
    silt_strings_add_all(&to->primary_keys, &from->primary_keys);
    silt_options_set_all(&to->options, &from->options);
}

silt_status silt_schema_find_column(const silt_type *row, const char *name, size_t *out,
                                    silt_error *err) {
    silt_suggestion near = {.typed = name};
    for (*out = 0; *out < row->field_count; ++*out) {
        if (strcmp(row->fields[*out].name, name) == 0) return SILT_OK;
    }
    for (size_t i = 0; i < row->field_count; i++) silt_suggestion_offer(&near, row->fields[i].name);
    silt_error_format(err, SILT_EINVALID, "there is no column '%s'", name);
    if (near.best) silt_error_cure(err, "did you mean '%s'?", near.best);
    return SILT_EINVALID;
}

silt_fields silt_row_copy_fields(const silt_type *row) {
    silt_fields fields = {0};
    for (size_t i = 0; i < row->field_count; i++) SILT_PUSH(&fields, row->fields[i]);
    return fields;
}

const silt_type *silt_type_assign_ids(const silt_type *type, int32_t *highest_id) {
    if (type->kind == SILT_ARRAY) {
        return silt_type_with_element(type, silt_type_assign_ids(type->element, highest_id));
    }
    if (!silt_type_is_nested(type)) return type;
    /* A map's key and value are no fields to Paimon. */
    const silt_type *row = type->kind == SILT_ROW ? type : type->element;
    SILT_AUTO_VEC silt_fields fields = silt_row_copy_fields(row);
    SILT_EACH(field, &fields) {
        if (row == type) field->id = ++*highest_id;
        field->type = silt_type_assign_ids(field->type, highest_id);
    }
    const silt_type *result =
        silt_type_with_nullable(silt_type_row(fields.items, fields.count), row->nullable);
    return row == type ? result : silt_type_with_element(type, result);
}

static silt_status check_names(const silt_type *type, int depth, silt_error *err) {
    if (depth > SILT_MAX_TYPE_DEPTH) {
        return silt_fail(err, SILT_EINVALID, "types nest more than %d deep", SILT_MAX_TYPE_DEPTH);
    }
    if (type->element) return check_names(type->element, depth + 1, err);
    if (type->kind == SILT_ROW && type->field_count == 0) {
        return silt_fail(err, SILT_EINVALID, "a table or ROW needs at least one column");
    }
    static const char *const reserved[] = {"_SEQUENCE_NUMBER", "_VALUE_KIND", "_LEVEL", "rowkind",
                                           "_ROW_ID"};
    if (depth == 0) SILT_TRY(silt_check_column_count(type->field_count, err));
    SILT_LOCAL(silt_map) seen = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        const char *name = type->fields[i].name;
        if (depth == 0) {
            SILT_TRY_CTX(silt_type_check_limits(type->fields[i].type, err), err, "column '%s'",
                         name);
        }
        bool is_reserved = !*name || silt_starts_with(name, "_KEY_");
        for (size_t r = 0; r < SILT_COUNT(reserved); r++)
            is_reserved |= strcmp(name, reserved[r]) == 0;
        if (is_reserved && depth == 0) {
            return silt_fail_cure(err, SILT_EINVALID, "rename the column",
                                  "Paimon reserves the column name '%s'", name);
        }
        if (silt_map_has(&seen, name)) {
            return silt_fail(err, SILT_EINVALID, "there is already a column '%s'", name);
        }
        silt_map_mark(&seen, name);
        SILT_TRY(check_names(type->fields[i].type, depth + 1, err));
    }
    return SILT_OK;
}

silt_status silt_row_check_names(const silt_type *row, silt_error *err) {
    return check_names(row, 0, err);
}

/* 'primary-key' and 'partition' stand in for the clauses. */
static silt_status adopt_option(silt_options *options, const char *key, silt_strings *columns,
                                silt_error *err) {
    const char *list = silt_options_get(options, key);
    if (!list) return SILT_OK;
    if (columns->count) {
        return silt_fail(err, SILT_EINVALID, "the option '%s' repeats a clause of the table", key);
    }
    silt_strings_split(columns, list, ',');
    silt_options_remove(options, key);
    return SILT_OK;
}

silt_status silt_schema_first(const silt_schema *definition, silt_schema *out, silt_error *err) {
    silt_schema_copy(out, definition);
    out->version = SILT_SCHEMA_VERSION;
    out->id = 0;
    out->time_ms = silt_wall_ms();
    SILT_TRY(check_names(out->row, 0, err));
    SILT_TRY(adopt_option(&out->options, "primary-key", &out->primary_keys, err));
    SILT_TRY(adopt_option(&out->options, "partition", &out->partition_keys, err));
    SILT_EACH(option, &out->options) SILT_TRY(silt_option_check_columns(option, out->row, err));
    SILT_AUTO_VEC silt_fields fields = silt_row_copy_fields(out->row);
    SILT_EACH(field, &fields) {
        if (silt_strings_find(&out->primary_keys, field->name) >= 0) {
            field->type = silt_type_not_null(field->type);
        }
    }
    out->highest_field_id = -1;
    out->row =
        silt_type_assign_ids(silt_type_row(fields.items, fields.count), &out->highest_field_id);
    return SILT_OK;
}

silt_status silt_schema_redefine(const silt_schema *schema, const silt_schema *definition,
                                 silt_schema *out, silt_error *err) {
    silt_schema whole = *schema;
    whole.row = definition->row;
    whole.primary_keys = definition->primary_keys;
    SILT_TRY(silt_schema_first(&whole, out, err));
    out->version = schema->version;
    out->id = schema->id + 1;
    out->highest_field_id = schema->highest_field_id;
    SILT_AUTO_VEC silt_fields fields = silt_row_copy_fields(out->row);
    SILT_EACH(field, &fields) {
        ssize_t at = silt_type_find_field(schema->row, field->name);
        const silt_field *old = at < 0 ? NULL : &schema->row->fields[at];
        bool stays = old && !silt_type_is_nested(old->type) && !silt_type_is_nested(field->type) &&
                     silt_cast_is_lossless(old->type, field->type);
        if (silt_strings_find(&schema->partition_keys, field->name) >= 0 &&
            (!old || (old->type != field->type &&
                      !(silt_type_is_text(old->type) && silt_type_is_text(field->type))))) {
            return silt_fail(err, SILT_EUNSUPPORTED,
                             "the partition column '%s' cannot change its type", field->name);
        }
        field->id = stays ? old->id : ++out->highest_field_id;
        field->type = silt_type_assign_ids(field->type, &out->highest_field_id);
    }
    out->row = silt_type_row(fields.items, fields.count);
    return SILT_OK;
}
