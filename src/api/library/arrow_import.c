/* Arrow's nested formats. Each level tells the next which of its values are wanted, so offsets,
 * dictionaries and the NULLs of parents all come to a list of rows. The depth is that of the
 * column's type. */
#include "api/library/arrow_import.h"

typedef SILT_VEC(int64_t) row_list;

static silt_status import_column(silt_arrow_choice from, silt_column *into, silt_error *err);

static silt_status fail_malformed(const char *flaw, silt_error *err) {
    return silt_fail(err, SILT_EUSAGE, "the Arrow array is malformed: %s", flaw);
}

silt_status silt_arrow_fail_format(const char *format, const silt_type *to, silt_error *err) {
    bool is_other_clock = silt_starts_with(format, "ts") && silt_type_is_timestamp(to);
    return silt_fail_cure(err, SILT_EINVALID,
                          is_other_clock ? "TIMESTAMP_LTZ takes a timestamp with a time zone, and "
                                           "TIMESTAMP one without"
                                         : "cast the array first",
                          "Arrow's format '%.40s' does not fit the type %s", format,
                          silt_type_name(to));
}

silt_status silt_arrow_check_buffers(const struct ArrowArray *array, int64_t count,
                                     silt_error *err) {
    bool is_whole = array->n_buffers >= count && (array->buffers[1] || !array->length);
    return is_whole ? SILT_OK : fail_malformed("a buffer is missing", err);
}

static silt_status check_shape(silt_arrow_choice from, silt_error *err) {
    const struct ArrowSchema *schema = from.schema;
    const struct ArrowArray *array = from.array;
    if (!schema || !array || !schema->release || !array->release) {
        return fail_malformed("it or its schema is NULL, or has been released", err);
    }
    if (!schema->format || array->offset < 0 || array->length < 0 ||
        array->length > INT64_MAX - array->offset || (array->n_buffers > 0 && !array->buffers) ||
        schema->n_children != array->n_children || schema->n_children < 0 ||
        (schema->n_children && !(schema->children && array->children))) {
        return fail_malformed("it does not match its schema", err);
    }
    for (int64_t i = 0; i < schema->n_children; i++) {
        if (!schema->children[i] || !array->children[i])
            return fail_malformed("a child is NULL", err);
    }
    return SILT_OK;
}

/* Adds the array's offset to the rows, and turns those that are NULL to -1. */
static silt_status locate(silt_arrow_choice from, const silt_type *to, row_list *out,
                          silt_error *err) {
    SILT_TRY(check_shape(from, err));
    const struct ArrowArray *array = from.array;
    bool is_all_null = strcmp(from.schema->format, "n") == 0;
    const uint8_t *validity = array->n_buffers > 0 && array->null_count ? array->buffers[0] : NULL;
    SILT_RESERVE(out, from.count);
    for (size_t i = 0; i < from.count; i++) {
        if (from.rows[i] >= array->length) return fail_malformed("it is too short", err);
        int64_t at = from.rows[i] < 0 ? -1 : from.rows[i] + array->offset;
        bool is_null = at >= 0 && (is_all_null || (validity && !(validity[at / 8] >> at % 8 & 1)));
        if (is_null && !to->nullable) {
            return silt_fail(err, SILT_EINVALID, "NULL does not fit the type %s",
                             silt_type_name(to));
        }
        SILT_PUSH(out, is_null ? -1 : at);
    }
    return SILT_OK;
}

static silt_arrow_choice child_of(silt_arrow_choice from, int64_t index) {
    return (silt_arrow_choice){from.schema->children[index], from.array->children[index], from.rows,
                               from.count};
}

static silt_status import_dictionary(silt_arrow_choice from, silt_column *into, silt_error *err) {
    static const char codes[] = "cCsSiIlL";
    const char *format = from.schema->format, *code = *format ? strchr(codes, *format) : NULL;
    if (!code || from.schema->dictionary->dictionary)
        return silt_arrow_fail_format(format, into->type, err);
    SILT_TRY(silt_arrow_check_buffers(from.array, 2, err));
    size_t width = (size_t)1 << (code - codes) / 2;
    SILT_AUTO_VEC row_list entries = {0};
    for (size_t i = 0; i < from.count; i++) {
        silt_i128 entry = -1;
        if (from.rows[i] >= 0) {
            entry = silt_arrow_integer(from.array->buffers[1], from.rows[i], width,
                                       (code - codes) % 2 == 0);
            if (entry < 0 || entry > INT64_MAX) return fail_malformed("an index is negative", err);
        }
        SILT_PUSH(&entries, (int64_t)entry);
    }
    return import_column((silt_arrow_choice){from.schema->dictionary, from.array->dictionary,
                                             entries.items, entries.count},
                         into, err);
}

