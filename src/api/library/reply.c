/* A reply and its way through the rows. */
#include "api/library/reply.h"

#include "api/render/render.h"

/* The rows of a query, which give the session back as soon as they end or fail. */
typedef struct {
    silt_iter base;
    silt_env *env; /* NULL once they have */
    silt_result result;
    silt_batch *returned; /* to be given again first */
    silt_error error;
} query_rows;

static void end_query(query_rows *q) {
    if (!q->env) return;
    silt_result_clear(&q->result);
    atomic_store(&q->env->has_query, false);
    silt_env_unref(SILT_TAKE(q->env));
}

static silt_status next_rows(silt_iter *self, silt_batch **out, silt_error *err) {
    query_rows *q = (query_rows *)self;
    *out = SILT_TAKE(q->returned);
    if (*out) return SILT_OK;
    if (q->env) {
        q->error.status = silt_iter_next(q->result.rows, out, &q->error);
        if (q->error.status != SILT_OK || !*out) end_query(q);
    }
    return q->error.status == SILT_OK ? SILT_OK : silt_error_copy(err, &q->error);
}

static void destroy_rows(silt_iter *self) {
    query_rows *q = (query_rows *)self;
    silt_batch_free(q->returned);
    end_query(q);
    free(q);
}

silt_reply *silt_reply_new(silt_env *env, silt_result *result) {
    silt_reply *reply = SILT_NEW(silt_reply);
    reply->result = *result;
    if (result->kind != SILT_RESULT_ROWS) {
        reply->result.schema = NULL;
        reply->result.rows = NULL;
        return reply;
    }
    query_rows *q = SILT_NEW(query_rows);
    q->base = (silt_iter){next_rows, destroy_rows};
    q->env = silt_env_ref(env);
    q->result = *result;
    atomic_store(&env->has_query, true);
    reply->result.rows = &q->base;
    reply->texts = SILT_NEW_ARRAY(silt_buf, result->schema->field_count);
    *result = (silt_result){0};
    return reply;
}

void silt_reply_close(silt_reply *reply) {
    if (!reply) return;
    for (size_t i = 0; i < silt_reply_column_count(reply); i++) silt_buf_clear(&reply->texts[i]);
    free(reply->texts);
    silt_batch_free(reply->batch);
    silt_iter_free(reply->result.rows);
    free(reply);
}

const char *silt_reply_job_id(const silt_reply *reply) {
    return reply && reply->result.job_id[0] ? reply->result.job_id : NULL;
}

int64_t silt_reply_changed_rows(const silt_reply *reply) {
    return reply ? reply->result.changed_rows : 0;
}

bool silt_reply_is_stream(const silt_reply *reply) {
    return reply && reply->result.is_stream;
}

size_t silt_reply_column_count(const silt_reply *reply) {
    return reply && reply->result.schema ? reply->result.schema->field_count : 0;
}

const char *silt_api_column_name(const silt_type *row, size_t column) {
    return row && column < row->field_count ? row->fields[column].name : NULL;
}

const char *silt_api_column_type(const silt_type *row, size_t column) {
    return row && column < row->field_count ? silt_type_name(row->fields[column].type) : NULL;
}

silt_status silt_api_check_column(const silt_type *row, size_t column, silt_error *err) {
    if (column < row->field_count) return SILT_OK;
    return silt_fail(err, SILT_EUSAGE, "there is no column %zu: they count from 0 to %zu", column,
                     row->field_count - 1);
}

const char *silt_reply_column_name(const silt_reply *reply, size_t column) {
    return silt_api_column_name(reply ? reply->result.schema : NULL, column);
}

const char *silt_reply_column_type(const silt_reply *reply, size_t column) {
    return silt_api_column_type(reply ? reply->result.schema : NULL, column);
}

