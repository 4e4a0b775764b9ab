/* From one schema to the next. */
#include "base/clock.h"
#include "base/log.h"
#include "table/schema/internal.h"

typedef struct {
    silt_schema *schema;
    silt_fields fields; /* of schema->row, as they become */
    bool has_data;
} editor;

static void editor_clear(editor *self) {
    SILT_VEC_CLEAR(&self->fields);
}

static void remove_field(silt_fields *fields, size_t at) {
    fields->count--;
    memmove(fields->items + at, fields->items + at + 1,
            (fields->count - at) * sizeof *fields->items);
}

static silt_status place_field(silt_fields *fields, silt_field field, const silt_alteration *change,
                               silt_error *err) {
    size_t at = change->first ? 0 : fields->count;
    if (silt_same_text(change->after, field.name) && change->kind == SILT_MOVE_COLUMN) {
        return silt_fail(err, SILT_EINVALID, "the column '%s' cannot follow itself", field.name);
    }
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
    return silt_fail_cure(err, SILT_EINVALID, SILT_COPY_CURE, "Paimon cannot %s the %s column '%s'",
                          verb, kind, name);
}

static silt_status add_column(editor *self, const silt_alteration *change, silt_error *err) {
    if (!change->type->nullable) {
        return silt_fail_cure(err, SILT_EINVALID, "leave out NOT NULL",
                              "the new column '%s' must be nullable, since older rows lack it",
                              change->name);
    }
    SILT_TRY(silt_computed_check_name(&self->schema->options, change->name, err));
    int32_t *highest_id = &self->schema->highest_field_id;
    silt_field field = {.name = change->name, .id = ++*highest_id, .description = change->text};
    field.type = silt_type_assign_ids(change->type, highest_id);
    return place_field(&self->fields, field, change, err);
}

static silt_status drop_column(editor *self, size_t at, silt_error *err) {
    silt_schema *schema = self->schema;
    const char *name = self->fields.items[at].name;
    SILT_TRY(forbid_on(&schema->partition_keys, "partition", name, "drop", err));
    SILT_TRY(forbid_on(&schema->primary_keys, "primary key", name, "drop", err));
    SILT_EACH(option, &schema->options) {
        if (!silt_option_names_column(option, name)) continue;
        bool is_fixed = self->has_data && silt_option_check_change(&schema->options, option->key,
                                                                   NULL, err) != SILT_OK;
        return silt_fail_cure(
            err, SILT_EINVALID, is_fixed ? SILT_COPY_CURE : "SET or RESET that option first",
            "the column '%s' cannot be dropped: the option '%s' names it", name, option->key);
    }
    SILT_TRY(silt_computed_check_name(&schema->options, name, err));
    silt_computed_close_gap(&schema->options, at);
    remove_field(&self->fields, at);
    return SILT_OK;
}

static silt_status rename_column(silt_schema *schema, silt_field *field, const char *name,
                                 silt_error *err) {
    SILT_TRY(forbid_on(&schema->partition_keys, "partition", field->name, "rename", err));
    SILT_TRY(silt_computed_check_name(&schema->options, field->name, err));
    SILT_TRY(silt_computed_check_name(&schema->options, name, err));
    SILT_TRY(silt_options_rename_column(&schema->options, field->name, name, err));
    ssize_t key = silt_strings_find(&schema->primary_keys, field->name);
    if (key >= 0) {
        free(schema->primary_keys.items[key]);
        schema->primary_keys.items[key] = silt_strdup(name);
    }
    field->name = name;
    return SILT_OK;
}

/* Buckets follow from the bytes of a value, and text is ordered and added up unlike numbers. */
static bool depends_on_type(const silt_option *option, const silt_field *field,
                            const silt_type *type) {
    bool becomes_text = silt_type_is_text(type) && !silt_type_is_text(field->type);
    if (strcmp(option->key, "fields.default-aggregate-function") == 0) return becomes_text;
    if (!silt_option_names_column(option, field->name)) return false;
    if (strcmp(option->key, "bucket-key") == 0) {
        return type->storage != field->type->storage || type->scale != field->type->scale ||
               silt_type_is_timestamp(type);
    }
    /* Of a sequence group, the columns in its value are merely carried along. */
    if (silt_ends_with(option->key, ".sequence-group")) {
        return becomes_text &&
               silt_option_names_column(&(silt_option){option->key, ""}, field->name);
    }
    return becomes_text && (strcmp(option->key, "sequence.field") == 0 ||
                            silt_ends_with(option->key, ".aggregate-function"));
}

