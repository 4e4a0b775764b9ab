#include "job/projection.h"

#include "base/pattern.h"
#include "job/evolve.h"

void silt_projection_clear(silt_projection *projection) {
    silt_stream_clear(&projection->shape);
    silt_strings_clear(&projection->own_key);
    silt_strings_clear(&projection->source_key);
    silt_strings_clear(&projection->partition_keys);
    silt_strings_clear(&projection->excluded);
    free(projection->kept.items);
    free(projection->added.items);
    free((void *)projection->omitted.items);
    silt_strings_clear(&projection->formulas);
    silt_strings_clear(&projection->asked_key);
    silt_strings_clear(&projection->asked_partition_keys);
    silt_arena_clear(&projection->arena);
    free(projection->source);
    *projection = (silt_projection){0};
}

static bool is_excluded(const silt_target *target, silt_pattern *pattern, const silt_stream *stream,
                        size_t column, const silt_strings *before) {
    const char *name = stream->row->fields[column].name;
    const char *former = stream->former_names.count ? stream->former_names.items[column] : name;
    if (target->declared.row) {
        return !silt_target_find_declared(target, name) &&
               (silt_strings_find(&target->withheld, name) >= 0 ||
                silt_strings_find(before, former) >= 0);
    }
    if (!pattern) return false;
    SILT_AUTO_FREE char *qualified = silt_sprintf("%s.%s", stream->table, name);
    return silt_pattern_matches(pattern, name) || silt_pattern_matches(pattern, qualified) ||
           silt_strings_find(before, former) >= 0;
}

static silt_status choose_columns(const silt_target *target, const silt_stream *stream,
                                  const silt_strings *excluded, silt_projection *out,
                                  silt_error *err) {
    SILT_AUTO(silt_pattern) pattern = NULL;
    if (target->excluded_columns)
        SILT_TRY(silt_pattern_compile(target->excluded_columns, true, &pattern, err));
    for (size_t i = 0; i < stream->row->field_count; i++) {
        const char *name = stream->row->fields[i].name;
        if (!is_excluded(target, pattern, stream, i, excluded)) {
            SILT_PUSH(&out->kept, i);
        } else if (silt_strings_find(&stream->key, name) < 0) {
            silt_strings_add(&out->excluded, name);
        } else {
            return silt_fail_cure(err, SILT_EINVALID, "keep that column, or leave the table out",
                                  "the column '%s' cannot be excluded: it is in the key", name);
        }
    }
    return SILT_OK;
}

static silt_status add_key_column(const silt_stream *stream, const char *name, silt_fields *fields,
                                  silt_projection *out, silt_error *err) {
    if (silt_row_find(stream->row, name) >= 0) {
        return silt_fail_cure(err, SILT_EINVALID, "rename it in the source",
                              "Silt needs the name of the column '%s' for its own", name);
    }
    SILT_PUSH(fields,
              (silt_field){.name = name, .type = silt_type_not_null(silt_type_of(SILT_VARCHAR))});
    if (stream->former_names.count) silt_strings_add(&out->shape.former_names, name);
    silt_strings_add(&out->own_key, name);
    return SILT_OK;
}

static const char *keep(silt_projection *out, char *text) {
    size_t size = strlen(text) + 1;
    char *copy = memcpy(SILT_ARENA_NEW(&out->arena, char, size), text, size);
    free(text);
    return copy;
}

static ssize_t find_field(const silt_target *target, const silt_fields *fields, const char *name) {
    SILT_AUTO_FREE char *spelt = silt_target_spell(target, name);
    for (size_t i = 0; i < fields->count; i++) {
        if (strcasecmp(fields->items[i].name, spelt) == 0) return (ssize_t)i;
    }
    return -1;
}

static silt_status add_column(const silt_target *target, silt_field field, silt_added_column added,
                              silt_fields *fields, silt_projection *out, silt_error *err) {
    if (find_field(target, fields, field.name) >= 0) {
        return silt_fail_cure(err, SILT_EINVALID,
                              added.computation.formula ? "give the computed column another name"
                                                        : "set --metadata_column_prefix",
                              "it would have two columns named '%s'", field.name);
    }
    field.name = keep(out, silt_target_spell(target, field.name));
    SILT_PUSH(fields, field);
    SILT_PUSH(&out->added, added);
    silt_strings *former = &out->shape.former_names;
    if (!former->count) return SILT_OK;
    bool is_new = added.input >= 0 && !*former->items[added.input];
    silt_strings_add(former, is_new ? "" : field.name);
    return SILT_OK;
}

