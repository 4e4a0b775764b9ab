/* Columns and rows as a gateway sends them. */
#include "api/render/render.h"
#include "api/wire/wire.h"
#include "format/text/cell.h"

static void print_type(const silt_type *type, silt_buf *out);

static bool is_pairs(const silt_type *type) {
    return (type->kind == SILT_MAP || type->kind == SILT_MULTISET) &&
           !silt_type_is_text(type->element->fields[0].type);
}

static void print_member(const char *key, const silt_type *type, silt_buf *out) {
    silt_buf_printf(out, ",\"%s\":", key);
    print_type(type, out);
}

static void print_fields(const silt_type *row, const char *type_key, silt_buf *out) {
    silt_buf_add_char(out, '[');
    for (size_t i = 0; i < row->field_count; i++) {
        silt_buf_printf(out, "%s{\"name\":", i ? "," : "");
        silt_print_json_string(silt_slice_of(row->fields[i].name), out);
        print_member(type_key, row->fields[i].type, out);
        silt_buf_add_char(out, '}');
    }
    silt_buf_add_char(out, ']');
}

static void print_type(const silt_type *type, silt_buf *out) {
    silt_buf_printf(out, "{\"type\":\"%s\",\"nullable\":%s", silt_wire_kind_names[type->kind],
                    type->nullable ? "true" : "false");
    if (type->storage == SILT_BYTES) {
        silt_buf_printf(out, ",\"length\":%d", type->precision);
    } else if (type->kind == SILT_DECIMAL) {
        silt_buf_printf(out, ",\"precision\":%d,\"scale\":%d", type->precision, type->scale);
    } else if (type->kind == SILT_TIME || silt_type_is_timestamp(type)) {
        silt_buf_printf(out, ",\"precision\":%d", type->precision);
    } else if (type->kind == SILT_ARRAY) {
        print_member("elementType", type->element, out);
    } else if (type->kind == SILT_MULTISET) {
        print_member("elementType", type->element->fields[0].type, out);
    } else if (type->kind == SILT_MAP) {
        print_member("keyType", type->element->fields[0].type, out);
        print_member("valueType", type->element->fields[1].type, out);
    } else if (type->kind == SILT_ROW) {
        silt_buf_add_text(out, ",\"fields\":");
        print_fields(type, "fieldType", out);
    }
    if (is_pairs(type)) silt_buf_add_text(out, ",\"asPairs\":true");
    silt_buf_add_char(out, '}');
}

static void print_plain(const silt_column *column, size_t row, const silt_zone *zone,
                        silt_buf *out) {
    const silt_type *type = column->type;
    if (silt_column_is_null(column, row)) {
        silt_buf_add_text(out, "NULL");
    } else if (type->kind == SILT_ROW) {
        silt_buf_add_char(out, '(');
        for (size_t i = 0; i < type->field_count; i++) {
            if (i) silt_buf_add_text(out, ", ");
            print_plain(column->children[i], row, zone, out);
        }
        silt_buf_add_char(out, ')');
    } else if (type->storage == SILT_LIST) {
        const silt_column *items = column->children[0];
        bool is_array = type->kind == SILT_ARRAY;
        silt_buf_add_char(out, is_array ? '[' : '{');
        for (int64_t i = column->offsets[row]; i < column->offsets[row + 1]; i++) {
            if (i > column->offsets[row]) silt_buf_add_text(out, ", ");
            print_plain(is_array ? items : items->children[0], (size_t)i, zone, out);
            if (is_array) continue;
            silt_buf_add_char(out, '=');
            print_plain(items->children[1], (size_t)i, zone, out);
        }
        silt_buf_add_char(out, is_array ? ']' : '}');
    } else {
        silt_render_value(column, row, zone, out);
    }
}

