#include "job/projection.h"

#include "base/pattern.h"
#include "job/evolve.h"

void silt_projection_clear(silt_projection *projection) {
    silt_stream_clear(&projection->shape);
    silt_strings_clear(&projection->own_key);
    silt_strings_clear(&projection->partition_keys);
    silt_strings_clear(&projection->excluded);
    free(projection->kept.items);
    free(projection->source);
    *projection = (silt_projection){0};
}

static bool is_excluded(silt_pattern *pattern, const silt_stream *stream, size_t column,
                        const silt_strings *before) {
    const char *name = stream->row->fields[column].name;
    const char *former = stream->former_names.count ? stream->former_names.items[column] : name;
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
        if (!pattern || !is_excluded(pattern, stream, i, excluded)) {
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
    if (silt_evolution_find(stream->row, name) >= 0) {
        return silt_fail_cure(err, SILT_EINVALID, "rename it in the source",
                              "Silt needs the name of the column '%s' for its own", name);
    }
    SILT_PUSH(fields,
              (silt_field){.name = name, .type = silt_type_not_null(silt_type_of(SILT_VARCHAR))});
    if (stream->former_names.count) silt_strings_add(&out->shape.former_names, name);
    silt_strings_add(&out->own_key, name);
    return SILT_OK;
}

/* In a mirror, a table that lacks a partition column does without it, and the key takes in the
 * rest. */
static void choose_keys(const silt_target *target, const silt_strings *stored,
                        silt_projection *out) {
    silt_stream *shape = &out->shape;
    silt_strings_add_all(&shape->key,
                         target->primary_keys.count ? &target->primary_keys : &out->own_key);
    SILT_EACH(name, stored ? stored : &target->partition_keys) {
        ssize_t column = silt_evolution_find(shape->row, *name);
        if (column < 0 && target->mirrors) continue;
        const char *spelled = column < 0 ? *name : shape->row->fields[column].name;
        silt_strings_add(&out->partition_keys, spelled);
        if (target->mirrors && silt_strings_find(&shape->key, spelled) < 0)
            silt_strings_add(&shape->key, spelled);
    }
}

silt_status silt_projection_make(const silt_target *target, const silt_stream *stream,
                                 const silt_strings *excluded, const silt_strings *partition_keys,
                                 silt_projection *out, silt_error *err) {
    SILT_TRY(choose_columns(target, stream, excluded, out, err));
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_EACH(column, &out->kept) {
        SILT_PUSH(&fields, stream->row->fields[*column]);
        if (stream->former_names.count)
            silt_strings_add(&out->shape.former_names, stream->former_names.items[*column]);
    }
    if (stream->fills)
        out->shape.fills = silt_batch_project(stream->fills, out->kept.items, out->kept.count);
    if (target->mirrors && target->merges) {
        out->source = silt_stream_name(stream);
        SILT_TRY(add_key_column(stream, SILT_SOURCE_COLUMN, &fields, out, err));
    }
    silt_strings_add_all(&out->own_key, &stream->key);
    out->is_keyless = target->mirrors && !stream->key.count;
    if (out->is_keyless) SILT_TRY(add_key_column(stream, SILT_ROW_COLUMN, &fields, out, err));
    out->shape.row = silt_type_row(fields.items, fields.count);
    out->shape.byte_estimate = stream->byte_estimate;
    choose_keys(target, partition_keys, out);
    return SILT_OK;
}

silt_column *silt_column_repeat(const silt_column *column, size_t row, size_t count) {
    SILT_AUTO_FREE uint32_t *rows = SILT_NEW_ARRAY(uint32_t, count);
    for (size_t i = 0; row && i < count; i++) rows[i] = (uint32_t)row;
    silt_column *out = silt_column_new(column->type, count);
    silt_column_add_rows(out, column, rows, count);
    return out;
}

silt_status silt_projection_apply(const silt_projection *projection, const silt_batch *rows,
                                  silt_batch **out, silt_error *err) {
    (void)err;
    const silt_type *type = projection->shape.row;
    silt_batch *batch = *out = silt_batch_shell(type, rows->rows);
    batch->changes = silt_column_ref(rows->changes);
    size_t at = 0;
    SILT_EACH(column, &projection->kept)
        batch->columns[at++] = silt_column_ref(rows->columns[*column]);
    if (projection->source) {
        SILT_AUTO(silt_column) name = silt_column_new(type->fields[at].type, 1);
        silt_column_add_bytes(name, silt_slice_of(projection->source));
        batch->columns[at++] = silt_column_repeat(name, 0, rows->rows);
    }
    if (projection->is_keyless)
        batch->columns[at] = silt_column_nulls(type->fields[at].type, rows->rows);
    return SILT_OK;
}
