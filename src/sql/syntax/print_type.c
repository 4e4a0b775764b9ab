/* Flink's spelling of types. It differs from Paimon's in TIMESTAMP_LTZ and in fields' comments. */
#include "sql/syntax/ast.h"

static void print_type(const silt_type *type, bool is_stored, silt_buf *out);

static void print_fields(const silt_type *row, bool is_stored, silt_buf *out) {
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_field *field = &row->fields[i];
        if (i) silt_buf_add_text(out, ", ");
        silt_sql_print_name(field->name, out);
        silt_buf_add_char(out, ' ');
        print_type(field->type, is_stored, out);
        if (!field->description) continue;
        silt_buf_add_char(out, ' ');
        silt_sql_print_string(silt_slice_of(field->description), out);
    }
}

static void print_type(const silt_type *type, bool is_stored, silt_buf *out) {
    switch (type->kind) {
    case SILT_TIMESTAMP_LTZ:
        silt_buf_printf(out, is_stored ? "TIMESTAMP(%d) WITH LOCAL TIME ZONE" : "TIMESTAMP_LTZ(%d)",
                        type->precision);
        break;
    case SILT_ARRAY:
        silt_buf_add_text(out, "ARRAY<");
        print_type(type->element, is_stored, out);
        break;
    case SILT_MULTISET:
        silt_buf_add_text(out, "MULTISET<");
        print_type(type->element->fields[0].type, is_stored, out);
        break;
    case SILT_MAP:
        silt_buf_add_text(out, "MAP<");
        print_type(type->element->fields[0].type, is_stored, out);
        silt_buf_add_text(out, ", ");
        print_type(type->element->fields[1].type, is_stored, out);
        break;
    case SILT_ROW:
        silt_buf_add_text(out, "ROW<");
        print_fields(type, is_stored, out);
        break;
    default:
        if (is_stored && (type->kind == SILT_VARCHAR || type->kind == SILT_VARBINARY)) {
            silt_buf_printf(out, "%s(%d)", type->kind == SILT_VARCHAR ? "VARCHAR" : "VARBINARY",
                            type->precision);
        } else {
            silt_buf_add_text(out, silt_type_name(silt_type_with_nullable(type, true)));
        }
    }
    if (silt_type_is_nested(type)) silt_buf_add_char(out, '>');
    if (!type->nullable) silt_buf_add_text(out, " NOT NULL");
}

static const char *spell(silt_arena *arena, const silt_type *type, bool is_stored) {
    SILT_LOCAL(silt_buf) text = {0};
    print_type(type, is_stored, &text);
    return silt_arena_copy(arena, text.data, text.size);
}

const char *silt_sql_type_name(silt_arena *arena, const silt_type *type) {
    return spell(arena, type, false);
}

const char *silt_sql_stored_type_name(silt_arena *arena, const silt_type *type) {
    return spell(arena, type, true);
}
