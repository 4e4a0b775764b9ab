#include "format/data_file.h"

#include "format/avro_rows.h"
#include "format/orc/orc.h"
#include "format/parquet/parquet.h"

/* A file up to this size is read in one request, and holds no descriptor while it is merged. */
#define SMALL_FILE (256 * SILT_KIB)

static const char *const format_names[] = {"parquet", "orc", "avro"};

const char *silt_file_format_name(silt_file_format format) {
    return format_names[format];
}

silt_status silt_file_format_of(const char *file_name, silt_file_format *out, silt_error *err) {
    const char *dot = strrchr(file_name, '.');
    for (size_t i = 0; dot && i < SILT_COUNT(format_names); i++) {
        *out = (silt_file_format)i;
        if (strcmp(dot + 1, format_names[i]) == 0) return SILT_OK;
    }
    return silt_fail_cure(err, SILT_EUNSUPPORTED,
                          "have Flink or Spark rewrite the table as Parquet or ORC",
                          "the format of the data file %s is not supported", file_name);
}

silt_status silt_file_writer_open(silt_output *output, const silt_encoding *encoding,
                                  const silt_type *schema, silt_file_writer **out,
                                  silt_error *err) {
    SILT_ASSERT(encoding->format != SILT_AVRO);
    if (encoding->format == SILT_ORC) {
        return silt_orc_writer_open(output, encoding, schema, out, err);
    }
    return silt_parquet_writer_open(output, encoding, schema, out, err);
}

void silt_file_writer_free(silt_file_writer *writer) {
    if (writer) writer->destroy(writer);
}

typedef struct {
    silt_input input;
    char bytes[];
} loaded_input;

static silt_status loaded_read(silt_input *input, int64_t offset, void *bytes, size_t size,
                               silt_error *err) {
    if (offset < 0 || offset > input->size || size > (size_t)(input->size - offset)) {
        return silt_fail(err, SILT_ECORRUPT, "%s is cut short", input->location);
    }
    if (size) memcpy(bytes, ((loaded_input *)input)->bytes + offset, size);
    return SILT_OK;
}

static void loaded_destroy(silt_input *input) {
    free(input->location);
    free(input);
}

static silt_status load(silt_input **input, silt_error *err) {
    SILT_AUTO(silt_input) file = *input;
    loaded_input *loaded = silt_realloc(NULL, 1, sizeof *loaded + (size_t)file->size);
    loaded->input =
        (silt_input){loaded_read, loaded_destroy, file->size, silt_strdup(file->location), false};
    *input = &loaded->input;
    return file->read(file, 0, loaded->bytes, (size_t)file->size, err);
}

silt_status silt_file_read(silt_input *input, silt_file_format format,
                           const silt_file_request *request, silt_file_iter **out,
                           silt_error *err) {
    SILT_AUTO(silt_input) owned = input;
    if ((size_t)owned->size <= SMALL_FILE) SILT_TRY(load(&owned, err));
    if (format == SILT_ORC) return silt_orc_read(SILT_TAKE(owned), request, out, err);
    if (format == SILT_AVRO) return silt_avro_rows_read(SILT_TAKE(owned), request, out, err);
    return silt_parquet_read(SILT_TAKE(owned), request, out, err);
}
