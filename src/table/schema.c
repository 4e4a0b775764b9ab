#include "table/schema.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/suggest.h"
#include "column/cast.h"
#include "table/config.h"

void silt_schema_clear(silt_schema *schema) {
    silt_strings_clear(&schema->partition_keys);
    silt_strings_clear(&schema->primary_keys);
    silt_options_clear(&schema->options);
    free(schema->comment);
    *schema = (silt_schema){0};
}

void silt_schema_copy(silt_schema *to, const silt_schema *from) {
    *to = (silt_schema){.id = from->id,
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

static silt_fields copy_fields(const silt_type *row) {
    silt_fields fields = {0};
    for (size_t i = 0; i < row->field_count; i++) SILT_PUSH(&fields, row->fields[i]);
    return fields;
}

static const silt_type *assign_ids(const silt_type *type, int32_t *highest_id) {
    if (type->kind == SILT_ARRAY) {
        return silt_type_with_element(type, assign_ids(type->element, highest_id));
    }
    if (!silt_type_is_nested(type)) return type;
    /* A map's key and value are no fields to Paimon. */
    const silt_type *row = type->kind == SILT_ROW ? type : type->element;
    SILT_AUTO_VEC silt_fields fields = copy_fields(row);
    SILT_EACH(field, &fields) {
        if (row == type) field->id = ++*highest_id;
        field->type = assign_ids(field->type, highest_id);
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
    SILT_LOCAL(silt_map) seen = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        const char *name = type->fields[i].name;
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
    out->id = 0;
    out->time_ms = silt_wall_ms();
    SILT_TRY(check_names(out->row, 0, err));
    SILT_TRY(adopt_option(&out->options, "primary-key", &out->primary_keys, err));
    SILT_TRY(adopt_option(&out->options, "partition", &out->partition_keys, err));
    SILT_AUTO_VEC silt_fields fields = copy_fields(out->row);
    SILT_EACH(field, &fields) {
        if (silt_strings_find(&out->primary_keys, field->name) >= 0) {
            field->type = silt_type_not_null(field->type);
        }
    }
    out->highest_field_id = -1;
    out->row = assign_ids(silt_type_row(fields.items, fields.count), &out->highest_field_id);
    return SILT_OK;
}

static void remove_field(silt_fields *fields, size_t at) {
    fields->count--;
    memmove(fields->items + at, fields->items + at + 1,
            (fields->count - at) * sizeof *fields->items);
}

static silt_status place_field(silt_fields *fields, silt_field field, const silt_alteration *change,
                               silt_error *err) {
    size_t at = change->first ? 0 : fields->count;
    if (change->after) {
        SILT_TRY(silt_schema_find_column(silt_type_row(fields->items, fields->count), change->after,
                                         &at, err));
        at++;
    }
    SILT_PUSH(fields, field);
    memmove(fields->items + at + 1, fields->items + at, (fields->count - 1 - at) * sizeof field);
    fields->items[at] = field;
    return SILT_OK;
}

static silt_status forbid_on(const silt_strings *keys, const char *kind, const char *name,
                             const char *verb, silt_error *err) {
    if (silt_strings_find(keys, name) < 0) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "create a new table and copy the rows into it",
                          "Paimon cannot %s the %s column '%s'", verb, kind, name);
}

static silt_status forbid_on_keys(const silt_schema *schema, const char *name, const char *verb,
                                  silt_error *err) {
    SILT_TRY(forbid_on(&schema->partition_keys, "partition", name, verb, err));
    return forbid_on(&schema->primary_keys, "primary key", name, verb, err);
}

/* Inside a ROW, fields keep their ids by name, and new ones get new ids. */
static silt_status evolve_type(const silt_type *from, const silt_type *to, int32_t *highest_id,
                               const silt_type **out, silt_error *err) {
    if (from->nullable && !to->nullable) {
        return silt_fail(err, SILT_EINVALID, "it may hold NULL, so it cannot become NOT NULL");
    }
    if (from->kind != to->kind || !silt_type_is_nested(from)) {
        *out = to;
        if (silt_cast_exists(from, to)) return SILT_OK;
        return silt_fail(err, SILT_EINVALID, "%s cannot change to %s", silt_type_name(from),
                         silt_type_name(to));
    }
    if (from->element) {
        SILT_TRY(evolve_type(from->element, to->element, highest_id, out, err));
        *out = silt_type_with_element(to, *out);
        return SILT_OK;
    }
    SILT_AUTO_VEC silt_fields fields = copy_fields(to);
    SILT_EACH(field, &fields) {
        ssize_t old = silt_type_find_field(from, field->name);
        if (old >= 0) {
            field->id = from->fields[old].id;
            SILT_TRY(
                evolve_type(from->fields[old].type, field->type, highest_id, &field->type, err));
        } else if (field->type->nullable) {
            field->id = ++*highest_id;
            field->type = assign_ids(field->type, highest_id);
        } else {
            return silt_fail(err, SILT_EINVALID, "the new field '%s' must be nullable",
                             field->name);
        }
    }
    *out = silt_type_with_nullable(silt_type_row(fields.items, fields.count), to->nullable);
    return SILT_OK;
}

static void rename_in_list(char **list, const char *from, const char *to) {
    SILT_LOCAL(silt_strings) names = {0};
    silt_strings_split(&names, *list, ',');
    ssize_t at = silt_strings_find(&names, from);
    if (at < 0) return;
    free(names.items[at]);
    names.items[at] = silt_strdup(to);
    silt_buf joined = {0};
    silt_strings_join(&names, ",", &joined);
    free(*list);
    *list = silt_buf_take(&joined);
}

static void rename_in_options(silt_options *options, const char *from, const char *to) {
    SILT_EACH(option, options) {
        if (strcmp(option->key, "bucket-key") == 0 || strcmp(option->key, "sequence.field") == 0 ||
            silt_ends_with(option->key, "sequence-group")) {
            rename_in_list(&option->value, from, to);
        }
        const char *suffix = strrchr(option->key, '.');
        if (!silt_starts_with(option->key, "fields.") || suffix < option->key + 7) continue;
        SILT_AUTO_FREE char *columns =
            silt_strndup(option->key + 7, (size_t)(suffix - option->key) - 7);
        rename_in_list(&columns, from, to);
        SILT_AUTO_FREE char *old_key = option->key;
        option->key = silt_sprintf("fields.%s%s", columns, suffix);
    }
}

static silt_status alter_column(silt_schema *schema, silt_fields *fields,
                                const silt_alteration *change, silt_error *err) {
    size_t at = 0;
    SILT_TRY(silt_schema_find_column(schema->row, change->name, &at, err));
    silt_field *field = &fields->items[at], moved = *field;
    switch (change->kind) {
    case SILT_DROP_COLUMN:
        SILT_TRY(forbid_on_keys(schema, change->name, "drop", err));
        remove_field(fields, at);
        return SILT_OK;
    case SILT_RENAME_COLUMN:
        SILT_TRY(forbid_on(&schema->partition_keys, "partition", change->name, "rename", err));
        field->name = change->text;
        SILT_EACH(key, &schema->primary_keys) {
            if (strcmp(*key, change->name) != 0) continue;
            free(*key);
            *key = silt_strdup(change->text);
        }
        rename_in_options(&schema->options, change->name, change->text);
        return SILT_OK;
    case SILT_RETYPE_COLUMN:
        if (field->type == change->type) return SILT_OK;
        SILT_TRY(forbid_on_keys(schema, change->name, "change the type of", err));
        SILT_TRY_CTX(
            evolve_type(field->type, change->type, &schema->highest_field_id, &field->type, err),
            err, "column '%s'", change->name);
        return SILT_OK;
    case SILT_MOVE_COLUMN: remove_field(fields, at); return place_field(fields, moved, change, err);
    default: field->description = change->text; return SILT_OK;
    }
}

static silt_status add_column(silt_schema *schema, silt_fields *fields,
                              const silt_alteration *change, silt_error *err) {
    if (!change->type->nullable) {
        return silt_fail_cure(err, SILT_EINVALID, "leave out NOT NULL",
                              "the new column '%s' must be nullable, since older rows lack it",
                              change->name);
    }
    silt_field field = {
        .name = change->name, .id = ++schema->highest_field_id, .description = change->text};
    field.type = assign_ids(change->type, &schema->highest_field_id);
    return place_field(fields, field, change, err);
}

static silt_status alter_option(silt_schema *schema, const silt_alteration *change, bool has_data,
                                silt_error *err) {
    const char *old = silt_options_get(&schema->options, change->name);
    const char *new = change->kind == SILT_SET_OPTION ? change->text : NULL;
    if (silt_same_text(old, new)) return SILT_OK;
    bool is_clause =
        strcmp(change->name, "primary-key") == 0 || strcmp(change->name, "partition") == 0;
    if (is_clause || (has_data && silt_option_is_immutable(change->name))) {
        return silt_fail_cure(err, SILT_EINVALID, "create a new table and copy the rows into it",
                              "the option '%s' cannot change: stored files depend on it",
                              change->name);
    }
    if (new) {
        silt_options_set(&schema->options, change->name, new);
    } else {
        silt_options_remove(&schema->options, change->name);
    }
    return SILT_OK;
}

static silt_status apply(silt_schema *schema, const silt_alteration *change, bool has_data,
                         silt_error *err) {
    if (change->kind == SILT_SET_OPTION || change->kind == SILT_RESET_OPTION) {
        return alter_option(schema, change, has_data, err);
    }
    if (change->kind == SILT_COMMENT_TABLE) {
        free(schema->comment);
        schema->comment = silt_strdup(change->text);
        return SILT_OK;
    }
    SILT_AUTO_VEC silt_fields fields = copy_fields(schema->row);
    SILT_TRY((change->kind == SILT_ADD_COLUMN ? add_column : alter_column)(schema, &fields, change,
                                                                           err));
    schema->row = silt_type_row(fields.items, fields.count);
    return check_names(schema->row, 0, err);
}

silt_status silt_schema_next(const silt_schema *schema, const silt_alteration *alterations,
                             size_t count, bool has_data, silt_schema *out, silt_error *err) {
    silt_schema_copy(out, schema);
    out->id++;
    out->time_ms = silt_wall_ms();
    for (size_t i = 0; i < count; i++) SILT_TRY(apply(out, &alterations[i], has_data, err));
    return SILT_OK;
}
