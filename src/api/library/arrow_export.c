/* Results as Arrow's C stream. An array shares the buffers of its column where the layouts agree,
 * and holds a reference to it. Every array and schema can be moved and released by itself. */
#include <errno.h>

#include "api/library/reply.h"

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++) {
        if (schema->children[i]->release) schema->children[i]->release(schema->children[i]);
        free(schema->children[i]);
    }
    free((void *)schema->children);
    free((void *)schema->format);
    free((void *)schema->name);
    schema->release = NULL;
}

/* Arrow's units are 0 for seconds, and 3, 6 and 9 for their fractions. */
static int32_t unit_digits(const silt_type *timestamp) {
    return (timestamp->precision + 2) / 3 * 3;
}

static char *format_of(const silt_type *type) {
    static const char *const plain[] = {
        [SILT_BOOLEAN] = "b", [SILT_TINYINT] = "c", [SILT_SMALLINT] = "s",  [SILT_INT] = "i",
        [SILT_BIGINT] = "l",  [SILT_FLOAT] = "f",   [SILT_DOUBLE] = "g",    [SILT_CHAR] = "u",
        [SILT_VARCHAR] = "u", [SILT_BINARY] = "z",  [SILT_VARBINARY] = "z", [SILT_DATE] = "tdD",
        [SILT_TIME] = "ttm",  [SILT_ARRAY] = "+l",  [SILT_MAP] = "+m",      [SILT_MULTISET] = "+m",
        [SILT_ROW] = "+s"};
    if (type->kind == SILT_DECIMAL) return silt_sprintf("d:%d,%d", type->precision, type->scale);
    if (!silt_type_is_timestamp(type)) return silt_strdup(plain[type->kind]);
    return silt_sprintf("ts%c:%s", "smun"[unit_digits(type) / 3],
                        type->kind == SILT_TIMESTAMP_LTZ ? "UTC" : "");
}

static bool is_map(const silt_type *type) {
    return type->kind == SILT_MAP || type->kind == SILT_MULTISET;
}

static void export_schema(const char *name, const silt_type *type, struct ArrowSchema *out) {
    size_t count = type->element ? 1 : type->field_count;
    *out = (struct ArrowSchema){.format = format_of(type),
                                .name = silt_strdup(name),
                                .flags = type->nullable ? ARROW_FLAG_NULLABLE : 0,
                                .n_children = (int64_t)count,
                                .children = SILT_NEW_ARRAY(struct ArrowSchema *, count),
                                .release = release_schema};
    for (size_t i = 0; i < count; i++) {
        out->children[i] = SILT_NEW(struct ArrowSchema);
        if (type->element) {
            export_schema(is_map(type) ? "entries" : "item", type->element, out->children[i]);
        } else {
            export_schema(type->fields[i].name, type->fields[i].type, out->children[i]);
        }
    }
    if (is_map(type)) out->children[0]->flags = out->children[0]->children[0]->flags = 0;
}

typedef struct {
    silt_column *column;
    void *converted; /* the values or offsets, where the layouts differ */
    const void *buffers[3];
} array_parts;

static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_children; i++) {
        if (array->children[i]->release) array->children[i]->release(array->children[i]);
        free(array->children[i]);
    }
    array_parts *parts = array->private_data;
    silt_column_free(parts->column);
    free(parts->converted);
    free(parts);
    free((void *)array->children);
    array->release = NULL;
}

static array_parts *start_array(size_t length, size_t child_count, struct ArrowArray *out) {
    array_parts *parts = SILT_NEW(array_parts);
    *out = (struct ArrowArray){.length = (int64_t)length,
                               .n_buffers = 1,
                               .n_children = (int64_t)child_count,
                               .buffers = parts->buffers,
                               .children = SILT_NEW_ARRAY(struct ArrowArray *, child_count),
                               .release = release_array,
                               .private_data = parts};
    for (size_t i = 0; i < child_count; i++) out->children[i] = SILT_NEW(struct ArrowArray);
    return parts;
}

static silt_status convert_offsets(const silt_column *column, void **out, silt_error *err) {
    if (column->offsets[column->length] > INT32_MAX) {
        return silt_fail(err, SILT_EINVALID, "a batch holds more than Arrow's limit of 2 GiB");
    }
    int32_t *offsets = *out = SILT_NEW_ARRAY(int32_t, column->length + 1);
    for (size_t i = 0; i <= column->length; i++) offsets[i] = (int32_t)column->offsets[i];
    return SILT_OK;
}

static silt_status convert_timestamps(const silt_column *column, const silt_type *type, void **out,
                                      silt_error *err) {
    silt_i128 divisor = silt_pow10((type->storage == SILT_I64 ? 6 : 9) - unit_digits(type));
    int64_t *values = *out = SILT_NEW_ARRAY(int64_t, column->length);
    for (size_t i = 0; i < column->length; i++) {
        silt_i128 stored = silt_column_int(column, i);
        silt_i128 value = stored / divisor - (stored % divisor < 0);
        values[i] = (int64_t)value;
        if (values[i] == value) continue;
        return silt_fail_cure(err, SILT_EINVALID, "cast it to a precision of 6",
                              "Arrow's nanoseconds reach only from the year 1677 to 2262");
    }
    return SILT_OK;
}

