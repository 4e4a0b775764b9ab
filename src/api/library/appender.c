#include "api/library/appender.h"

#include "api/library/arrow_import.h"
#include "api/library/reply.h"
#include "sql/statement/statement.h"

static silt_status open_appender(silt_env *env, const char *name, const silt_view_options *options,
                                 bool is_view, silt_appender **out, silt_error *err) {
    SILT_API_NEEDS(out);
    *out = NULL;
    SILT_API_NEEDS(env);
    SILT_API_NEEDS(name);
    SILT_LOCK(&env->turn);
    silt_destination *destination = NULL;
    SILT_TRY(is_view ? silt_destination_open_view(env->session, name, options, &destination, err)
                     : silt_destination_open_table(env->session, name, &destination, err));
    silt_appender *appender = SILT_NEW(silt_appender);
    appender->env = silt_env_ref(env);
    appender->destination = destination;
    appender->zone = env->session->settings.zone;
    appender->held = silt_batch_new(destination->row, 1);
    *out = appender;
    return SILT_OK;
}

silt_code silt_appender_open_view(silt_env *env, const char *name, const silt_view_options *options,
                                  silt_appender **out, silt_failure *failure) {
    SILT_API_RETURN(open_appender(env, name, options, true, out, err));
}

silt_code silt_appender_open_table(silt_env *env, const char *name, silt_appender **out,
                                   silt_failure *failure) {
    SILT_API_RETURN(open_appender(env, name, NULL, false, out, err));
}

void silt_appender_close(silt_appender *appender) {
    if (!appender) return;
    appender->destination->destroy(appender->destination);
    silt_batch_free(appender->held);
    silt_env_unref(appender->env);
    free(appender);
}

size_t silt_appender_column_count(const silt_appender *appender) {
    return appender ? appender->destination->row->field_count : 0;
}

const char *silt_appender_column_name(const silt_appender *appender, size_t column) {
    return silt_api_column_name(appender ? appender->destination->row : NULL, column);
}

const char *silt_appender_column_type(const silt_appender *appender, size_t column) {
    return silt_api_column_type(appender ? appender->destination->row : NULL, column);
}

static silt_status check_between_rows(const silt_appender *appender, silt_error *err) {
    SILT_TRY(silt_appender_check(appender, err));
    bool is_begun = appender->row_error.status != SILT_OK;
    for (size_t i = 0; i < silt_appender_column_count(appender); i++) {
        is_begun |= appender->held->columns[i]->length > appender->held->rows;
    }
    if (!is_begun) return SILT_OK;
    return silt_fail_cure(err, SILT_EUSAGE, "call silt_appender_end_row first",
                          "a row has been begun");
}

/* Remembers an error of the destination's. */
static silt_status settle(silt_appender *appender, silt_status status, const silt_error *err) {
    if (status != SILT_OK) appender->ending = *err;
    return status;
}

static silt_status check_kind(const silt_appender *appender, silt_change kind, silt_error *err) {
    const char *reason = appender->destination->why_only_inserts;
    if (kind == SILT_INSERT || !reason) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "a row is %s, but %s", silt_change_name(kind), reason);
}

static void truncate_columns(silt_batch *batch) {
    for (size_t i = 0; i < batch->schema->field_count; i++) {
        silt_column_truncate(batch->columns[i], batch->rows);
    }
}

/* With room for a little more than the last one took, since buffers count what is reserved. */
static silt_batch *batch_like(const silt_batch *last) {
    silt_batch *batch = silt_batch_new(last->schema, last->rows);
    for (size_t i = 0; i < last->schema->field_count; i++) {
        size_t size = last->columns[i]->bytes.size;
        if (size) silt_buf_reserve(&batch->columns[i]->bytes, size + size / 16 + 2 * SILT_SLACK);
    }
    return batch;
}

static silt_status hand_over(silt_appender *appender, silt_error *err) {
    silt_destination *destination = appender->destination;
    silt_batch *held = appender->held;
    if (held->rows == 0) return SILT_OK;
    silt_status status = destination->write(destination, held, err);
    appender->held_bytes = 0;
    if (destination->keeps_batches) {
        appender->held = batch_like(held);
        silt_batch_free(held);
    } else {
        held->rows = 0;
        truncate_columns(held);
        if (held->changes) silt_column_truncate(held->changes, 0);
    }
    return settle(appender, status, err);
}

static bool is_enough(const silt_appender *appender, size_t rows, size_t bytes) {
    return !appender->destination->keeps_batches || rows >= SILT_BATCH_ROWS ||
           bytes >= SILT_BATCH_BYTES;
}

static silt_status hand_over_if_enough(silt_appender *appender, silt_error *err) {
    bool is_due = is_enough(appender, appender->held->rows, appender->held_bytes);
    return is_due ? hand_over(appender, err) : SILT_OK;
}

static silt_status complete_row(silt_appender *appender, silt_row_kind kind, silt_error *err) {
    silt_batch *held = appender->held;
    if (appender->row_error.status != SILT_OK) return silt_error_copy(err, &appender->row_error);
    if ((unsigned)kind > SILT_ROW_DELETE)
        return silt_fail(err, SILT_EUSAGE, "%d is not a silt_row_kind", (int)kind);
    for (size_t i = 0; i < held->schema->field_count; i++) {
        const silt_field *field = &held->schema->fields[i];
        silt_column *column = held->columns[i];
        if (column->length == held->rows) silt_column_add_null(column);
        if (!column->null_count || field->type->nullable) continue;
        return silt_fail(err, SILT_EINVALID, "the column `%s` needs a value: it is %s", field->name,
                         silt_type_name(field->type));
    }
    SILT_TRY(check_kind(appender, (silt_change)kind, err));
    silt_batch_end_row(held, (silt_change)kind);
    appender->held_bytes += held->schema->field_count * sizeof(int64_t);
    return SILT_OK;
}

