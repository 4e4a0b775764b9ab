#include "format/foreign.h"

#include "base/log.h"
#include "base/utf8.h"
#include "column/cast.h"
#include "column/text.h"

typedef struct {
    silt_record_iter records;
    const silt_record_format *format;
    unsigned *warned;
    silt_input *input;
    silt_file_iter *file;
    const silt_type *schema;
} foreign_reader;

/* In any case, if none has just this name. */
static ssize_t find_field(const silt_type *row, const char *name) {
    ssize_t found = silt_type_find_field(row, name);
    for (size_t i = 0; found < 0 && i < row->field_count; i++) {
        if (silt_slice_is_word(silt_slice_of(row->fields[i].name), name)) found = (ssize_t)i;
    }
    return found;
}

static bool is_exact(const silt_type *type) {
    return silt_type_is_integer(type) || type->kind == SILT_DECIMAL;
}

/* Whether a cast keeps the value, but for a float's last digits and a time's precision. */
static bool fits(const foreign_reader *r, const silt_type *from, const silt_type *to) {
    if (is_exact(from) && is_exact(to)) return from->scale <= to->scale;
    if (silt_type_is_float(to)) return is_exact(from) || from->kind == SILT_FLOAT || from == to;
    if (silt_type_is_timestamp(to)) return silt_type_is_timestamp(from) || from->kind == SILT_DATE;
    if (to->kind == SILT_TIME && from->kind == SILT_INT) return r->format->kind == SILT_RECORDS_ORC;
    return from->kind == to->kind;
}

static silt_status refuse(const silt_type *from, const silt_type *to, silt_error *err) {
    silt_error_format(err, SILT_EINVALID, "it is stored as %s, which does not fit %s",
                      silt_type_name(from), silt_type_name(to));
    silt_error_cure(err, "declare it as it is stored, and use CAST in the query");
    return SILT_EINVALID;
}

static silt_column *retype(const silt_column *column, const silt_type *to) {
    silt_column *copy = silt_column_new(to, column->length);
    silt_column_add_range(copy, column, 0, column->length);
    return copy;
}

static silt_status convert_bytes(const silt_column *column, const silt_type *to, silt_column **out,
                                 silt_error *err) {
    for (size_t row = 0; silt_type_is_text(to) && row < column->length; row++) {
        if (silt_utf8_is_valid(silt_column_bytes(column, row))) continue;
        return silt_fail_cure(err, SILT_EINVALID, "declare it as BYTES", "a value is not UTF-8");
    }
    *out = column->type == to ? silt_column_ref(column) : retype(column, to);
    return SILT_OK;
}

/* Flink stores an instant with no mark that it is one, so a plain time is taken as UTC. */
static silt_column *convert_timestamps(const silt_column *column, const silt_type *to,
                                       const silt_zone *zone) {
    bool to_wall = column->type->kind == SILT_TIMESTAMP_LTZ && to->kind == SILT_TIMESTAMP;
    silt_column *out = silt_column_new(to, column->length);
    for (size_t row = 0; row < column->length; row++) {
        if (silt_column_is_null(column, row)) {
            silt_column_add_null(out);
            continue;
        }
        silt_moment moment = silt_column_moment(column, row);
        if (to_wall) moment.seconds += silt_zone_offset(zone, moment.seconds);
        silt_column_add_moment(out, moment);
    }
    return out;
}

static silt_status convert(const foreign_reader *r, const silt_column *column, const silt_type *to,
                           size_t nulls_above, silt_column **out, silt_error *err);

static silt_status convert_field(const foreign_reader *r, const silt_column *column, size_t length,
                                 const silt_field *field, size_t nulls_above, silt_column **out,
                                 silt_error *err) {
    SILT_AUTO(silt_column) missing = column ? NULL : silt_column_nulls(field->type, length);
    if (missing && silt_note_is_new(r->warned, SILT_NOTE_MISSING_COLUMN)) {
        silt_log(SILT_LOG_WARN, "%s has no `%s`, which is read as NULL", r->input->location,
                 field->name);
    }
    SILT_TRY_CTX(convert(r, column ? column : missing, field->type, nulls_above, out, err), err,
                 "column `%s`", field->name);
    return SILT_OK;
}

