#include "column/type_limits.h"

static silt_status check_parts(const silt_type *type, int depth, size_t *parts, silt_error *err) {
    if (depth > SILT_MAX_TYPE_DEPTH) {
        return silt_fail_cure(err, SILT_EINVALID, "keep the inner levels as text, such as JSON",
                              "the type is nested deeper than the limit of %d levels",
                              SILT_MAX_TYPE_DEPTH);
    }
    if (++*parts > SILT_MAX_TYPE_PARTS) {
        return silt_fail_cure(err, SILT_EINVALID, "use an ARRAY or a MAP for parts that repeat",
                              "the type has more than the limit of %d parts", SILT_MAX_TYPE_PARTS);
    }
    if (type->kind == SILT_ARRAY) return check_parts(type->element, depth + 1, parts, err);
    const silt_type *row = type->element ? type->element : type;
    for (size_t i = 0; i < row->field_count; i++) {
        SILT_TRY(check_parts(row->fields[i].type, depth + 1, parts, err));
    }
    return SILT_OK;
}

silt_status silt_type_check_limits(const silt_type *type, silt_error *err) {
    size_t parts = 0;
    return check_parts(type, 1, &parts, err);
}

silt_status silt_check_column_count(size_t count, silt_error *err) {
    if (count <= SILT_MAX_COLUMNS) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "split it, or gather columns in a ROW or a MAP",
                          "the table has more than the limit of %d columns", SILT_MAX_COLUMNS);
}
