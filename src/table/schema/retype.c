/* Changes of a column's type. Stored files are not rewritten: every reader casts their values. */
#include "column/cast.h"
#include "table/schema/internal.h"

static silt_status check_scalar(const silt_type *from, const silt_type *to, bool has_data,
                                silt_error *err) {
    const char *old = silt_type_name(silt_type_with_nullable(from, true));
    const char *new = silt_type_name(silt_type_with_nullable(to, true));
    if (!silt_cast_exists(from, to)) {
        return silt_fail(err, SILT_EINVALID, "%s cannot change to %s", old, new);
    }
    if (!has_data || silt_cast_is_lossless(from, to)) return SILT_OK;
    bool pads = (to->kind == SILT_CHAR || to->kind == SILT_BINARY) && from->storage == SILT_BYTES;
    return silt_fail_cure(err, SILT_EINVALID,
                          pads ? "use VARCHAR or VARBINARY, which are not padded"
                               : "ADD a column of the new type and fill it with a CAST",
                          "%s cannot change to %s, which could lose or alter stored values", old,
                          new);
}

/* Fields are told apart by their names alone, so a slip must not pass for a drop and an addition.
 */
static silt_status check_fields(const silt_type *from, const silt_type *to, bool has_data,
                                silt_error *err) {
    const char *added = NULL;
    ssize_t previous = -1;
    for (size_t i = 0; i < to->field_count; i++) {
        const silt_field *field = &to->fields[i];
        ssize_t old = silt_type_find_field(from, field->name);
        if (old < 0 && !field->type->nullable) {
            return silt_fail(err, SILT_EINVALID, "the new field '%s' must be nullable",
                             field->name);
        }
        if (old >= 0 && old < previous) {
            return silt_fail(err, SILT_EINVALID, "the fields '%s' and '%s' cannot change places",
                             field->name, from->fields[previous].name);
        }
        if (old < 0) added = field->name;
        previous = SILT_MAX(previous, old);
    }
    for (size_t i = 0; has_data && added && i < from->field_count; i++) {
        if (silt_type_find_field(to, from->fields[i].name) >= 0) continue;
        return silt_fail_cure(err, SILT_EINVALID,
                              "if that is meant, add the one and drop the other in two statements",
                              "the field '%s' would be dropped with its values, and '%s' added "
                              "empty: MODIFY does not rename fields",
                              from->fields[i].name, added);
    }
    return SILT_OK;
}

static silt_status evolve_row(const silt_type *from, const silt_type *to, bool has_data,
                              int32_t *highest_id, const silt_type **out, silt_error *err) {
    SILT_TRY(check_fields(from, to, has_data, err));
    SILT_AUTO_VEC silt_fields fields = silt_row_copy_fields(to);
    SILT_EACH(field, &fields) {
        ssize_t at = silt_type_find_field(from, field->name);
        if (at < 0) {
            field->id = ++*highest_id;
            field->type = silt_type_assign_ids(field->type, highest_id);
            continue;
        }
        const silt_field *old = &from->fields[at];
        field->id = old->id;
        field->default_value = old->default_value;
        SILT_TRY_CTX(
            silt_type_evolve(old->type, field->type, has_data, highest_id, &field->type, err), err,
            "field '%s'", field->name);
    }
    *out = silt_type_row(fields.items, fields.count);
    return SILT_OK;
}

/* Paimon's readers cast only the values of a map. */
static silt_status evolve_map(const silt_type *from, const silt_type *to, bool has_data,
                              int32_t *highest_id, const silt_type **out, silt_error *err) {
    const silt_field *old = from->element->fields, *new = to->element->fields;
    const silt_type *value = NULL;
    if (!silt_type_same_values(old[0].type, new[0].type)) {
        return silt_fail(err, SILT_EINVALID, "the %s cannot change their type",
                         from->kind == SILT_MAP ? "keys of a MAP" : "elements of a MULTISET");
    }
    SILT_TRY(silt_type_evolve(old[1].type, new[1].type, has_data, highest_id, &value, err));
    *out = from->kind == SILT_MAP ? silt_type_map(old[0].type, value) : from;
    return SILT_OK;
}

silt_status silt_type_evolve(const silt_type *from, const silt_type *to, bool has_data,
                             int32_t *highest_id, const silt_type **out, silt_error *err) {
    if (from->nullable && !to->nullable) {
        return silt_fail_cure(err, SILT_EINVALID, "leave out NOT NULL",
                              "it may hold NULL, so it cannot become NOT NULL");
    }
    const silt_type *type = to;
    if (from->kind != to->kind || !silt_type_is_nested(from)) {
        SILT_TRY(check_scalar(from, to, has_data, err));
    } else if (from->kind == SILT_ARRAY) {
        SILT_TRY(silt_type_evolve(from->element, to->element, has_data, highest_id, &type, err));
        type = silt_type_array(type);
    } else {
        SILT_TRY(
            (from->element ? evolve_map : evolve_row)(from, to, has_data, highest_id, &type, err));
    }
    *out = silt_type_with_nullable(type, to->nullable);
    return SILT_OK;
}