static silt_status add_computed(const silt_target *target, silt_fields *fields,
                                silt_projection *out, silt_error *err) {
    SILT_EACH(formula, &target->formulas) {
        silt_added_column added = {
            .input = formula->input ? find_field(target, fields, formula->input) : -1};
        if (formula->input && added.input < 0) {
            SILT_PUSH(&out->omitted, formula);
            continue;
        }
        const silt_type *input = added.input < 0 ? NULL : fields->items[added.input].type;
        SILT_TRY(silt_computation_make(formula, input, &added.computation, err));
        silt_field field = {.name = formula->name, .type = added.computation.type};
        SILT_TRY(add_column(target, field, added, fields, out, err));
        silt_strings_add(&out->formulas, formula->text);
    }
    return SILT_OK;
}

static silt_status add_metadata(const silt_target *target, const silt_stream *stream,
                                silt_fields *fields, silt_projection *out, silt_error *err) {
    SILT_EACH(column, &target->metadata) {
        silt_added_column added = {.input = -1, .metadata = column->kind};
        const char *name = column->kind == SILT_TABLE_NAME ? stream->table : stream->database;
        if (column->kind != SILT_CHANGE_TIME) added.value = keep(out, silt_strdup(name));
        const silt_type *type =
            added.value ? silt_type_of(SILT_VARCHAR) : silt_type_sized(SILT_TIMESTAMP_LTZ, 3);
        silt_field field = {.name = column->name, .type = silt_type_not_null(type)};
        SILT_TRY(add_column(target, field, added, fields, out, err));
    }
    return SILT_OK;
}

/* As the columns are spelt. */
static void ask_for(const silt_target *target, const silt_strings *names, const silt_fields *fields,
                    silt_strings *out) {
    SILT_EACH(name, names) {
        ssize_t column = find_field(target, fields, *name);
        if (column < 0 && target->takes_what_fits) {
            silt_strings_clear(out);
            return;
        }
        silt_strings_add(out, column < 0 ? *name : fields->items[column].name);
    }
}

static void ask_for_keys(const silt_target *target, const silt_stream *stream,
                         const silt_fields *fields, silt_projection *out) {
    const char *own = silt_options_get(&target->partition_keys_by_table, stream->table);
    SILT_LOCAL(silt_strings) names = {0};
    if (own) silt_strings_split(&names, own, ',');
    ask_for(target, names.count ? &names : &target->partition_keys, fields,
            &out->asked_partition_keys);
    ask_for(target, &target->primary_keys, fields, &out->asked_key);
}

/* In a mirror, a table that lacks a partition column does without it, and the key takes in the
 * rest. */
static void choose_keys(const silt_target *target, const silt_strings *stored,
                        silt_projection *out) {
    silt_stream *shape = &out->shape;
    silt_strings_add_all(&shape->key, &out->asked_key);
    if (!shape->key.count && !target->ignores_source_key)
        silt_strings_add_all(&shape->key, &out->own_key);
    SILT_EACH(name, stored ? stored : &out->asked_partition_keys) {
        ssize_t column = silt_row_find(shape->row, *name);
        if (column < 0 && target->mirrors) continue;
        const char *spelled = column < 0 ? *name : shape->row->fields[column].name;
        silt_strings_add(&out->partition_keys, spelled);
        if (target->mirrors && silt_strings_find(&shape->key, spelled) < 0)
            silt_strings_add(&shape->key, spelled);
    }
}

/* For the added columns that follow the first `at` of the batch. */
static silt_status fill_added(const silt_projection *projection, const silt_column *times,
                              silt_batch *batch, size_t at, silt_error *err) {
    SILT_EACH(added, &projection->added) {
        const silt_type *type = batch->schema->fields[at].type;
        silt_column **out = &batch->columns[at++];
        if (added->computation.formula) {
            const silt_column *input = added->input < 0 ? NULL : batch->columns[added->input];
            SILT_TRY(silt_computation_apply(&added->computation, input, batch->rows, out, err));
        } else if (times && !added->value) {
            *out = silt_column_ref(times);
        } else {
            /* A copied row has the time 0, as in Flink CDC. */
            SILT_AUTO(silt_column) one = silt_column_new(type, 1);
            if (added->value) silt_column_add_bytes(one, silt_slice_of(added->value));
            if (!added->value) silt_column_add_int(one, 0);
            *out = silt_column_repeat(one, 0, batch->rows);
        }
    }
    return SILT_OK;
}

static silt_status project_fills(const silt_batch *fills, const silt_fields *fields,
                                 silt_projection *out, silt_error *err) {
    silt_batch *batch = out->shape.fills =
        silt_batch_shell(silt_type_row(fields->items, fields->count), fills->rows);
    size_t at = 0;
    SILT_EACH(column, &out->kept) batch->columns[at++] = silt_column_ref(fills->columns[*column]);
    return fill_added(out, NULL, batch, at, err);
}

