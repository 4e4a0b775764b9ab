/* Runs a kernel over the rows of a call. */
#include "sql/function/kernels.h"

#define MAX_GROWTH_BYTES (1024 * SILT_MIB)
enum { REMEMBERED_ARGS = 3 };

typedef struct silt_memo {
    struct {
        silt_buf key;
        void *value;
        void (*release)(void *);
    } places[REMEMBERED_ARGS];
    size_t most_bytes; /* of the result */
} silt_memo;

static void silt_memo_clear(silt_memo *memo) {
    for (size_t i = 0; i < REMEMBERED_ARGS; i++) {
        if (memo->places[i].release) memo->places[i].release(memo->places[i].value);
        silt_buf_clear(&memo->places[i].key);
    }
}

void *silt_call_recall(const silt_call *call, size_t arg, silt_slice key) {
    SILT_ASSERT(arg < REMEMBERED_ARGS);
    bool is_same = silt_slice_equal(silt_buf_slice(&call->memo->places[arg].key), key);
    return is_same ? call->memo->places[arg].value : NULL;
}

void silt_call_remember(const silt_call *call, size_t arg, silt_slice key, void *value,
                        void (*release)(void *)) {
    SILT_ASSERT(arg < REMEMBERED_ARGS);
    __typeof__(*call->memo->places) *place = &call->memo->places[arg];
    if (place->release) place->release(place->value);
    place->key.size = 0;
    silt_buf_add_slice(&place->key, key);
    place->value = value;
    place->release = release;
}

static size_t filled_bytes(const silt_column *column) {
    size_t size = column->bytes.size + column->length * sizeof(int64_t);
    for (size_t i = 0; i < silt_column_child_count(column); i++) {
        size += filled_bytes(column->children[i]);
    }
    return size;
}

silt_status silt_call_check_size(const silt_call *call, const silt_column *out, silt_error *err) {
    size_t size = out->type->storage == SILT_BYTES ? out->bytes.size : filled_bytes(out);
    if (size <= call->memo->most_bytes) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "make shorter values",
                          "the results of %s outgrow its arguments by more than the limit of 1 GiB",
                          call->function->name);
}

silt_status silt_function_run(const silt_call *call, const silt_type *type, silt_column **out,
                              silt_error *err) {
    SILT_AUTO(silt_column) result = silt_column_new(type, call->rows);
    SILT_LOCAL(silt_memo) memo = {0};
    bool varies = type->storage == SILT_BYTES || silt_type_is_nested(type);
    for (size_t i = 0; varies && i < call->arg_count; i++) {
        memo.most_bytes = SILT_MAX(memo.most_bytes, filled_bytes(call->args[i]));
    }
    memo.most_bytes += MAX_GROWTH_BYTES;
    silt_call own = *call;
    own.memo = &memo;
    size_t strict_args = call->function->takes_nulls ? 0 : call->arg_count;
    if (call->function->shortcut) call->function->shortcut(call, result);
    for (size_t row = result->length; row < call->rows; row++) {
        bool is_null = false;
        for (size_t i = 0; i < strict_args; i++) is_null |= silt_column_is_null(call->args[i], row);
        if (is_null) {
            silt_column_add_null(result);
        } else {
            SILT_TRY(call->function->kernel(&own, row, result, err));
            if (varies) SILT_TRY(silt_call_check_size(&own, result, err));
        }
    }
    *out = SILT_TAKE(result);
    return SILT_OK;
}