/* -1 if there is none. */
static int64_t find_child(const struct ArrowSchema *schema, const char *name) {
    for (int64_t i = 0; i < schema->n_children; i++) {
        if (silt_same_text(schema->children[i]->name, name)) return i;
    }
    return -1;
}

/* `spare` (or NULL) names a child that may be there besides. */
static silt_status import_fields(silt_arrow_choice from, const silt_type *row, const char *spare,
                                 silt_column *const *into, silt_error *err) {
    for (int64_t i = 0; i < from.schema->n_children; i++) {
        const char *name = from.schema->children[i]->name ? from.schema->children[i]->name : "";
        bool is_wanted = silt_type_find_field(row, name) >= 0 || silt_same_text(name, spare);
        if (is_wanted && find_child(from.schema, name) == i) continue;
        return silt_fail(err, SILT_EINVALID, "the Arrow field '%s' is %s", name,
                         is_wanted ? "there twice" : "not among the columns");
    }
    for (size_t i = 0; i < row->field_count; i++) {
        const char *name = row->fields[i].name;
        int64_t child = find_child(from.schema, name);
        if (child < 0) return silt_fail(err, SILT_EINVALID, "there is no Arrow field '%s'", name);
        SILT_TRY_CTX(import_column(child_of(from, child), into[i], err), err, "column `%s`", name);
    }
    return SILT_OK;
}

static silt_status import_row(silt_arrow_choice from, silt_column *into, silt_error *err) {
    SILT_TRY(import_fields(from, into->type, NULL, into->children, err));
    for (size_t i = 0; i < from.count; i++) {
        silt_column_end_value(into);
        if (from.rows[i] < 0) silt_column_set_null(into, into->length - 1);
    }
    return SILT_OK;
}

/* A map's key and value go by position, since their names vary. */
static silt_status import_entries(silt_arrow_choice from, silt_column *into, silt_error *err) {
    SILT_AUTO_VEC row_list rows = {0};
    SILT_TRY(locate(from, into->type, &rows, err));
    if (from.schema->n_children != 2) return fail_malformed("a map's entries are not pairs", err);
    from.rows = rows.items;
    for (int64_t i = 0; i < 2; i++)
        SILT_TRY(import_column(child_of(from, i), into->children[i], err));
    for (size_t i = 0; i < from.count; i++) silt_column_end_value(into);
    return SILT_OK;
}

static silt_status import_list(silt_arrow_choice from, silt_column *into, silt_error *err) {
    const char *format = from.schema->format;
    int64_t fixed = format[1] == 'w' ? strtol(format + 3, NULL, 10) : -1;
    size_t width = format[1] == 'L' ? 8 : 4, before = into->children[0]->length;
    if (from.schema->n_children != 1) return fail_malformed("a list has no elements", err);
    if (fixed < 0) SILT_TRY(silt_arrow_check_buffers(from.array, 2, err));
    SILT_AUTO_VEC row_list elements = {0};
    for (size_t i = 0; i < from.count; i++) {
        silt_i128 start = 0, end = 0, row = from.rows[i];
        if (row >= 0) {
            const void *offsets = fixed < 0 ? from.array->buffers[1] : NULL;
            start = offsets ? silt_arrow_integer(offsets, from.rows[i], width, true) : row * fixed;
            end = offsets ? silt_arrow_integer(offsets, from.rows[i] + 1, width, true)
                          : start + fixed;
        }
        if (start < 0 || end < start || end > from.array->children[0]->length) {
            return fail_malformed("a list lies outside its elements", err);
        }
        for (int64_t at = (int64_t)start; at < end; at++) SILT_PUSH(&elements, at);
        silt_column_end_value(into);
        into->offsets[into->length] = (int64_t)(before + elements.count);
        if (row < 0) silt_column_set_null(into, into->length - 1);
    }
    from.rows = elements.items;
    from.count = elements.count;
    return format[1] == 'm' ? import_entries(child_of(from, 0), into->children[0], err)
                            : import_column(child_of(from, 0), into->children[0], err);
}