static silt_status end_row(silt_appender *appender, silt_row_kind kind, silt_error *err) {
    SILT_TRY(silt_appender_check(appender, err));
    silt_status status = complete_row(appender, kind, err);
    if (status == SILT_OK) return hand_over_if_enough(appender, err);
    truncate_columns(appender->held);
    appender->row_error.status = SILT_OK;
    return status;
}

silt_code silt_appender_end_row(silt_appender *appender, silt_row_kind kind,
                                silt_failure *failure) {
    SILT_API_RETURN(end_row(appender, kind, err));
}

typedef SILT_VEC(silt_batch *) batch_list;

static void batch_list_clear(batch_list *batches) {
    SILT_EACH(batch, batches) silt_batch_free(*batch);
    SILT_VEC_CLEAR(batches);
}

static silt_status add_batch(silt_appender *appender, const silt_batch *batch, silt_error *err) {
    size_t bytes = silt_batch_memory(batch);
    if (is_enough(appender, 2 * batch->rows, 2 * bytes)) {
        SILT_TRY(hand_over(appender, err));
        return settle(appender, appender->destination->write(appender->destination, batch, err),
                      err);
    }
    silt_batch_add_range(appender->held, batch, 0, batch->rows);
    appender->held_bytes += bytes;
    return hand_over_if_enough(appender, err);
}

static silt_status add_arrow(silt_appender *appender, const struct ArrowSchema *schema,
                             const struct ArrowArray *array, silt_error *err) {
    SILT_TRY(check_between_rows(appender, err));
    SILT_API_NEEDS(schema);
    SILT_API_NEEDS(array);
    silt_destination *destination = appender->destination;
    SILT_LOCAL(batch_list) batches = {0};
    int64_t start = 0;
    do {
        size_t count = SILT_MIN((size_t)SILT_MAX(array->length - start, 0), SILT_BATCH_ROWS);
        silt_batch *batch = silt_batch_new(destination->row, count);
        SILT_PUSH(&batches, batch);
        SILT_TRY(silt_arrow_import(schema, array, start, count, batch, err));
        for (size_t i = 0; batch->changes && i < batch->rows; i++) {
            SILT_TRY(check_kind(appender, silt_batch_change(batch, i), err));
        }
        start += (int64_t)count;
    } while (start < array->length);
    for (size_t i = 0; array->length && i < batches.count; i++) {
        SILT_AUTO(silt_batch) batch = SILT_TAKE(batches.items[i]);
        SILT_TRY(add_batch(appender, batch, err));
    }
    return SILT_OK;
}

silt_code silt_appender_add_arrow(silt_appender *appender, const struct ArrowSchema *schema,
                                  const struct ArrowArray *array, silt_failure *failure) {
    SILT_API_RETURN(add_arrow(appender, schema, array, err));
}

static silt_status fail_stream(struct ArrowArrayStream *stream, int code, silt_error *err) {
    const char *reason = stream->get_last_error ? stream->get_last_error(stream) : NULL;
    return silt_fail(err, SILT_EIO, "the Arrow stream has failed: %s",
                     reason ? reason : strerror(code));
}

static silt_status add_batches(silt_appender *appender, struct ArrowArrayStream *stream,
                               const struct ArrowSchema *schema, silt_error *err) {
    for (;;) {
        struct ArrowArray array = {0};
        int code = stream->get_next(stream, &array);
        if (code) return fail_stream(stream, code, err);
        if (!array.release) return SILT_OK;
        silt_status status = add_arrow(appender, schema, &array, err);
        array.release(&array);
        SILT_TRY(status);
    }
}

static silt_status add_stream(silt_appender *appender, struct ArrowArrayStream *stream,
                              silt_error *err) {
    SILT_TRY(check_between_rows(appender, err));
    SILT_API_NEEDS(stream);
    if (!stream->release || !stream->get_schema || !stream->get_next) {
        return silt_fail(err, SILT_EUSAGE, "the Arrow stream has been released");
    }
    struct ArrowSchema schema = {0};
    int code = stream->get_schema(stream, &schema);
    if (code) return fail_stream(stream, code, err);
    silt_status status = add_batches(appender, stream, &schema, err);
    if (schema.release) schema.release(&schema);
    return status;
}

silt_code silt_appender_add_arrow_stream(silt_appender *appender, struct ArrowArrayStream *stream,
                                         silt_failure *failure) {
    SILT_API_RETURN(add_stream(appender, stream, err));
}

static silt_status commit(silt_appender *appender, silt_error *err) {
    SILT_TRY(check_between_rows(appender, err));
    silt_destination *destination = appender->destination;
    if (!destination->commit) {
        return silt_fail_cure(err, SILT_EUSAGE,
                              "the job that reads it commits; end it with silt_appender_finish",
                              "a view has nothing to commit");
    }
    SILT_TRY(hand_over(appender, err));
    return settle(appender, destination->commit(destination, err), err);
}

silt_code silt_appender_commit(silt_appender *appender, silt_failure *failure) {
    SILT_API_RETURN(commit(appender, err));
}

static silt_status finish(silt_appender *appender, silt_error *err) {
    SILT_TRY(check_between_rows(appender, err));
    SILT_TRY(hand_over(appender, err));
    SILT_TRY(settle(appender, appender->destination->finish(appender->destination, err), err));
    silt_error_format(&appender->ending, SILT_EUSAGE, "the appender has been finished");
    return SILT_OK;
}

silt_code silt_appender_finish(silt_appender *appender, silt_failure *failure) {
    SILT_API_RETURN(finish(appender, err));
}