static silt_status check_has_rows(const silt_reply *reply, silt_error *err) {
    if (reply->result.rows) return SILT_OK;
    return silt_fail(err, SILT_EUSAGE, "%s",
                     reply->result.schema ? "the rows have been rendered or moved to Arrow"
                                          : "the statement gives no rows");
}

static silt_status next_batch(silt_reply *reply, silt_error *err) {
    SILT_API_NEEDS(reply);
    if (!reply->result.schema) return SILT_OK;
    SILT_TRY(check_has_rows(reply, err));
    silt_batch_free(SILT_TAKE(reply->batch));
    reply->row = 0;
    return silt_iter_next(reply->result.rows, &reply->batch, err);
}

static silt_code advance(silt_reply *reply, silt_failure *failure) {
    SILT_API_RETURN(next_batch(reply, err));
}

silt_code silt_reply_next(silt_reply *reply, silt_failure *failure) {
    for (size_t i = 0; i < silt_reply_column_count(reply); i++) reply->texts[i].size = 0;
    if (reply && reply->batch && ++reply->row < reply->batch->rows) return SILT_SUCCESS;
    silt_code code = advance(reply, failure);
    return code == SILT_SUCCESS && reply && !reply->batch ? SILT_END : code;
}

silt_status silt_reply_take_rows(silt_reply *reply, silt_iter **out, silt_error *err) {
    SILT_TRY(check_has_rows(reply, err));
    SILT_AUTO(silt_batch) batch = SILT_TAKE(reply->batch);
    size_t left = batch ? batch->rows - reply->row - 1 : 0;
    if (left) {
        query_rows *q = (query_rows *)reply->result.rows;
        q->returned = silt_batch_new(batch->schema, left);
        silt_batch_add_range(q->returned, batch, reply->row + 1, left);
    }
    *out = SILT_TAKE(reply->result.rows);
    return SILT_OK;
}

typedef struct {
    silt_text_handler *handler;
    void *context;
} text_target;

static silt_status write_text(void *context, silt_slice lines, silt_error *err) {
    text_target *target = context;
    SILT_LOCAL(silt_buf) text = {0};
    silt_buf_add_slice(&text, lines);
    if (target->handler(target->context, silt_buf_text(&text), text.size)) return SILT_OK;
    return silt_fail(err, SILT_ECANCELLED, "the handler has declined the text");
}

static char *summary_of(const silt_result *result) {
    if (result->kind == SILT_RESULT_JOB) return silt_sprintf("Job ID: %s\n", result->job_id);
    SILT_AUTO_FREE char *count = silt_render_count(result);
    return silt_sprintf("%s\n", count ? count : "OK");
}

static silt_status render(silt_reply *reply, silt_text_format format, silt_text_handler *handler,
                          void *context, silt_error *err) {
    static silt_renderer *const renderers[] = {[SILT_FORMAT_TABLEAU] = silt_render_tableau,
                                               [SILT_FORMAT_CSV] = silt_render_csv,
                                               [SILT_FORMAT_JSONL] = silt_render_jsonl};
    SILT_API_NEEDS(reply);
    SILT_API_NEEDS(handler);
    if ((size_t)format >= SILT_COUNT(renderers)) {
        return silt_fail(err, SILT_EUSAGE, "%d is not a silt_text_format", (int)format);
    }
    text_target target = {handler, context};
    if (!reply->result.schema) {
        SILT_AUTO_FREE char *line = summary_of(&reply->result);
        return format == SILT_FORMAT_TABLEAU ? write_text(&target, silt_slice_of(line), err)
                                             : SILT_OK;
    }
    SILT_LOCAL(silt_result) result = reply->result;
    result.rows = NULL;
    SILT_TRY(silt_reply_take_rows(reply, &result.rows, err));
    return renderers[format](&result, (silt_text_sink){write_text, &target}, err);
}

silt_code silt_reply_render(silt_reply *reply, silt_text_format format, silt_text_handler *handler,
                            void *context, silt_failure *failure) {
    SILT_API_RETURN(render(reply, format, handler, context, err));
}
