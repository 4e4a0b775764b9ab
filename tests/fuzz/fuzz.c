#include "fuzz.h"

#include <stdio.h>

#include "base/log.h"
#include "column/text.h"
#include "sql/syntax/ast.h"

const fuzz_target fuzz_targets[] = {
    {"binlog", fuzz_binlog},
    {"binary_json", fuzz_binary_json},
    {"mysql_ddl", fuzz_mysql_ddl},
    {"flink_sql", fuzz_flink_sql},
    {"avro", fuzz_avro},
    {"binary_row", fuzz_binary_row},
    {"deletion_vectors", fuzz_deletion_vectors},
    {"job_state", fuzz_job_state},
    {"parquet_pages", fuzz_parquet_pages},
    {"text_rows", fuzz_text_rows},
    {"table_json", fuzz_table_json},
    {"patterns", fuzz_patterns},
    {"gateway", fuzz_gateway},
    {0},
};

silt_error err;
static SILT_VEC(char *) parts;

const fuzz_target *fuzz_find_target(const char *name) {
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        if (strcmp(target->name, name) == 0) return target;
    }
    return NULL;
}

static void show_fatal(void *context, silt_log_level level, const char *message) {
    (void)context;
    if (level == SILT_LOG_FATAL) fprintf(stderr, "%s\n", message);
}

void fuzz_run(const fuzz_target *target, silt_slice input) {
    silt_log_set_sink(show_fatal, NULL);
    target->run(input);
    SILT_EACH(part, &parts) free(*part);
    SILT_VEC_CLEAR(&parts);
}

uint8_t fuzz_byte(silt_slice *input) {
    if (!input->size) return 0;
    input->size--;
    return (uint8_t)*input->data++;
}

static silt_slice take_part(silt_slice *input, size_t zeros) {
    const char *end = memmem(input->data, input->size, FUZZ_SEPARATOR, strlen(FUZZ_SEPARATOR));
    size_t size = end ? (size_t)(end - input->data) : input->size;
    char *copy = memcpy(silt_alloc(size + zeros, 1), input->data, size);
    SILT_PUSH(&parts, copy);
    size_t used = end ? size + strlen(FUZZ_SEPARATOR) : size;
    *input = (silt_slice){input->data + used, input->size - used};
    return (silt_slice){copy, size};
}

silt_slice fuzz_part(silt_slice *input) {
    return take_part(input, 0);
}

const char *fuzz_text(silt_slice *input) {
    return take_part(input, 1).data;
}

const silt_type *fuzz_row_type(silt_slice *input) {
    SILT_AUTO_FREE char *sql = silt_sprintf("CREATE TABLE t (%s)", fuzz_text(input));
    SILT_LOCAL(silt_arena) arena = {0};
    silt_statement *statement = NULL;
    if (!accepted(silt_sql_parse(&(silt_script){silt_slice_of(sql), 0}, &arena, &statement, &err)))
        return NULL;
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_EACH(column, &statement->columns) {
        SILT_EACH(field, &fields) {
            if (strcmp(field->name, column->name.text) == 0) return NULL;
        }
        if (!column->type) return NULL;
        SILT_PUSH(&fields, (silt_field){.name = column->name.text, .type = column->type});
    }
    return fields.count ? silt_type_row(fields.items, fields.count) : NULL;
}

bool accepted(silt_status status) {
    SILT_ASSERT(status == SILT_OK || err.message[0]);
    err.message[0] = '\0';
    return status == SILT_OK;
}

void must(silt_status status, const char *file, int line) {
    if (status == SILT_OK) return;
    fprintf(stderr, "%s:%d: %s\n", file, line, err.message);
    abort();
}

void must_equal(silt_slice a, silt_slice b, const char *file, int line) {
    if (silt_slice_equal(a, b)) return;
    fprintf(stderr, "%s:%d: these differ:\n%.*s\n%.*s\n", file, line, SILT_SLICE_ARGS(a),
            SILT_SLICE_ARGS(b));
    abort();
}

static void check_structure(const silt_column *column, size_t length) {
    silt_storage storage = column->type->storage;
    bool has_offsets = storage == SILT_BYTES || storage == SILT_LIST;
    SILT_ASSERT(column->length == length);
    size_t nulls = 0;
    for (size_t row = 0; row < length; row++) {
        if (has_offsets) SILT_ASSERT(column->offsets[row] <= column->offsets[row + 1]);
        if (!silt_column_is_null(column, row)) continue;
        nulls++;
        if (has_offsets) SILT_ASSERT(column->offsets[row] == column->offsets[row + 1]);
        if (storage <= SILT_I128) SILT_ASSERT(silt_column_int(column, row) == 0);
    }
    SILT_ASSERT(column->null_count == nulls);
    size_t inner = has_offsets && length ? (size_t)column->offsets[length] : length;
    if (storage == SILT_BYTES) SILT_ASSERT(column->bytes.size == inner);
    for (size_t i = 0; i < silt_column_child_count(column); i++)
        check_structure(column->children[i], inner);
}

static void print_column(const silt_column *column, size_t length, silt_buf *out) {
    check_structure(column, length);
    for (size_t row = 0; row < length; row++) {
        silt_value_print_json(column, row, NULL, out);
        silt_buf_add_char(out, '\n');
    }
}

void check_column(const silt_column *column, size_t length) {
    SILT_LOCAL(silt_buf) text = {0};
    print_column(column, length, &text);
}

void print_batch(const silt_batch *batch, silt_buf *out) {
    for (size_t i = 0; i < batch->schema->field_count; i++)
        print_column(batch->columns[i], batch->rows, out);
    if (batch->changes) check_structure(batch->changes, batch->rows);
}

void check_batch(const silt_batch *batch) {
    SILT_LOCAL(silt_buf) text = {0};
    print_batch(batch, &text);
}