static silt_status retype_column(editor *self, silt_field *field, const silt_type *type,
                                 silt_error *err) {
    silt_schema *schema = self->schema;
    if (field->type == type) return SILT_OK;
    SILT_TRY(
        forbid_on(&schema->primary_keys, "primary key", field->name, "change the type of", err));
    if (!silt_type_same_values(field->type, type)) {
        SILT_TRY(forbid_on(&schema->partition_keys, "partition", field->name, "change the type of",
                           err));
        SILT_EACH(option, &schema->options) {
            if (!self->has_data || !depends_on_type(option, field, type)) continue;
            return silt_fail_cure(err, SILT_EINVALID, SILT_COPY_CURE,
                                  "the column '%s' cannot become %s: the option '%s' depends on "
                                  "its type",
                                  field->name, silt_type_name(type), option->key);
        }
    }
    SILT_TRY_CTX(silt_type_evolve(field->type, type, self->has_data, &schema->highest_field_id,
                                  &field->type, err),
                 err, "column '%s'", field->name);
    return SILT_OK;
}

static silt_status alter_column(editor *self, const silt_alteration *change, silt_error *err) {
    if (change->kind == SILT_ADD_COLUMN) return add_column(self, change, err);
    size_t at = 0;
    SILT_TRY(silt_schema_find_column(self->schema->row, change->name, &at, err));
    silt_field *field = &self->fields.items[at], moved = *field;
    switch (change->kind) {
    case SILT_DROP_COLUMN: return drop_column(self, at, err);
    case SILT_RENAME_COLUMN: return rename_column(self->schema, field, change->text, err);
    case SILT_RETYPE_COLUMN: return retype_column(self, field, change->type, err);
    case SILT_MOVE_COLUMN:
        remove_field(&self->fields, at);
        return place_field(&self->fields, moved, change, err);
    default: field->description = change->text; return SILT_OK;
    }
}

/* Paimon lets these change, although stored files then read differently. */
static void warn_of_stored_rows(const char *key) {
    if (silt_starts_with(key, "sequence.field")) {
        silt_log(SILT_LOG_WARN,
                 "the option '%s' also reorders the stored versions that are not compacted yet",
                 key);
    } else if (strcmp(key, "orc.timestamp-ltz.legacy.type") == 0) {
        silt_log(SILT_LOG_WARN,
                 "the option '%s' also applies to stored ORC files: their TIMESTAMP_LTZ values "
                 "shift unless they were written, and are read, in UTC",
                 key);
    }
}

static silt_status alter_option(silt_schema *schema, const silt_alteration *change, bool has_data,
                                silt_error *err) {
    const char *key = change->name, *value = change->kind == SILT_SET_OPTION ? change->text : NULL;
    if (value && strcmp(key, "path") == 0) {
        return silt_fail_cure(err, SILT_EINVALID, "use ALTER TABLE ... RENAME TO",
                              "the option 'path' cannot move a table");
    }
    bool is_always_fixed = strcmp(key, "primary-key") == 0 || strcmp(key, "partition") == 0 ||
                           strcmp(key, "type") == 0;
    if (has_data || is_always_fixed) {
        SILT_TRY(silt_option_check_change(&schema->options, key, value, err));
    }
    if (has_data && !silt_same_text(silt_options_get(&schema->options, key), value)) {
        warn_of_stored_rows(key);
    }
    if (!value) {
        silt_options_remove(&schema->options, key);
        return SILT_OK;
    }
    silt_options_set(&schema->options, key, value);
    return silt_option_check_columns(&(silt_option){(char *)key, (char *)value}, schema->row, err);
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
    SILT_LOCAL(editor) self = {schema, silt_row_copy_fields(schema->row), has_data};
    SILT_TRY(alter_column(&self, change, err));
    schema->row = silt_type_row(self.fields.items, self.fields.count);
    return silt_row_check_names(schema->row, err);
}

silt_status silt_schema_next(const silt_schema *schema, const silt_alteration *alterations,
                             size_t count, bool has_data, silt_schema *out, silt_error *err) {
    silt_schema_copy(out, schema);
    out->id++;
    out->time_ms = silt_wall_ms();
    for (size_t i = 0; i < count; i++) SILT_TRY(apply(out, &alterations[i], has_data, err));
    return SILT_OK;
}