/* Leaves `out` NULL if the column's own values will do. */
static silt_status convert(const silt_column *column, const silt_type *type, void **out,
                           silt_error *err) {
    if (type->storage == SILT_BYTES || type->element) return convert_offsets(column, out, err);
    if (silt_type_is_timestamp(type)) return convert_timestamps(column, type, out, err);
    if (type->kind == SILT_BOOLEAN) {
        uint8_t *bits = *out = SILT_NEW_ARRAY(uint8_t, column->length / 8 + 1);
        const int8_t *values = column->values;
        for (size_t i = 0; i < column->length; i++) bits[i / 8] |= (uint8_t)(values[i] << i % 8);
    } else if (type->kind == SILT_DECIMAL && type->storage == SILT_I64) {
        silt_i128 *wide = *out = SILT_NEW_ARRAY(silt_i128, column->length);
        for (size_t i = 0; i < column->length; i++) wide[i] = SILT_VALUES(int64_t, column)[i];
    }
    return SILT_OK;
}

/* `out` is to be released even if this fails. */
static silt_status export_column(const silt_column *column, const silt_type *type,
                                 struct ArrowArray *out, silt_error *err) {
    array_parts *parts = start_array(column->length, silt_column_child_count(column), out);
    parts->column = silt_column_ref(column);
    SILT_TRY(convert(column, type, &parts->converted, err));
    out->null_count = (int64_t)column->null_count;
    out->n_buffers = type->storage == SILT_STRUCT ? 1 : type->storage == SILT_BYTES ? 3 : 2;
    parts->buffers[0] = column->validity;
    parts->buffers[1] = parts->converted ? parts->converted : column->values;
    parts->buffers[2] = column->bytes.data;
    if (is_map(type) && column->children[0]->children[0]->null_count) {
        return silt_fail(err, SILT_EINVALID, "a map has a NULL key, which Arrow does not allow");
    }
    for (size_t i = 0; i < silt_column_child_count(column); i++) {
        const silt_type *inner = type->element ? type->element : type->fields[i].type;
        SILT_TRY(export_column(column->children[i], inner, out->children[i], err));
    }
    return SILT_OK;
}

typedef struct {
    silt_iter *rows;
    const silt_type *row; /* with the column of row kinds, if there is one */
    silt_status status;   /* after a failure, when the rows are gone */
    char *message;
} stream_state;

static silt_column *spell_kinds(const silt_batch *batch) {
    silt_column *kinds = silt_column_new(silt_type_of(SILT_VARCHAR), batch->rows);
    for (size_t row = 0; row < batch->rows; row++) {
        silt_column_add_bytes(kinds,
                              silt_slice_of(silt_change_name(silt_batch_change(batch, row))));
    }
    return kinds;
}

static silt_status export_next(stream_state *state, struct ArrowArray *out, silt_error *err) {
    SILT_AUTO(silt_batch) batch = NULL;
    SILT_TRY(silt_iter_next(state->rows, &batch, err));
    if (!batch) return SILT_OK;
    start_array(batch->rows, state->row->field_count, out);
    for (size_t i = 0; i < state->row->field_count; i++) {
        const silt_field *field = &state->row->fields[i];
        SILT_AUTO(silt_column) column = i < batch->schema->field_count
                                            ? silt_column_ref(batch->columns[i])
                                            : spell_kinds(batch);
        SILT_TRY_CTX(export_column(column, field->type, out->children[i], err), err, "column `%s`",
                     field->name);
    }
    return SILT_OK;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    stream_state *state = stream->private_data;
    *out = (struct ArrowArray){0};
    if (state->rows) {
        SILT_LOCAL(silt_api_call) call;
        silt_api_call_start(&call);
        state->status = export_next(state, out, &call.err);
        if (state->status == SILT_OK) return 0;
        if (out->release) out->release(out);
        silt_iter_free(SILT_TAKE(state->rows));
        state->message =
            silt_sprintf("%s%s%s", call.err.message, call.err.cure[0] ? "; " : "", call.err.cure);
    }
    return state->status == SILT_ECANCELLED ? ECANCELED
           : state->status == SILT_EINVALID ? EINVAL
                                            : EIO;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    export_schema("", ((stream_state *)stream->private_data)->row, out);
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    return ((stream_state *)stream->private_data)->message;
}

static void release_stream(struct ArrowArrayStream *stream) {
    stream_state *state = stream->private_data;
    silt_iter_free(state->rows);
    free(state->message);
    free(state);
    stream->release = NULL;
}

static silt_status export_stream(silt_reply *reply, struct ArrowArrayStream *out, silt_error *err) {
    SILT_API_NEEDS(out);
    *out = (struct ArrowArrayStream){0};
    SILT_API_NEEDS(reply);
    const silt_type *row = reply->result.schema;
    if (reply->result.is_stream && silt_type_find_field(row, SILT_ROW_KIND_COLUMN) >= 0) {
        return silt_fail_cure(err, SILT_EINVALID, "give the column another name with AS",
                              "the name " SILT_ROW_KIND_COLUMN " is needed for the row kinds");
    }
    silt_iter *rows = NULL;
    SILT_TRY(silt_reply_take_rows(reply, &rows, err));
    SILT_AUTO_VEC silt_fields fields = {0};
    for (size_t i = 0; i < row->field_count; i++) SILT_PUSH(&fields, row->fields[i]);
    if (reply->result.is_stream) {
        SILT_PUSH(&fields, (silt_field){.name = SILT_ROW_KIND_COLUMN,
                                        .type = silt_type_not_null(silt_type_of(SILT_VARCHAR))});
    }
    stream_state *state = SILT_NEW(stream_state);
    state->rows = rows;
    state->row = silt_type_not_null(silt_type_row(fields.items, fields.count));
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, state};
    return SILT_OK;
}

silt_code silt_reply_to_arrow(silt_reply *reply, struct ArrowArrayStream *out,
                              silt_failure *failure) {
    SILT_API_RETURN(export_stream(reply, out, err));
}
