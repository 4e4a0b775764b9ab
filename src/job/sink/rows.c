#include "column/cast.h"
#include "job/sink/internal.h"
#include "source/occurrences.h"

static const silt_schema *schema_of(const silt_inlet *inlet) {
    return inlet->draft ? silt_draft_schema(inlet->draft) : silt_table_schema(inlet->sink->table);
}

void silt_inlet_match_columns(silt_inlet *inlet) {
    const silt_type *row = schema_of(inlet)->row;
    inlet->sources.count = 0;
    for (size_t i = 0; i < row->field_count; i++) {
        SILT_PUSH(&inlet->sources, silt_row_find(inlet->projection.shape.row, row->fields[i].name));
    }
}

/* A source can have values that only NULL stands for, such as MySQL's zero dates. */
static silt_status admit_nulls(silt_inlet *inlet, const silt_batch *rows, silt_error *err) {
    const silt_schema *schema = schema_of(inlet);
    SILT_LOCAL(silt_evolution) plan = {0};
    for (size_t i = 0; i < inlet->sources.count; i++) {
        const silt_field *field = &schema->row->fields[i];
        ssize_t source = inlet->sources.items[i];
        if (field->type->nullable || (source >= 0 && !rows->columns[source]->null_count)) continue;
        if (inlet->projection.is_keyless && strcmp(field->name, SILT_ROW_COLUMN) == 0) continue;
        if (silt_strings_find(&schema->partition_keys, field->name) >= 0 &&
            silt_strings_find(&schema->primary_keys, field->name) >= 0) {
            return silt_fail_cure(
                err, SILT_EINVALID,
                "remove the table from the warehouse, and partition it by a column that always has "
                "a value",
                "a row has no value in the partition column '%s', which is part of the key",
                field->name);
        }
        if (silt_strings_find(&schema->primary_keys, field->name) >= 0) {
            return silt_fail_cure(
                err, SILT_EINVALID,
                "correct that row in the source, have the table read again with 'silt reread', and "
                "run the command again",
                "a row has NULL, or a date that is not on the calendar, in the key column '%s'",
                field->name);
        }
        SILT_PUSH(&plan.steps,
                  (silt_alteration){SILT_RETYPE_COLUMN, field->name,
                                    .type = silt_type_with_nullable(field->type, true)});
    }
    return silt_sink_alter(inlet->sink, &plan, err);
}

silt_status silt_sink_fit(const silt_column *column, const silt_type *type, silt_column **out,
                          silt_error *err) {
    if (column->type->storage != SILT_BYTES || type->storage != SILT_BYTES) {
        const silt_type *to = silt_type_is_binary(type) ? silt_type_of(SILT_VARCHAR) : type;
        return silt_column_evolve(column, column->type, to, NULL, out, err);
    }
    /* Such values fit, and a cast to a longer CHAR or BINARY would pad them. */
    *out = silt_column_ref(column);
    return SILT_OK;
}

static silt_status count_occurrences(void *tally, const silt_batch *keys, silt_error *err) {
    return silt_occurrences_count(tally, keys->columns[0], err);
}

static silt_status number_rows(silt_inlet *inlet, silt_batch *batch, silt_error *err) {
    if (!inlet->has_occurrences) {
        SILT_TRY(silt_sink_read(inlet->sink, silt_inlet_scope(inlet), SILT_ROW_COLUMN,
                                count_occurrences, &inlet->occurrences, err));
        inlet->has_occurrences = true;
    }
    silt_status status = silt_occurrences_number(&inlet->occurrences, batch, err);
    if (status != SILT_ENOTFOUND) return status;
    silt_inlet_give_up(inlet, "the source has deleted a row that the lake does not have",
                       inlet->draft != NULL);
    return SILT_OK;
}

/* A draft that only adds and updates would leave the stored rows that are deleted meanwhile, so the
 * table takes those changes itself too. */
static bool misses_deletes(const silt_inlet *inlet) {
    return (inlet->state->has_rows || !inlet->sink->state.owns_rows) &&
           silt_inlet_keeps_rows(inlet) && !silt_inlet_appends(inlet);
}

silt_status silt_inlet_write(silt_inlet *inlet, const silt_event *event, silt_error *err) {
    SILT_AUTO(silt_batch) projected = NULL;
    SILT_AUTO(silt_batch) converted = NULL;
    if (inlet->declared_row) SILT_TRY(silt_inlet_convert(inlet, event->rows, &converted, err));
    SILT_TRY(silt_projection_apply(&inlet->projection, converted ? converted : event->rows,
                                   event->times, &projected, err));
    if (projected->changes && silt_inlet_appends(inlet)) {
        SILT_AUTO(silt_batch) changes = projected;
        projected = silt_sink_appended_rows(changes);
        if (!projected->rows) return SILT_OK;
    }
    SILT_TRY(admit_nulls(inlet, projected, err));
    const silt_type *row = schema_of(inlet)->row;
    SILT_AUTO(silt_batch) batch = silt_batch_shell(row, projected->rows);
    batch->changes = silt_column_ref(projected->changes);
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_type *type = row->fields[i].type;
        ssize_t source = inlet->sources.items[i];
        if (source < 0) batch->columns[i] = silt_column_nulls(type, batch->rows);
        if (source >= 0)
            SILT_TRY(silt_sink_fit(projected->columns[source], type, &batch->columns[i], err));
    }
    if (inlet->projection.is_keyless) SILT_TRY(number_rows(inlet, batch, err));
    if (inlet->is_void) return SILT_OK;
    if (inlet->draft) SILT_TRY(silt_draft_write(inlet->draft, batch, err));
    if (inlet->draft && (event->is_copied || !misses_deletes(inlet))) return SILT_OK;
    inlet->is_pending = inlet->has_loose_rows = inlet->sink->has_rows = true;
    return silt_writer_write(inlet->sink->writer, batch, err);
}