/* The entries of a map go by position. */
static silt_status convert_nested(const foreign_reader *r, const silt_column *column,
                                  const silt_type *to, bool by_position, silt_column **out,
                                  silt_error *err) {
    SILT_AUTO(silt_column) made = silt_column_new(to, column->length);
    made->length = column->length;
    for (size_t row = 0; column->null_count && row < column->length; row++) {
        if (silt_column_is_null(column, row)) silt_column_set_null(made, row);
    }
    if (to->element) memcpy(made->offsets, column->offsets, (made->length + 1) * sizeof(int64_t));
    for (size_t i = 0; i < silt_column_child_count(made); i++) {
        silt_column *child = NULL;
        if (!to->element) {
            ssize_t at = by_position ? (ssize_t)i : find_field(column->type, to->fields[i].name);
            SILT_TRY(convert_field(r, at < 0 ? NULL : column->children[at], column->length,
                                   &to->fields[i], column->null_count, &child, err));
        } else if (to->kind == SILT_ARRAY) {
            SILT_TRY(convert(r, column->children[0], to->element, 0, &child, err));
        } else {
            SILT_TRY(convert_nested(r, column->children[0], to->element, true, &child, err));
        }
        silt_column_free(made->children[i]);
        made->children[i] = child;
    }
    *out = SILT_TAKE(made);
    return SILT_OK;
}

static silt_status convert(const foreign_reader *r, const silt_column *column, const silt_type *to,
                           size_t nulls_above, silt_column **out, silt_error *err) {
    const silt_type *from = column->type;
    if (!to->nullable && column->null_count > nulls_above) {
        return silt_fail_cure(err, SILT_EINVALID, "declare it without NOT NULL and PRIMARY KEY",
                              "a value is NULL, but its type is %s", silt_type_name(to));
    }
    if (column->null_count == column->length) { /* for which writers choose any type */
        *out = silt_column_nulls(to, column->length);
    } else if (silt_type_is_nested(to)) {
        if (from->kind != (to->kind == SILT_MULTISET ? SILT_MAP : to->kind)) {
            return refuse(from, to, err);
        }
        return convert_nested(r, column, to, false, out, err);
    } else if (from->storage == SILT_BYTES && to->storage == SILT_BYTES) {
        return convert_bytes(column, to, out, err);
    } else if (!fits(r, from, silt_type_with_nullable(to, true))) {
        return refuse(from, to, err);
    } else if (silt_type_is_timestamp(from) && from != to) {
        *out = convert_timestamps(column, to, r->format->zone);
    } else if (to->kind == SILT_TIME && from->kind == SILT_INT) {
        *out = retype(column, to);
    } else {
        return silt_column_cast(column, to, r->format->zone, out, err);
    }
    return SILT_OK;
}

static silt_status next_stored(foreign_reader *r, silt_batch **out, silt_error *err) {
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(&r->file->iter, &batch, err));
        if (!batch) return SILT_OK;
        size_t passed = (size_t)(r->records.place.offset - r->file->position);
        if (passed >= batch->rows) continue;
        *out = passed ? silt_batch_new(batch->schema, 0) : SILT_TAKE(batch);
        if (passed) silt_batch_add_range(*out, batch, passed, batch->rows - passed);
        r->records.place.offset += (int64_t)(*out)->rows;
        return SILT_OK;
    }
}

static silt_status next(silt_iter *self, silt_batch **out, silt_error *err) {
    foreign_reader *r = (foreign_reader *)self;
    SILT_AUTO(silt_batch) stored = NULL;
    SILT_TRY(next_stored(r, &stored, err));
    if (!stored) return SILT_OK;
    SILT_AUTO(silt_batch) batch = silt_batch_shell(r->schema, stored->rows);
    for (size_t i = 0; i < r->schema->field_count; i++) {
        const silt_field *field = &r->schema->fields[i];
        ssize_t at = find_field(stored->schema, field->name);
        SILT_TRY_CTX(convert_field(r, at < 0 ? NULL : stored->columns[at], stored->rows, field, 0,
                                   &batch->columns[i], err),
                     err, "%s", r->input->location);
    }
    *out = SILT_TAKE(batch);
    return SILT_OK;
}

