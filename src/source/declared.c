#include "source/declared.h"

#include "base/suggest.h"
#include "source/fit.h"

static const char *const metadata_keys[] = {"database_name", "table_name", "op_ts", "row_kind"};

silt_metadata_kind silt_declared_metadata(const silt_declaration *declared, size_t column) {
    const char *key = silt_options_get(declared->metadata, declared->row->fields[column].name);
    silt_metadata_kind kind = SILT_DATABASE_NAME;
    while (kind < SILT_NO_METADATA && !silt_same_text(key, metadata_keys[kind])) kind++;
    return kind;
}

const silt_type *silt_metadata_type(silt_metadata_kind kind) {
    return kind == SILT_CHANGE_TIME ? silt_type_sized(SILT_TIMESTAMP_LTZ, 3)
                                    : silt_type_of(SILT_VARCHAR);
}

silt_status silt_declaration_check(const silt_declaration *declared, silt_error *err) {
    for (size_t i = 0; i < declared->row->field_count; i++) {
        const silt_field *field = &declared->row->fields[i];
        const char *key = silt_options_get(declared->metadata, field->name);
        silt_metadata_kind kind = silt_declared_metadata(declared, i);
        if (key && kind == SILT_NO_METADATA) {
            return silt_fail_cure(err, SILT_EINVALID,
                                  "choose among database_name, table_name, op_ts and row_kind",
                                  "the column '%s': there is no metadata '%s'", field->name, key);
        }
        if (!key || silt_type_may_fit(silt_metadata_type(kind), field->type)) continue;
        return silt_fail(err, SILT_EINVALID, "the column '%s' is %s, but the metadata '%s' is %s",
                         field->name, silt_type_name(field->type), key,
                         silt_type_name(silt_metadata_type(kind)));
    }
    return SILT_OK;
}

static const char *plain_name(const silt_type *type) {
    return silt_type_name(silt_type_with_nullable(type, true));
}

silt_status silt_declaration_check_types(const silt_declaration *declared,
                                         const silt_stream *stream, silt_error *err) {
    for (size_t i = 0; i < declared->row->field_count; i++) {
        const silt_field *field = &declared->row->fields[i];
        ssize_t at = silt_row_find(stream->row, field->name);
        if (at < 0 || silt_declared_metadata(declared, i) != SILT_NO_METADATA) continue;
        const silt_type *own = stream->row->fields[at].type;
        if (silt_type_may_fit(own, field->type)) continue;
        silt_error_format(err, SILT_EINVALID, "the column '%s' of %s.%s cannot be read as %s",
                          field->name, stream->database, stream->table, plain_name(field->type));
        silt_error_cure(err, "declare it as %s", plain_name(own));
        return SILT_EINVALID;
    }
    return SILT_OK;
}

static silt_status check_name(const char *name, const silt_source *source, silt_error *err) {
    silt_suggestion near = {.typed = name};
    SILT_EACH(stream, &source->streams) {
        if (silt_row_find(stream->row, name) >= 0) return SILT_OK;
        for (size_t i = 0; i < stream->row->field_count; i++)
            silt_suggestion_offer(&near, stream->row->fields[i].name);
    }
    const silt_stream *first = source->streams.items;
    silt_error_format(err, SILT_EINVALID, "the MySQL table %s.%s has no column '%s'%s",
                      first->database, first->table, name,
                      source->streams.count > 1 ? ", nor has any other that matches" : "");
    if (near.best) silt_error_cure(err, "did you mean '%s'?", near.best);
    return SILT_EINVALID;
}

silt_status silt_declaration_check_names(const silt_declaration *declared,
                                         const silt_source *source, silt_error *err) {
    for (size_t i = 0; source->streams.count && i < declared->row->field_count; i++) {
        if (silt_declared_metadata(declared, i) != SILT_NO_METADATA) continue;
        SILT_TRY(check_name(declared->row->fields[i].name, source, err));
    }
    return SILT_OK;
}

bool silt_declaration_has_key(const silt_declaration *declared, const silt_stream *stream) {
    SILT_EACH(name, &stream->key) {
        bool is_found = false;
        SILT_EACH(other, declared->key) {
            is_found |=
                strcasecmp(*name, *other) == 0 && !silt_options_get(declared->metadata, *other);
        }
        if (!is_found) return false;
    }
    return stream->key.count > 0;
}

silt_status silt_declared_fit(const silt_column *column, const silt_field *field,
                              const char *stream, const silt_zone *zone, silt_column **out,
                              silt_error *err) {
    if (silt_column_fit(column, field->type, zone, out, err) == SILT_OK) return SILT_OK;
    silt_error_wrap(err, "%s, column '%s'", stream, field->name);
    silt_error_cure(err, "declare the column as %s%s", plain_name(column->type),
                    column->null_count && !field->type->nullable ? ", without NOT NULL" : "");
    return silt_error_status(err);
}
