/* The kernels that the table of functions names, and what they share. */
#pragma once

#include "sql/function/function.h"

#define SILT_KERNEL(name)                                                                          \
    silt_status silt_kernel_##name(const silt_call *call, size_t row, silt_column *out,            \
                                   __attribute__((unused)) silt_error *err)

#define SILT_MAX_TEXT_LENGTH (64 * SILT_MIB) /* that a function pads or repeats a text to */

/* numbers.c */
silt_kernel silt_kernel_add, silt_kernel_subtract, silt_kernel_multiply, silt_kernel_divide,
    silt_kernel_modulo, silt_kernel_round, silt_kernel_math, silt_kernel_log, silt_kernel_sign,
    silt_kernel_exact_deviation;
void silt_multiply_narrow(const silt_call *call, silt_column *out);

/* random.c */
silt_kernel silt_kernel_rand, silt_kernel_rand_integer;

/* strings.c */
silt_kernel silt_kernel_substring, silt_kernel_left, silt_kernel_right, silt_kernel_pad,
    silt_kernel_repeat, silt_kernel_replace, silt_kernel_reverse, silt_kernel_overlay,
    silt_kernel_change_case, silt_kernel_initcap, silt_kernel_translate, silt_kernel_ascii,
    silt_kernel_chr;

/* search.c */
silt_kernel silt_kernel_locate, silt_kernel_instr, silt_kernel_has_affix, silt_kernel_split,
    silt_kernel_split_index, silt_kernel_is_alpha, silt_kernel_is_digit, silt_kernel_is_decimal;

/* like.c */
silt_kernel silt_kernel_like;

/* regexp.c */
silt_kernel silt_kernel_regexp, silt_kernel_regexp_replace, silt_kernel_regexp_extract,
    silt_kernel_regexp_extract_all, silt_kernel_regexp_count, silt_kernel_regexp_instr,
    silt_kernel_similar, silt_kernel_str_to_map;

/* encodings.c */
silt_kernel silt_kernel_encode, silt_kernel_decode, silt_kernel_from_base64, silt_kernel_unhex,
    silt_kernel_digest, silt_kernel_sha2, silt_kernel_hash_code;

/* urls.c */
silt_kernel silt_kernel_parse_url, silt_kernel_url_encode, silt_kernel_url_decode;

/* printf.c */
silt_kernel silt_kernel_printf;

/* times.c */
silt_kernel silt_kernel_add_months, silt_kernel_add_millis, silt_kernel_extract,
    silt_kernel_floor_time, silt_kernel_time_between, silt_kernel_interval_text,
    silt_kernel_from_epoch;

/* time_text.c */
silt_kernel silt_kernel_date_format, silt_kernel_reformat, silt_kernel_from_unixtime,
    silt_kernel_unix_timestamp, silt_kernel_to_date, silt_kernel_to_timestamp,
    silt_kernel_convert_tz;

/* values.c */
silt_kernel silt_kernel_extreme, silt_kernel_elt, silt_kernel_map, silt_kernel_map_get,
    silt_kernel_map_from_arrays, silt_kernel_map_union;

/* arrays.c */
silt_kernel silt_kernel_element, silt_kernel_array_add, silt_kernel_array_concat,
    silt_kernel_array_position, silt_kernel_array_remove, silt_kernel_array_slice,
    silt_kernel_array_sort, silt_kernel_array_union, silt_kernel_array_filter,
    silt_kernel_array_extreme, silt_kernel_array_join, silt_kernel_percentile;

/* json_query.c */
silt_kernel silt_kernel_is_json, silt_kernel_json_exists, silt_kernel_json_value,
    silt_kernel_json_query, silt_kernel_json_unquote, silt_kernel_json;

/* json_build.c */
silt_kernel silt_kernel_json_string, silt_kernel_json_array, silt_kernel_json_object,
    silt_kernel_json_quote;

static inline int64_t silt_call_int(const silt_call *call, size_t arg, size_t row) {
    return SILT_VALUES(int64_t, call->args[arg])[row];
}

static inline int64_t silt_call_int_or(const silt_call *call, size_t arg, size_t row,
                                       int64_t absent) {
    return arg < call->arg_count ? silt_call_int(call, arg, row) : absent;
}

static inline silt_slice silt_call_text(const silt_call *call, size_t arg, size_t row) {
    return silt_column_bytes(call->args[arg], row);
}

static inline silt_slice silt_call_text_or(const silt_call *call, size_t arg, size_t row,
                                           const char *absent) {
    return arg < call->arg_count ? silt_call_text(call, arg, row) : silt_slice_of(absent);
}

/* What a kernel has made of an argument, such as a compiled pattern, is kept from row to row. Each
 * of the first few arguments has a place for one thing. */
void *silt_call_recall(const silt_call *call, size_t arg, silt_slice key); /* NULL if absent */
void silt_call_remember(const silt_call *call, size_t arg, silt_slice key, void *value,
                        void (*release)(void *));

/* Runs after each row, and within a kernel whose result can be as large as the product of two of
 * its arguments. */
SILT_CHECKED silt_status silt_call_check_size(const silt_call *call, const silt_column *out,
                                              silt_error *err);

/* Ways for a kernel to end. */

static inline silt_status silt_give_null(silt_column *out) {
    silt_column_add_null(out);
    return SILT_OK;
}

static inline silt_status silt_give_int(silt_column *out, silt_i128 value) {
    silt_column_add_int(out, value);
    return SILT_OK;
}

static inline silt_status silt_give_text(silt_column *out, silt_slice value) {
    silt_column_add_bytes(out, value);
    return SILT_OK;
}

/* What has been written to the column's bytes or children. */
static inline silt_status silt_give_written(silt_column *out) {
    silt_column_end_value(out);
    return SILT_OK;
}

/* NULL, in place of the bytes that have been written. */
static inline silt_status silt_give_up(silt_column *out) {
    out->bytes.size = (size_t)out->offsets[out->length];
    return silt_give_null(out);
}

static inline silt_slice silt_slice_from(silt_slice text, size_t start) {
    return (silt_slice){text.data + start, text.size - start};
}

static inline silt_slice silt_slice_between(const char *start, const char *end) {
    return (silt_slice){start, (size_t)(end - start)};
}

int silt_hex_digit(char c); /* -1 if it is none */

/* Adds bytes as text, with U+FFFD for what is not UTF-8. */
void silt_add_repaired_text(silt_slice bytes, silt_buf *out);

/* Java's strings count a character beyond U+FFFF as two. */
size_t silt_utf16_length(silt_slice text);

/* Whether Java's Double.parseDouble takes the text, and which part of it is the number. */
bool silt_is_java_double(silt_slice text, silt_slice *number);
