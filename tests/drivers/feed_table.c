/* Writes changes of any kind to a table, for tests that SQL's inserts cannot express.
 *
 *   feed_table WAREHOUSE DATABASE TABLE < LINES
 *
 * A line is a row, spelled as by `silt sql --format jsonl`, with its "op"; or one of
 * {"do": "commit"} and {"do": "compact"}, which commits too. */
#include <stdio.h>

#include "base/json.h"
#include "catalog/catalog.h"
#include "column/text.h"
#include "table/writer.h"

static silt_status add_value(silt_column *column, const json_t *json, silt_error *err);

static silt_status add_fields(silt_column *const *columns, const silt_type *row, const json_t *json,
                              silt_error *err) {
    for (size_t i = 0; i < row->field_count; i++) {
        const json_t *value = json_is_array(json) ? json_array_get(json, i)
                                                  : json_object_get(json, row->fields[i].name);
        SILT_TRY(add_value(columns[i], value, err));
    }
    return SILT_OK;
}

static silt_status add_value(silt_column *column, const json_t *json, silt_error *err) {
    const silt_type *type = column->type;
    if (!json || json_is_null(json)) {
        silt_column_add_null(column);
        return SILT_OK;
    }
    if (type->kind == SILT_ROW) {
        SILT_TRY(add_fields(column->children, type, json, err));
    } else if (type->storage == SILT_LIST) {
        for (size_t i = 0; i < json_array_size(json); i++) {
            SILT_TRY(add_value(column->children[0], json_array_get(json, i), err));
        }
    } else if (silt_type_is_binary(type)) {
        for (const char *hex = json_string_value(json); *hex; hex += 2) {
            silt_buf_add_char(&column->bytes, (char)strtol((char[]){hex[0], hex[1], 0}, NULL, 16));
        }
    } else if (json_is_string(json)) {
        silt_slice text = {json_string_value(json), json_string_length(json)};
        return silt_value_parse(column, text, NULL, err);
    } else {
        SILT_AUTO_FREE char *text = json_dumps(json, JSON_ENCODE_ANY);
        return silt_value_parse(column, silt_slice_of(text), NULL, err);
    }
    silt_column_end_value(column);
    return SILT_OK;
}

static silt_status obey(silt_writer *writer, const silt_type *row, const json_t *line,
                        silt_error *err) {
    const char *action = silt_json_text(line, "do");
    if (silt_same_text(action, "compact")) {
        SILT_TRY(silt_writer_request_compaction(writer, NULL, true, err));
    }
    if (action) {
        return silt_writer_commit(writer, (silt_commit_request){.finish_compaction = true}, err);
    }
    silt_change change = SILT_DELETE;
    while (change && !silt_same_text(silt_json_text(line, "op"), silt_change_name(change)))
        change--;
    SILT_AUTO(silt_batch) batch = silt_batch_new(row, 1);
    SILT_TRY(add_fields(batch->columns, row, line, err));
    silt_batch_end_row(batch, change);
    return silt_writer_write(writer, batch, err);
}

static silt_status feed(char **names, silt_error *err) {
    SILT_AUTO(silt_catalog) catalog = NULL;
    SILT_AUTO(silt_table) table = NULL;
    SILT_AUTO(silt_write_group) group = silt_write_group_new(SILT_DEFAULT_WRITE_MEMORY);
    SILT_AUTO(silt_writer) writer = NULL;
    SILT_TRY(silt_catalog_open(names[0], NULL, &catalog, err));
    SILT_TRY(silt_catalog_open_table(catalog, names[1], names[2], NULL, &table, err));
    SILT_TRY(silt_writer_open(table, group, &writer, err));
    SILT_AUTO_FREE char *text = NULL;
    for (size_t size = 0; getline(&text, &size, stdin) > 0;) {
        json_error_t flaw;
        SILT_AUTO(json_t) line = json_loads(text, JSON_ALLOW_NUL, &flaw);
        if (!line) return silt_fail(err, SILT_EINVALID, "%s", flaw.text);
        SILT_TRY(obey(writer, silt_table_schema(table)->row, line, err));
    }
    return SILT_OK;
}

int main(int argc, char **argv) {
    silt_error err = {0};
    if (argc != 4) return 2;
    if (feed(argv + 1, &err) == SILT_OK) return 0;
    fprintf(stderr, "%s\n%s\n", err.message, err.cure);
    return 1;
}
