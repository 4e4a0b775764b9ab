/* The functions that read JSON. */
#include "base/utf8.h"
#include "column/text.h"
#include "sql/function/json_path.h"
#include "sql/function/kernels.h"

/* The arguments of JSON_EXISTS, JSON_VALUE and JSON_QUERY, as the parser writes their clauses. */
enum { TEXT, PATH, FAILS_ON_EMPTY, ON_EMPTY, FAILS_ON_ERROR, ON_ERROR, WRAPPER };
enum { NO_WRAPPER, CONDITIONAL_WRAPPER, UNCONDITIONAL_WRAPPER };

/* The variant has a bit for each kind that passes. NULL is empty here, and so no JSON. */
SILT_KERNEL(is_json) {
    SILT_AUTO_VEC silt_json_document document = {0};
    return silt_give_int(out, silt_json_read(silt_call_text(call, 0, row), &document) &&
                                  (call->function->variant >> document.items[0].kind & 1));
}

SILT_KERNEL(json_unquote) {
    silt_slice text = silt_call_text(call, 0, row);
    SILT_AUTO_VEC silt_json_document document = {0};
    if (!silt_json_read(text, &document) || document.items[0].kind != SILT_JSON_STRING ||
        document.items[0].text.size + 2 != text.size) {
        return silt_give_text(out, text);
    }
    silt_json_print_scalar(document.items, &out->bytes);
    return silt_give_written(out);
}

SILT_KERNEL(json) {
    silt_slice text = silt_slice_trim(silt_call_text(call, 0, row));
    if (!text.size) return silt_give_null(out);
    SILT_AUTO_VEC silt_json_document document = {0};
    if (!silt_json_read(text, &document)) {
        return silt_fail(err, SILT_EINVALID, "JSON was given '%.*s', which is not JSON",
                         SILT_SLICE_ARGS(silt_utf8_prefix(text, 100)));
    }
    silt_json_write(document.items, &out->bytes);
    return silt_give_written(out);
}

/* Each appends its result for a value that was found, or returns why it does not. */
typedef silt_json_outcome converter(const silt_call *call, size_t row, const silt_json_path *path,
                                    const silt_json_node *value, silt_column *out);

static silt_json_outcome to_truth(const silt_call *call, size_t row, const silt_json_path *path,
                                  const silt_json_node *value, silt_column *out) {
    (void)call, (void)row, (void)path, (void)value;
    silt_column_add_int(out, true);
    return SILT_JSON_FOUND;
}

static silt_json_outcome to_scalar(const silt_call *call, size_t row, const silt_json_path *path,
                                   const silt_json_node *value, silt_column *out) {
    (void)row;
    if (value->kind >= SILT_JSON_ARRAY) return silt_json_path_miss(path);
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print_scalar(value, &text);
    if (silt_type_is_integer(out->type) && strchr(silt_buf_text(&text), '.')) {
        return SILT_JSON_FAILED;
    }
    silt_error ignored;
    return silt_value_parse(out, silt_buf_slice(&text), call->zone, &ignored) == SILT_OK
               ? SILT_JSON_FOUND
               : SILT_JSON_FAILED;
}

static void add_element(const silt_json_node *element, silt_column *texts) {
    if (element->kind == SILT_JSON_NULL) {
        silt_column_add_null(texts);
        return;
    }
    (element->kind < SILT_JSON_ARRAY ? silt_json_print_scalar : silt_json_write)(element,
                                                                                 &texts->bytes);
    silt_column_end_value(texts);
}

static silt_json_outcome to_json(const silt_call *call, size_t row, const silt_json_path *path,
                                 const silt_json_node *value, silt_column *out) {
    silt_i128 wrapper = silt_column_int(call->args[WRAPPER], row);
    bool wraps = wrapper == UNCONDITIONAL_WRAPPER ||
                 (wrapper == CONDITIONAL_WRAPPER && value->kind != SILT_JSON_ARRAY);
    if (!wraps && value->kind < SILT_JSON_ARRAY) return silt_json_path_miss(path);
    if (out->type->kind != SILT_ARRAY) {
        silt_buf_add_text(&out->bytes, wraps ? "[" : "");
        silt_json_write(value, &out->bytes);
        silt_buf_add_text(&out->bytes, wraps ? "]" : "");
    } else if (wraps) {
        add_element(value, out->children[0]);
    } else {
        if (value->kind != SILT_JSON_ARRAY) return SILT_JSON_FAILED;
        SILT_JSON_EACH(element, value) add_element(element, out->children[0]);
    }
    silt_column_end_value(out);
    return SILT_JSON_FOUND;
}

static void release(void *path) {
    silt_json_path_free(path);
}

static silt_status look_up(const silt_call *call, size_t row, converter *convert, silt_column *out,
                           silt_error *err) {
    if (silt_column_is_null(call->args[TEXT], row) || silt_column_is_null(call->args[PATH], row)) {
        return silt_give_null(out);
    }
    silt_slice json = silt_call_text(call, TEXT, row), spelled = silt_call_text(call, PATH, row);
    silt_json_path *path = silt_call_recall(call, PATH, spelled);
    if (!path) {
        SILT_TRY(silt_json_path_compile(spelled, &path, err));
        silt_call_remember(call, PATH, spelled, path, release);
    }
    const silt_json_node *value = NULL;
    silt_json_outcome outcome = silt_json_path_find(path, json, &value);
    if (outcome == SILT_JSON_FOUND) outcome = convert(call, row, path, value, out);
    if (outcome == SILT_JSON_FOUND) return SILT_OK;
    bool is_empty = outcome == SILT_JSON_EMPTY;
    if (silt_column_int(call->args[is_empty ? FAILS_ON_EMPTY : FAILS_ON_ERROR], row)) {
        return silt_fail_cure(err, SILT_EINVALID,
                              is_empty ? "leave out ERROR ON EMPTY" : "leave out ERROR ON ERROR",
                              "%s finds no suitable value at '%.*s' in '%.*s'",
                              call->function->name, SILT_SLICE_ARGS(silt_utf8_prefix(spelled, 100)),
                              SILT_SLICE_ARGS(silt_utf8_prefix(json, 100)));
    }
    silt_column_add_range(out, call->args[is_empty ? ON_EMPTY : ON_ERROR], row, 1);
    return SILT_OK;
}

SILT_KERNEL(json_exists) {
    return look_up(call, row, to_truth, out, err);
}

SILT_KERNEL(json_value) {
    return look_up(call, row, to_scalar, out, err);
}

SILT_KERNEL(json_query) {
    return look_up(call, row, to_json, out, err);
}