static silt_status import_column(silt_arrow_choice from, silt_column *into, silt_error *err) {
    SILT_AUTO_VEC row_list rows = {0};
    SILT_TRY(locate(from, into->type, &rows, err));
    from.rows = rows.items;
    const char *format = from.schema->format;
    if (from.schema->dictionary) return import_dictionary(from, into, err);
    if (strcmp(format, "n") == 0) {
        for (size_t i = 0; i < from.count; i++) silt_column_add_null(into);
        return SILT_OK;
    }
    silt_kind kind = into->type->kind;
    bool is_list =
        !strcmp(format, "+l") || !strcmp(format, "+L") || silt_starts_with(format, "+w:");
    bool takes_map = kind == SILT_MAP || kind == SILT_MULTISET;
    if (kind == SILT_ROW && strcmp(format, "+s") == 0) return import_row(from, into, err);
    if ((kind == SILT_ARRAY && is_list) || (takes_map && strcmp(format, "+m") == 0)) {
        return import_list(from, into, err);
    }
    return silt_arrow_import_scalars(from, into, err);
}

static silt_status read_kind(const silt_column *kinds, size_t row, silt_change *out,
                             silt_error *err) {
    for (int kind = SILT_INSERT; kind <= SILT_DELETE; kind++) {
        *out = (silt_change)kind;
        if (silt_type_is_text(kinds->type) ? silt_slice_equal(silt_column_bytes(kinds, row),
                                                              silt_slice_of(silt_change_name(*out)))
                                           : silt_column_int(kinds, row) == kind) {
            return SILT_OK;
        }
    }
    return silt_fail(err, SILT_EINVALID, "a row's kind is none of +I, -U, +U and -D, nor 0 to 3");
}

static silt_status import_kinds(silt_arrow_choice from, silt_batch *into, silt_error *err) {
    SILT_TRY(check_shape(from, err));
    const char *format = from.schema->format;
    bool is_number = !from.schema->dictionary && *format && strchr("cCsSiIlL", *format);
    SILT_AUTO(silt_column) kinds =
        silt_column_new(silt_type_not_null(silt_type_of(is_number ? SILT_INT : SILT_VARCHAR)), 0);
    SILT_TRY(import_column(from, kinds, err));
    for (size_t i = 0; i < from.count; i++) {
        silt_change kind = SILT_INSERT;
        SILT_TRY(read_kind(kinds, i, &kind, err));
        silt_batch_end_row(into, kind);
    }
    return SILT_OK;
}

silt_status silt_arrow_import(const struct ArrowSchema *schema, const struct ArrowArray *array,
                              int64_t start, size_t count, silt_batch *into, silt_error *err) {
    SILT_AUTO_VEC row_list wanted = {0};
    SILT_AUTO_VEC row_list rows = {0};
    for (size_t i = 0; i < count; i++) SILT_PUSH(&wanted, start + (int64_t)i);
    silt_arrow_choice from = {schema, array, wanted.items, count};
    SILT_TRY(locate(from, silt_type_not_null(into->schema), &rows, err));
    if (strcmp(schema->format, "+s") != 0) {
        return silt_fail(err, SILT_EUSAGE, "a record batch has the format '+s', not '%.40s'",
                         schema->format);
    }
    from.rows = rows.items;
    SILT_TRY(import_fields(from, into->schema, SILT_ROW_KIND_COLUMN, into->columns, err));
    int64_t kinds = find_child(schema, SILT_ROW_KIND_COLUMN);
    if (kinds >= 0 && silt_type_find_field(into->schema, SILT_ROW_KIND_COLUMN) < 0) {
        SILT_TRY_CTX(import_kinds(child_of(from, kinds), into, err), err, SILT_ROW_KIND_COLUMN);
    } else {
        for (size_t i = 0; i < count; i++) silt_batch_end_row(into, SILT_INSERT);
    }
    return SILT_OK;
}
