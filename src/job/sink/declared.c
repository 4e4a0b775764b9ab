/* A table that starts with declared columns. They keep their declared types until the source widens
 * them; columns that it adds later have its own. */
#include "job/sink/internal.h"
#include "table/layout.h"

void silt_declared_stream_clear(silt_declared_stream *stream) {
    silt_strings_clear(&stream->key);
    silt_batch_free(stream->fills);
}

static const silt_type *type_in(const silt_type *row, const char *name) {
    ssize_t at = row ? silt_row_find(row, name) : -1;
    return at < 0 ? NULL : silt_type_with_nullable(row->fields[at].type, true);
}

static const silt_type *wider(const silt_type *type, const silt_type *other) {
    return other && silt_stream_type_grows_to(type, other) ? other : type;
}

static const silt_type *choose_type(const silt_inlet *inlet, const silt_field *declared,
                                    const silt_stream *stream) {
    const silt_schema *schema = inlet->sink->table ? silt_table_schema(inlet->sink->table) : NULL;
    const char *name = declared->name;
    const silt_type *type = silt_type_with_nullable(declared->type, true);
    const silt_type *now = type_in(stream->row, name), *before = type_in(inlet->source_row, name);
    if (schema) type = wider(type, type_in(schema->row, name));
    bool is_fixed = schema && (silt_strings_find(&schema->primary_keys, name) >= 0 ||
                               silt_strings_find(&schema->partition_keys, name) >= 0);
    if (before && before != now && !is_fixed && silt_stream_type_grows_to(before, now))
        type = wider(type, now);
    return silt_type_with_nullable(type, declared->type->nullable);
}

static silt_status convert(const silt_inlet *inlet, const silt_batch *rows, bool are_fills,
                           silt_batch **out, silt_error *err) {
    const silt_target *target = inlet->sink->target;
    SILT_AUTO(silt_batch) batch = silt_batch_shell(inlet->declared_row, rows->rows);
    batch->changes = silt_column_ref(rows->changes);
    for (size_t i = 0; i < batch->schema->field_count; i++) {
        silt_field field = batch->schema->fields[i];
        if (are_fills) field.type = silt_type_with_nullable(field.type, true);
        if (silt_target_find_declared(target, field.name)) {
            SILT_TRY(silt_declared_fit(rows->columns[i], &field, inlet->state->name, target->zone,
                                       &batch->columns[i], err));
        } else {
            batch->columns[i] = silt_column_ref(rows->columns[i]);
        }
    }
    *out = SILT_TAKE(batch);
    return SILT_OK;
}

silt_status silt_inlet_convert(const silt_inlet *inlet, const silt_batch *rows, silt_batch **out,
                               silt_error *err) {
    return convert(inlet, rows, false, out, err);
}

silt_status silt_inlet_declare(silt_inlet *inlet, const silt_stream *stream,
                               silt_declared_stream *out, silt_error *err) {
    const silt_target *target = inlet->sink->target;
    SILT_TRY(silt_declaration_check_types(&target->declared, stream, err));
    SILT_AUTO_VEC silt_fields fields = {0};
    for (size_t i = 0; i < stream->row->field_count; i++) {
        silt_field field = stream->row->fields[i];
        const silt_field *declared = silt_target_find_declared(target, field.name);
        if (declared)
            field = (silt_field){declared->name, .type = choose_type(inlet, declared, stream)};
        SILT_PUSH(&fields, field);
    }
    inlet->source_row = stream->row;
    inlet->declared_row = silt_type_row(fields.items, fields.count);
    *out = *stream;
    out->row = inlet->declared_row;
    out->key = (silt_strings){0};
    out->fills = NULL;
    SILT_EACH(name, &stream->key)
        silt_strings_add(&out->key, out->row->fields[silt_row_find(stream->row, *name)].name);
    return stream->fills ? convert(inlet, stream->fills, true, &out->fills, err) : SILT_OK;
}

/* The rows of a shard that is gone stay, and could not be told from those that are to go. */
bool silt_inlet_rereads_jointly(const silt_inlet *inlet) {
    const silt_sink *sink = inlet->sink;
    if (!sink->target->declared.row || sink->inlets.count < 2 ||
        sink->inlets.count != sink->state.streams.count)
        return false;
    if (sink->table &&
        (!sink->state.owns_rows || !silt_layout_can_mirror(silt_table_layout(sink->table))))
        return false;
    SILT_EACH(other, &sink->inlets) {
        if ((*other)->phase == SILT_STREAM_GONE ||
            silt_inlet_shard_scope(*other).kind != SILT_NO_ROWS)
            return false;
    }
    return true;
}