static void print_json_scalar(const silt_column *column, size_t row, const silt_zone *zone,
                              silt_buf *out) {
    const silt_type *type = column->type;
    if (type->kind == SILT_DECIMAL) {
        silt_value_print(column, row, zone, out);
    } else if (silt_type_is_binary(type)) {
        silt_buf_add_char(out, '"');
        silt_cell_print(column, row, (silt_cell_style){0}, out);
        silt_buf_add_char(out, '"');
    } else if (silt_type_is_timestamp(type)) {
        size_t start = out->size;
        silt_buf_add_char(out, '"');
        silt_value_print(column, row, zone, out);
        while (out->data[start] != ' ') start++;
        out->data[start] = 'T';
        silt_buf_add_text(out, type->kind == SILT_TIMESTAMP_LTZ ? "Z\"" : "\"");
    } else {
        silt_value_print_json(column, row, zone, out);
    }
}

static void print_json(const silt_column *column, size_t row, const silt_zone *zone, silt_buf *out);

static void print_pairs(const silt_column *map, size_t row, const silt_zone *zone, silt_buf *out) {
    silt_buf_add_char(out, '[');
    for (size_t i = (size_t)map->offsets[row]; i < (size_t)map->offsets[row + 1]; i++) {
        silt_buf_add_text(out, i > (size_t)map->offsets[row] ? ",[" : "[");
        print_json(map->children[0]->children[0], i, zone, out);
        silt_buf_add_char(out, ',');
        print_json(map->children[0]->children[1], i, zone, out);
        silt_buf_add_char(out, ']');
    }
    silt_buf_add_char(out, ']');
}

static void print_json(const silt_column *column, size_t row, const silt_zone *zone,
                       silt_buf *out) {
    const silt_type *type = column->type;
    if (silt_column_is_null(column, row)) {
        silt_buf_add_text(out, "null");
    } else if (is_pairs(type)) {
        print_pairs(column, row, zone, out);
    } else if (type->kind == SILT_ROW) {
        silt_buf_add_char(out, '{');
        for (size_t i = 0; i < type->field_count; i++) {
            if (i) silt_buf_add_char(out, ',');
            silt_print_json_string(silt_slice_of(type->fields[i].name), out);
            silt_buf_add_char(out, ':');
            print_json(column->children[i], row, zone, out);
        }
        silt_buf_add_char(out, '}');
    } else if (type->storage == SILT_LIST) {
        const silt_column *items = column->children[0];
        bool is_array = type->kind == SILT_ARRAY;
        silt_buf_add_char(out, is_array ? '[' : '{');
        for (size_t i = (size_t)column->offsets[row]; i < (size_t)column->offsets[row + 1]; i++) {
            if (i > (size_t)column->offsets[row]) silt_buf_add_char(out, ',');
            if (!is_array) {
                const silt_column *keys = items->children[0];
                bool is_null = silt_column_is_null(keys, i);
                silt_print_json_string(is_null ? silt_slice_of("null") : silt_column_bytes(keys, i),
                                       out);
                silt_buf_add_char(out, ':');
            }
            print_json(is_array ? items : items->children[1], i, zone, out);
        }
        silt_buf_add_char(out, is_array ? ']' : '}');
    } else {
        print_json_scalar(column, row, zone, out);
    }
}

void silt_wire_print_results(const silt_batch *rows, silt_wire_format format, const silt_zone *zone,
                             silt_buf *out) {
    silt_buf_add_text(out, "{\"columns\":");
    print_fields(rows->schema, "logicalType", out);
    silt_buf_printf(out, ",\"rowFormat\":\"%s\",\"data\":[", silt_wire_format_names[format]);
    SILT_LOCAL(silt_buf) text = {0};
    for (size_t row = 0; row < rows->rows; row++) {
        silt_buf_printf(out, "%s{\"kind\":\"%s\",\"fields\":[", row ? "," : "",
                        silt_wire_change_names[silt_batch_change(rows, row)]);
        for (size_t i = 0; i < rows->schema->field_count; i++) {
            if (i) silt_buf_add_char(out, ',');
            if (format == SILT_WIRE_JSON || silt_column_is_null(rows->columns[i], row)) {
                print_json(rows->columns[i], row, zone, out);
                continue;
            }
            text.size = 0;
            print_plain(rows->columns[i], row, zone, &text);
            silt_print_json_string(silt_buf_slice(&text), out);
        }
        silt_buf_add_text(out, "]}");
    }
    silt_buf_add_text(out, "]}");
}
