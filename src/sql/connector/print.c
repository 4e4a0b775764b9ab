/* The connector `print`: a line for each change, with values as Java's toString spells the objects
 * that Flink would hand to a program. */
#include "format/spelling.h"
#include "sql/connector/builtin.h"
#include "sql/connector/settings.h"

typedef struct {
    silt_outlet outlet;
    silt_printer printer;
    bool is_error_stream;
    silt_buf line; /* starts with the prefix */
    size_t prefix_size;
} printing;

static void print_value(const silt_column *column, size_t row, silt_buf *out);

static void print_fields(silt_column *const *fields, size_t count, size_t row, silt_change change,
                         silt_buf *out) {
    silt_buf_add_text(out, silt_change_name(change));
    silt_buf_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        if (i) silt_buf_add_text(out, ", ");
        print_value(fields[i], row, out);
    }
    silt_buf_add_char(out, ']');
}

static void print_list(const silt_column *column, size_t row, silt_buf *out) {
    bool is_array = column->type->kind == SILT_ARRAY;
    const silt_column *items = column->children[0];
    silt_buf_add_char(out, is_array ? '[' : '{');
    for (int64_t i = column->offsets[row]; i < column->offsets[row + 1]; i++) {
        if (i > column->offsets[row]) silt_buf_add_text(out, ", ");
        print_value(is_array ? items : items->children[0], (size_t)i, out);
        if (is_array) continue;
        silt_buf_add_char(out, '=');
        print_value(items->children[1], (size_t)i, out);
    }
    silt_buf_add_char(out, is_array ? ']' : '}');
}

static void print_bytes(silt_slice bytes, silt_buf *out) {
    silt_buf_add_char(out, '[');
    for (size_t i = 0; i < bytes.size; i++) {
        if (i) silt_buf_add_text(out, ", ");
        silt_print_decimal((int8_t)bytes.data[i], 0, out);
    }
    silt_buf_add_char(out, ']');
}

static void print_value(const silt_column *column, size_t row, silt_buf *out) {
    const silt_type *type = column->type;
    if (silt_column_is_null(column, row)) {
        silt_buf_add_text(out, "null");
    } else if (type->kind == SILT_ROW) {
        print_fields(column->children, type->field_count, row, SILT_INSERT, out);
    } else if (type->storage == SILT_LIST) {
        print_list(column, row, out);
    } else if (silt_type_is_binary(type)) {
        print_bytes(silt_column_bytes(column, row), out);
    } else {
        silt_spell_as_java_object(column, row, out);
    }
}

static silt_status write_rows(silt_outlet *self, const silt_batch *rows, silt_error *err) {
    (void)err;
    printing *p = (printing *)self;
    for (size_t row = 0; row < rows->rows; row++) {
        p->line.size = p->prefix_size;
        print_fields(rows->columns, rows->schema->field_count, row, silt_batch_change(rows, row),
                     &p->line);
        p->printer.print(p->printer.context, silt_buf_slice(&p->line), p->is_error_stream);
    }
    return SILT_OK;
}

static silt_status commit(silt_outlet *self, const char *state, silt_sequel sequel,
                          silt_error *err) {
    (void)self, (void)state, (void)sequel, (void)err;
    return SILT_OK;
}

static void destroy(silt_outlet *self) {
    silt_buf_clear(&((printing *)self)->line);
    free(self);
}

/* IDENTIFIER:KEY=VALUE> , with the keys of a PARTITION clause. */
static void print_prefix(const char *identifier, const silt_endpoint *endpoint,
                         const silt_batch *partition, silt_buf *out) {
    if (identifier) silt_buf_add_text(out, identifier);
    SILT_EACH(key, &endpoint->partition_keys) {
        ssize_t at = partition ? silt_type_find_field(partition->schema, *key) : -1;
        if (at < 0) continue;
        silt_buf_printf(out, "%s%s=", out->size ? ":" : "", *key);
        print_value(partition->columns[at], 0, out);
    }
    if (out->size) silt_buf_add_text(out, "> ");
}

static silt_status open_outlet(const silt_endpoint *endpoint, silt_insertion insertion,
                               silt_outlet **out, silt_error *err) {
    SILT_LOCAL(silt_settings) settings = {.endpoint = endpoint};
    bool is_error_stream = false;
    const char *identifier = silt_setting(&settings, "print-identifier");
    if (identifier && endpoint->written.count) {
        identifier = silt_options_get(&endpoint->written, "print-identifier");
    }
    SILT_TRY(silt_setting_bool(&settings, "standard-error", &is_error_stream, err));
    silt_settings_pass_over(&settings, (const char *[]){"sink.parallelism", NULL});
    SILT_TRY(silt_settings_finish(&settings, err));
    SILT_TRY(silt_refuse_metadata(endpoint, err));
    SILT_TRY(silt_refuse_overwrite(endpoint, insertion, err));
    if (!endpoint->printer.print) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "give the session a printer, or read the rows with SELECT",
                              "the connector 'print' has nowhere to print in this program");
    }
    printing *p = SILT_NEW(printing);
    p->outlet = (silt_outlet){.write = write_rows,
                              .commit = commit,
                              .destroy = destroy,
                              .takes_retractions = true,
                              .shows_every_change = true};
    p->printer = endpoint->printer;
    p->is_error_stream = is_error_stream;
    print_prefix(identifier, endpoint, insertion.partition, &p->line);
    p->prefix_size = p->line.size;
    *out = &p->outlet;
    return SILT_OK;
}

const silt_connector silt_print_connector = {.name = "print", .open_outlet = open_outlet};
