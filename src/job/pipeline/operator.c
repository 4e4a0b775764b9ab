#include "job/pipeline/operator.h"

#include "job/keyed/row.h"

void silt_operator_free(silt_operator *op) {
    if (!op) return;
    if (op->clear) op->clear(op);
    SILT_VEC_CLEAR(&op->inputs);
    free(op->description);
    free(op);
}

void silt_operator_connect(silt_operator *input, silt_operator *op) {
    input->next = op;
    input->next_side = op->inputs.count;
    SILT_PUSH(&op->inputs, input);
}

silt_status silt_operator_settle(silt_operator *op, bool flushes, silt_error *err) {
    if (op->inputs.count) {
        int64_t least = SILT_END_OF_TIME, greatest = SILT_NO_WATERMARK;
        op->is_steady = op->is_idle = op->is_done = true;
        SILT_EACH(each, &op->inputs) {
            const silt_operator *input = *each;
            if (input->is_background) continue;
            op->is_steady &= input->is_steady;
            op->is_done &= input->is_done;
            if (input->is_done) continue;
            op->is_idle &= input->is_idle;
            greatest = SILT_MAX(greatest, input->watermark);
            if (!input->is_idle) least = SILT_MIN(least, input->watermark);
        }
        op->watermark = op->is_idle && !op->is_done ? greatest : least;
    }
    return op->settle ? op->settle(op, flushes, err) : SILT_OK;
}

void silt_operator_describe(const silt_operator *op, int depth, silt_buf *out) {
    silt_buf_printf(out, "%*s%s%s\n", depth ? 3 * (depth - 1) : 0, "", depth ? "+- " : "",
                    op->description);
    SILT_EACH(input, &op->inputs) silt_operator_describe(*input, depth + 1, out);
}

silt_status silt_operator_give(silt_operator *op, const silt_batch *rows, silt_error *err) {
    return rows->rows ? op->next->push(op->next, op->next_side, rows, err) : SILT_OK;
}

void silt_emitter_clear(silt_emitter *emitter) {
    silt_batch_free(SILT_TAKE(emitter->made));
    SILT_VEC_CLEAR(&emitter->rows);
    SILT_VEC_CLEAR(&emitter->changes);
}

silt_column **silt_emitter_columns(silt_emitter *emitter) {
    if (!emitter->made) emitter->made = silt_batch_new(emitter->schema, 0);
    return emitter->made->columns;
}

silt_row_ref silt_emitter_end_row(silt_emitter *emitter) {
    silt_emitter_columns(emitter);
    return (silt_row_ref){0, (uint32_t)emitter->made->rows++};
}

silt_row_ref silt_emitter_decode(silt_emitter *emitter, const char *encoded) {
    silt_decode_values(encoded, silt_emitter_columns(emitter), emitter->schema->field_count);
    return silt_emitter_end_row(emitter);
}

silt_status silt_emitter_flush(silt_emitter *emitter, silt_operator *op, const silt_batch *other,
                               silt_error *err) {
    size_t total = emitter->rows.count;
    if (total) silt_emitter_columns(emitter);
    SILT_AUTO(silt_batch) made = SILT_TAKE(emitter->made);
    emitter->rows.count = emitter->changes.count = 0;
    const silt_batch *sources[] = {made, other};
    for (size_t start = 0, count = 0; start < total; start += count) {
        count = SILT_MIN(total - start, SILT_BATCH_ROWS);
        const int8_t *changes = emitter->changes.items + start;
        /* A pair stays together, so that a table can do without its first half. */
        if (start + count < total && changes[count - 1] == SILT_UPDATE_BEFORE) count++;
        SILT_AUTO(silt_batch) batch =
            silt_batch_gather(sources, other ? 2 : 1, emitter->rows.items + start, count);
        bool only_inserts = true;
        for (size_t i = 0; i < count; i++) only_inserts &= changes[i] == SILT_INSERT;
        silt_column_free(SILT_TAKE(batch->changes));
        if (!only_inserts) {
            silt_batch_track_changes(batch);
            memcpy(batch->changes->values, changes, count);
        }
        SILT_TRY(silt_operator_give(op, batch, err));
    }
    return SILT_OK;
}
