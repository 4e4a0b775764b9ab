/* Runs a kernel over the rows of a call. */
#include "sql/function/kernels.h"

enum { REMEMBERED_ARGS = 3 };

typedef struct silt_memo {
    struct {
        silt_buf key;
        void *value;
        void (*release)(void *);
    } places[REMEMBERED_ARGS];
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

silt_status silt_function_run(const silt_call *call, const silt_type *type, silt_column **out,
                              silt_error *err) {
    SILT_AUTO(silt_column) result = silt_column_new(type, call->rows);
    SILT_LOCAL(silt_memo) memo = {0};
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
        }
    }
    *out = SILT_TAKE(result);
    return SILT_OK;
}
