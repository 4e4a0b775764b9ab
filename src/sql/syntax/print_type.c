/* Flink's spelling of types. It differs from Paimon's in TIMESTAMP_LTZ and in fields' comments. */
#include "sql/syntax/ast.h"

static void print_type(const silt_type *type, silt_buf *out);

static void print_fields(const silt_type *row, silt_buf *out) {
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_field *field = &row->fields[i];
        if (i) silt_buf_add_text(out, ", ");
        silt_sql_print_name(field->name, out);
        silt_buf_add_char(out, ' ');
        print_type(field->type, out);
        if (!field->description) continue;
        silt_buf_add_char(out, ' ');
        silt_sql_print_string(silt_slice_of(field->description), out);
    }
}

static void print_type(const silt_type *type, silt_buf *out) {
    switch (type->kind) {
    case SILT_TIMESTAMP_LTZ: silt_buf_printf(out, "TIMESTAMP_LTZ(%d)", type->precision); break;
    case SILT_ARRAY:
        silt_buf_add_text(out, "ARRAY<");
        print_type(type->element, out);
        break;
    case SILT_MULTISET:
        silt_buf_add_text(out, "MULTISET<");
        print_type(type->element->fields[0].type, out);
        break;
    case SILT_MAP:
        silt_buf_add_text(out, "MAP<");
        print_type(type->element->fields[0].type, out);
        silt_buf_add_text(out, ", ");
        print_type(type->element->fields[1].type, out);
        break;
    case SILT_ROW:
        silt_buf_add_text(out, "ROW<");
        print_fields(type, out);
        break;
    default: silt_buf_add_text(out, silt_type_name(silt_type_with_nullable(type, true)));
    }
    if (silt_type_is_nested(type)) silt_buf_add_char(out, '>');
    if (!type->nullable) silt_buf_add_text(out, " NOT NULL");
}

const char *silt_sql_type_name(silt_arena *arena, const silt_type *type) {
    SILT_LOCAL(silt_buf) text = {0};
    print_type(type, &text);
    return silt_arena_copy(arena, text.data, text.size);
}
