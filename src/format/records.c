#include "format/records.h"

#include "format/foreign.h"
#include "format/text/reader.h"
#include "format/text/writer.h"

static bool is_columnar(const silt_record_format *format) {
    return format->kind == SILT_RECORDS_PARQUET || format->kind == SILT_RECORDS_ORC;
}

static bool fits_csv(const silt_type *type) {
    for (size_t i = 0; i < type->field_count; i++) {
        if (silt_type_is_nested(type->fields[i].type)) return false;
    }
    return !type->element || !silt_type_is_nested(type->element);
}

static bool fits_json(const silt_type *type) {
    for (size_t i = 0; i < type->field_count; i++) {
        if (!fits_json(type->fields[i].type)) return false;
    }
    if (!type->element) return true;
    return (type->kind == SILT_ARRAY || silt_type_is_text(type->element->fields[0].type)) &&
           fits_json(type->element);
}

silt_status silt_records_check(const silt_record_format *format, silt_error *err) {
    const silt_type *row = format->row;
    if (format->kind == SILT_RECORDS_RAW &&
        (row->field_count != 1 || row->fields[0].type->storage != SILT_BYTES)) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "declare one column, of STRING or BYTES",
                              "the format 'raw' holds nothing but a line in each row");
    }
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_field *field = &row->fields[i];
        if (format->kind == SILT_RECORDS_CSV && !fits_csv(field->type)) {
            return silt_fail_cure(err, SILT_EUNSUPPORTED, "use the format 'json' or 'parquet'",
                                  "CSV cannot hold the column `%s`, of the type %s", field->name,
                                  silt_type_name(field->type));
        }
        if (format->kind == SILT_RECORDS_JSON && !fits_json(field->type)) {
            return silt_fail_cure(err, SILT_EUNSUPPORTED,
                                  "give its maps STRING keys, or use the format 'parquet'",
                                  "JSON cannot hold the column `%s`, of the type %s", field->name,
                                  silt_type_name(field->type));
        }
    }
    return SILT_OK;
}

silt_status silt_records_read(silt_input *input, const silt_record_format *format,
                              const silt_record_request *request, silt_record_iter **out,
                              silt_error *err) {
    if (is_columnar(format)) return silt_foreign_read(input, format, request, out, err);
    return silt_text_read(input, format, request, out, err);
}

silt_status silt_records_write(silt_output *output, const silt_record_format *format,
                               const silt_type *schema, silt_file_writer **out, silt_error *err) {
    if (is_columnar(format)) {
        return silt_file_writer_open(output, &format->encoding, schema, out, err);
    }
    return silt_text_writer_open(output, format, out, err);
}