static void destroy(silt_iter *self) {
    foreign_reader *r = (foreign_reader *)self;
    if (r->file) silt_iter_free(&r->file->iter);
    silt_input_free(r->input);
    free(r);
}

typedef struct {
    silt_input input;
    silt_input *owner;
} loan;

static silt_status read_loan(silt_input *self, int64_t offset, void *bytes, size_t size,
                             silt_error *err) {
    silt_input *owner = ((loan *)self)->owner;
    return owner->read(owner, offset, bytes, size, err);
}

static void end_loan(silt_input *self) {
    free(self);
}

static silt_status open_file(foreign_reader *r, const silt_file_request *request, silt_error *err) {
    if (r->file) silt_iter_free(&SILT_TAKE(r->file)->iter);
    loan *lent = SILT_NEW(loan);
    *lent = (loan){{read_loan, end_loan, r->input->size, r->input->location, r->input->is_remote},
                   r->input};
    return silt_file_read(&lent->input, r->format->encoding.format, request, &r->file, err);
}

static silt_status choose_columns(const foreign_reader *r, const silt_type **out, silt_error *err) {
    const silt_type *stored = r->file->stored, *declared = r->format->row;
    bool has_any = false;
    for (size_t i = 0; i < declared->field_count; i++) {
        has_any |= find_field(stored, declared->fields[i].name) >= 0;
    }
    if (!has_any) {
        silt_error_format(err, SILT_EINVALID, "%s has none of the table's columns",
                          r->input->location);
        silt_error_cure(err, "declare its own: %s", silt_type_name(stored));
        return SILT_EINVALID;
    }
    SILT_AUTO_VEC silt_fields chosen = {0};
    for (size_t i = 0; i < r->schema->field_count; i++) {
        ssize_t at = find_field(stored, r->schema->fields[i].name);
        if (at < 0) continue;
        const silt_field *field = &stored->fields[at];
        if (field->description) {
            return silt_fail_cure(err, SILT_EUNSUPPORTED, "leave the column out",
                                  "%s: column `%s`: it is stored as %s, which is not supported",
                                  r->input->location, field->name, field->description);
        }
        bool is_chosen = false;
        SILT_EACH(other, &chosen) is_chosen |= other->name == field->name;
        if (!is_chosen) SILT_PUSH(&chosen, *field);
    }
    *out = silt_type_row(chosen.items, chosen.count);
    return SILT_OK;
}

silt_status silt_foreign_read(silt_input *input, const silt_record_format *format,
                              const silt_record_request *request, silt_record_iter **out,
                              silt_error *err) {
    foreign_reader *r = SILT_NEW(foreign_reader);
    *r = (foreign_reader){
        .records = {{next, destroy}, request->start},
        .format = format,
        .warned = request->warned,
        .input = input,
        .schema = silt_type_project(format->row, request->columns, request->column_count),
    };
    SILT_AUTO(silt_iter) owner = &r->records.iter;
    silt_file_request file = {
        .schema = silt_type_row(NULL, 0), .describes = true, .is_int96_utc = format->is_int96_utc};
    silt_status status = open_file(r, &file, err);
    if (status == SILT_ECORRUPT && !err->cure[0]) {
        silt_error_cure(err, "check the table's 'format', and that the file is whole");
    }
    SILT_TRY(status);
    file = (silt_file_request){.first_row = request->start.offset, .starts_within = true};
    SILT_TRY(choose_columns(r, &file.schema, err));
    SILT_TRY(open_file(r, &file, err));
    *out = (silt_record_iter *)SILT_TAKE(owner);
    return SILT_OK;
}