silt_status silt_projection_make(const silt_target *target, const silt_stream *stream,
                                 const silt_strings *excluded, const silt_strings *partition_keys,
                                 silt_projection *out, silt_error *err) {
    SILT_TRY(choose_columns(target, stream, excluded, out, err));
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_EACH(column, &out->kept) {
        silt_field field = stream->row->fields[*column];
        if (target->lowers_names) field.name = keep(out, silt_target_spell(target, field.name));
        SILT_PUSH(&fields, field);
        if (stream->former_names.count) {
            SILT_PUSH(&out->shape.former_names,
                      silt_target_spell(target, stream->former_names.items[*column]));
        }
    }
    SILT_TRY(add_computed(target, &fields, out, err));
    SILT_TRY(add_metadata(target, stream, &fields, out, err));
    if (stream->fills) SILT_TRY(project_fills(stream->fills, &fields, out, err));
    ask_for_keys(target, stream, &fields, out);
    if (target->mirrors && target->merges) {
        out->source = silt_stream_name(stream);
        SILT_TRY(add_key_column(stream, SILT_SOURCE_COLUMN, &fields, out, err));
    }
    SILT_EACH(name, &stream->key) SILT_PUSH(&out->own_key, silt_target_spell(target, *name));
    out->is_keyless = target->mirrors && !stream->key.count;
    if (out->is_keyless) SILT_TRY(add_key_column(stream, SILT_ROW_COLUMN, &fields, out, err));
    silt_strings_add_all(&out->source_key, &out->own_key);
    out->shape.row = silt_type_row(fields.items, fields.count);
    out->shape.comment = silt_strdup(stream->comment);
    out->shape.byte_estimate = stream->byte_estimate;
    choose_keys(target, partition_keys, out);
    return SILT_OK;
}

void silt_projection_rename_key(silt_projection *projection, size_t part, const char *name) {
    const silt_type *row = projection->shape.row;
    SILT_AUTO_FREE char *old = projection->own_key.items[part];
    silt_field *fields = SILT_ARENA_NEW(&projection->arena, silt_field, row->field_count);
    memcpy(fields, row->fields, row->field_count * sizeof *fields);
    fields[silt_type_find_field(row, old)].name = keep(projection, silt_strdup(name));
    projection->shape.row = silt_type_row(fields, row->field_count);
    projection->own_key.items[part] = silt_strdup(name);
    free(projection->shape.key.items[part]);
    projection->shape.key.items[part] = silt_strdup(name);
}

void silt_projection_adopt_key(silt_projection *projection, const silt_schema *schema) {
    const silt_strings *key = &schema->primary_keys;
    if (!projection->source || projection->is_keyless) return;
    for (size_t part = 0; part < SILT_MIN(key->count, projection->own_key.count); part++) {
        const char *name = key->items[part];
        if (strcmp(name, SILT_ROW_COLUMN) != 0 &&
            silt_strings_find(&schema->partition_keys, name) < 0 &&
            silt_row_find(projection->shape.row, name) < 0 &&
            silt_row_find(schema->row, projection->own_key.items[part]) < 0)
            silt_projection_rename_key(projection, part, name);
    }
}

silt_status silt_projection_apply(const silt_projection *projection, const silt_batch *rows,
                                  const silt_column *times, silt_batch **out, silt_error *err) {
    const silt_type *type = projection->shape.row;
    SILT_AUTO(silt_batch) batch = silt_batch_shell(type, rows->rows);
    batch->changes = silt_column_ref(rows->changes);
    size_t at = 0;
    SILT_EACH(column, &projection->kept)
        batch->columns[at++] = silt_column_ref(rows->columns[*column]);
    SILT_TRY(fill_added(projection, times, batch, at, err));
    at += projection->added.count;
    if (projection->source) {
        SILT_AUTO(silt_column) name = silt_column_new(type->fields[at].type, 1);
        silt_column_add_bytes(name, silt_slice_of(projection->source));
        batch->columns[at++] = silt_column_repeat(name, 0, rows->rows);
    }
    if (projection->is_keyless)
        batch->columns[at] = silt_column_nulls(type->fields[at].type, rows->rows);
    *out = SILT_TAKE(batch);
    return SILT_OK;
}

const silt_added_column *silt_projection_find_added(const silt_projection *projection,
                                                    const char *name) {
    size_t index = (size_t)silt_row_find(projection->shape.row, name) - projection->kept.count;
    return index < projection->added.count ? &projection->added.items[index] : NULL;
}

const char *silt_projection_find_clock(const silt_projection *projection,
                                       const silt_strings *names) {
    SILT_EACH(name, names) {
        const silt_added_column *added = silt_projection_find_added(projection, *name);
        while (added && added->input >= 0) {
            added = silt_projection_find_added(projection,
                                               projection->shape.row->fields[added->input].name);
        }
        if (!added) continue;
        const silt_formula *formula = added->computation.formula;
        if (formula ? silt_formula_reads_clock(formula) : !added->value) return *name;
    }
    return NULL;
}
