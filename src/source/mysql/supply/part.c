#include "source/mysql/supply/part.h"

#include "base/log.h"
#include "column/cast.h"
#include "source/occurrences.h"

static silt_metadata_kind metadata_of(const silt_part_format *format, size_t column) {
    return silt_declared_metadata(&format->declared, format->columns.items[column]);
}

/* Shapes */

/* The widest of its family, so that widening a column seldom changes it. */
static const silt_type *key_part_type(const silt_type *type) {
    if (silt_type_is_integer(type)) return silt_type_of(SILT_BIGINT);
    if (silt_type_is_text(type)) return silt_type_of(SILT_VARCHAR);
    if (silt_type_is_binary(type)) return silt_type_of(SILT_VARBINARY);
    return silt_type_with_nullable(type, true);
}

static const silt_type *key_type_of(const silt_stream *shape) {
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_EACH(name, &shape->key) {
        const silt_type *type = shape->row->fields[silt_row_find(shape->row, *name)].type;
        SILT_PUSH(&fields, (silt_field){.name = *name, .type = key_part_type(type)});
    }
    if (!fields.count)
        SILT_PUSH(&fields,
                  (silt_field){.name = SILT_ROW_COLUMN, .type = silt_type_of(SILT_VARCHAR)});
    return silt_type_row(fields.items, fields.count);
}

/* Whether the rows so far hold other values under this name than the column now has in them. */
static bool has_other_values(const silt_stream *shape, size_t column, bool was_there) {
    if (!shape->former_names.count) return false;
    const char *former = shape->former_names.items[column];
    if (*former) return strcasecmp(former, shape->row->fields[column].name) != 0;
    return was_there || (shape->fills && !silt_column_is_null(shape->fills->columns[column], 0));
}

static silt_status do_without(const silt_part *part, const silt_field *field, bool is_news,
                              silt_error *err) {
    if (!field->type->nullable) {
        return silt_fail_cure(err, SILT_EINVALID, "declare the table without that column",
                              "%s has no column '%s', which is declared NOT NULL", part->name,
                              field->name);
    }
    if (is_news)
        silt_log(SILT_LOG_WARN, "%s has no column '%s', so it reads NULL", part->name, field->name);
    return SILT_OK;
}

silt_status silt_part_reshape(silt_part *part, const silt_part_format *format, silt_stream *shape,
                              const char **stale, silt_error *err) {
    SILT_TRY(silt_declaration_check_types(&format->declared, shape, err));
    bool is_first = !part->key_type;
    while (part->sources.count < format->columns.count) SILT_PUSH(&part->sources, -1);
    for (size_t i = 0; i < format->columns.count; i++) {
        if (metadata_of(format, i) != SILT_NO_METADATA) continue;
        const silt_field *field = &format->row->fields[i];
        ssize_t at = silt_row_find(shape->row, field->name);
        bool was_there = part->sources.items[i] >= 0;
        part->sources.items[i] = at;
        if (at < 0) SILT_TRY(do_without(part, field, is_first || was_there, err));
        if (at < 0 ? was_there && !shape->key.count
                   : has_other_values(shape, (size_t)at, was_there))
            *stale = "a declared column has other values now";
    }
    const silt_type *key_type = key_type_of(shape);
    if (!is_first && !silt_type_same_values(key_type, part->key_type))
        *stale = "the type of its key has changed";
    if (is_first || *stale) part->key_type = key_type;
    SILT_SWAP(part->shape, *shape);
    return SILT_OK;
}

/* Rows */

static silt_column *metadata_values(const silt_part *part, silt_metadata_kind kind,
                                    const silt_event *event) {
    if (kind == SILT_CHANGE_TIME && event->times) return silt_column_ref(event->times);
    size_t rows = event->rows->rows;
    silt_column *values = silt_column_new(silt_metadata_type(kind), rows);
    for (size_t row = 0; row < rows; row++) {
        const char *text = kind == SILT_DATABASE_NAME ? part->shape.database
                           : kind == SILT_TABLE_NAME
                               ? part->shape.table
                               : silt_change_name(silt_batch_change(event->rows, row));
        if (kind == SILT_CHANGE_TIME) {
            silt_column_add_int(values, 0); /* of a copied row, as in Flink CDC */
        } else {
            silt_column_add_bytes(values, silt_slice_of(text));
        }
    }
    return values;
}

static silt_status take_keys(const silt_part *part, const silt_batch *rows, silt_step *out,
                             silt_error *err) {
    out->keys = silt_batch_shell(part->key_type, rows->rows);
    for (size_t i = 0; i < part->shape.key.count; i++) {
        const char *name = part->shape.key.items[i];
        const silt_column *column = rows->columns[silt_row_find(part->shape.row, name)];
        if (column->null_count) {
            return silt_fail_cure(
                err, SILT_EINVALID, "correct that row in MySQL",
                "%s has a date that is not on the calendar in the key column '%s'", part->name,
                name);
        }
        SILT_TRY(silt_column_cast(column, part->key_type->fields[i].type, NULL,
                                  &out->keys->columns[i], err));
    }
    return SILT_OK;
}

/* Without a key, rows that read alike are told apart by counting them. */
static silt_status number_rows(silt_part *part, const silt_part_format *format, silt_step *out,
                               silt_error *err) {
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_PUSH(&fields, part->key_type->fields[0]);
    for (size_t i = 0; i < format->columns.count; i++) {
        if (part->sources.items[i] < 0) continue;
        SILT_PUSH(&fields, (silt_field){"value", format->row->fields[i].type, .id = (int32_t)i});
    }
    SILT_AUTO(silt_batch) values =
        silt_batch_shell(silt_type_row(fields.items, fields.count), out->rows->rows);
    for (size_t i = 1; i < fields.count; i++)
        values->columns[i] = silt_column_ref(out->rows->columns[fields.items[i].id]);
    values->changes = silt_column_ref(out->rows->changes);
    SILT_TRY(silt_occurrences_number(&part->occurrences, values, err));
    SILT_SWAP(out->rows->changes, values->changes);
    out->keys = silt_batch_shell(part->key_type, values->rows);
    out->keys->columns[0] = SILT_TAKE(values->columns[0]);
    return SILT_OK;
}

silt_status silt_part_convert(silt_part *part, const silt_part_format *format,
                              const silt_event *event, silt_step *out, silt_error *err) {
    const silt_batch *rows = event->rows;
    out->rows = silt_batch_shell(format->row, rows->rows);
    for (size_t i = 0; i < format->columns.count; i++) {
        const silt_field *field = &format->row->fields[i];
        silt_metadata_kind kind = metadata_of(format, i);
        ssize_t source = part->sources.items[i];
        SILT_AUTO(silt_column) values = source >= 0 ? silt_column_ref(rows->columns[source])
                                        : kind == SILT_NO_METADATA
                                            ? silt_column_nulls(field->type, rows->rows)
                                            : metadata_values(part, kind, event);
        SILT_TRY(silt_declared_fit(values, field, part->name, format->zone, &out->rows->columns[i],
                                   err));
    }
    if (format->appends) return SILT_OK;
    out->rows->changes = silt_column_ref(rows->changes);
    return part->shape.key.count ? take_keys(part, rows, out, err)
                                 : number_rows(part, format, out, err);
}
