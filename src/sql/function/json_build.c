/* The functions that make JSON. Arrays and objects are built from parts that are JSON already. */
#include <math.h>
#include <openssl/evp.h>

#include "base/calendar.h"
#include "base/utf8.h"
#include "column/text.h"
#include "sql/function/digits.h"
#include "sql/function/json_document.h"
#include "sql/function/kernels.h"

static silt_status write_value(const silt_column *column, size_t row, silt_buf *out,
                               silt_error *err);

static silt_status reject_null_key(silt_error *err) {
    return silt_fail(err, SILT_EINVALID, "the key of a JSON object cannot be NULL");
}

static silt_status write_object(const silt_column *column, size_t row, silt_buf *out,
                                silt_error *err) {
    SILT_LOCAL(silt_json_members) members = {0};
    SILT_LOCAL(silt_buf) value = {0};
    const silt_type *type = column->type;
    size_t start = type->element ? (size_t)column->offsets[row] : 0;
    size_t end = type->element ? (size_t)column->offsets[row + 1] : type->field_count;
    for (size_t i = start; i < end; i++) {
        silt_column *const *pair = type->element ? column->children[0]->children : NULL;
        if (pair && silt_column_is_null(pair[0], i)) return reject_null_key(err);
        value.size = 0;
        SILT_TRY(write_value(pair ? pair[1] : column->children[i], pair ? i : row, &value, err));
        silt_json_members_put(
            &members, pair ? silt_column_bytes(pair[0], i) : silt_slice_of(type->fields[i].name),
            silt_buf_slice(&value));
    }
    silt_json_members_write(&members, out);
    return SILT_OK;
}

/* ISO 8601 with no more digits than it takes. An instant is given in UTC. */
static void write_timestamp(const silt_column *column, size_t row, silt_buf *out) {
    silt_moment moment = silt_column_moment(column, row);
    int32_t digits = 9;
    for (int32_t nanos = moment.nanos; digits && nanos % 10 == 0; nanos /= 10) digits--;
    silt_buf_add_char(out, '"');
    silt_print_date(silt_floor_div(moment.seconds, SILT_DAY_SECONDS), out);
    silt_buf_add_char(out, 'T');
    int64_t second = silt_floor_mod(moment.seconds, SILT_DAY_SECONDS);
    silt_print_time(second * SILT_SECOND_NANOS + moment.nanos, digits, out);
    silt_buf_add_text(out, column->type->kind == SILT_TIMESTAMP_LTZ ? "Z\"" : "\"");
}

static void write_base64(silt_slice bytes, silt_buf *out) {
    silt_buf_add_char(out, '"');
    unsigned char *to = (unsigned char *)silt_buf_reserve(out, bytes.size / 3 * 4 + 5);
    out->size += (size_t)EVP_EncodeBlock(to, (const unsigned char *)bytes.data, (int)bytes.size);
    silt_buf_add_char(out, '"');
}

static void write_scalar(const silt_column *column, size_t row, silt_buf *out) {
    const silt_type *type = column->type;
    if (silt_type_is_text(type)) {
        silt_json_write_string(silt_column_bytes(column, row), out);
    } else if (silt_type_is_binary(type)) {
        write_base64(silt_column_bytes(column, row), out);
    } else if (silt_type_is_timestamp(type)) {
        write_timestamp(column, row, out);
    } else if (type->kind == SILT_DECIMAL ||
               (silt_type_is_float(type) && isfinite(silt_column_float(column, row)))) {
        SILT_LOCAL(silt_digits) number = silt_digits_of(column, row);
        silt_digits_print(&number, out);
    } else {
        silt_value_print_json(column, row, NULL, out);
    }
}

static silt_status write_value(const silt_column *column, size_t row, silt_buf *out,
                               silt_error *err) {
    if (silt_column_is_null(column, row)) {
        silt_buf_add_text(out, "null");
    } else if (column->type->kind == SILT_ARRAY) {
        silt_buf_add_char(out, '[');
        for (int64_t i = column->offsets[row]; i < column->offsets[row + 1]; i++) {
            if (i > column->offsets[row]) silt_buf_add_char(out, ',');
            SILT_TRY(write_value(column->children[0], (size_t)i, out, err));
        }
        silt_buf_add_char(out, ']');
    } else if (silt_type_is_nested(column->type)) {
        return write_object(column, row, out, err);
    } else {
        write_scalar(column, row, out);
    }
    return SILT_OK;
}

SILT_KERNEL(json_string) {
    SILT_TRY(write_value(call->args[0], row, &out->bytes, err));
    return silt_give_written(out);
}

static silt_slice part_or_null(const silt_column *parts, size_t i) {
    return silt_column_is_null(parts, i) ? silt_slice_of("null") : silt_column_bytes(parts, i);
}

/* These two take a list of parts, where NULL is an empty one, and whether to leave out NULLs. */

SILT_KERNEL(json_array) {
    const silt_column *lists = call->args[0], *parts = lists->children[0];
    const char *separator = "";
    silt_buf_add_char(&out->bytes, '[');
    for (size_t i = (size_t)lists->offsets[row]; i < (size_t)lists->offsets[row + 1]; i++) {
        if (silt_column_is_null(parts, i) && silt_column_int(call->args[1], row)) continue;
        silt_buf_add_text(&out->bytes, separator);
        silt_buf_add_slice(&out->bytes, part_or_null(parts, i));
        separator = ",";
    }
    return silt_give_text(out, silt_slice_of("]"));
}

/* The variant is whether a key must not repeat. */
SILT_KERNEL(json_object) {
    const silt_column *lists = call->args[0];
    const silt_column *keys = lists->children[0]->children[0];
    const silt_column *parts = lists->children[0]->children[1];
    SILT_LOCAL(silt_json_members) members = {0};
    for (size_t i = (size_t)lists->offsets[row]; i < (size_t)lists->offsets[row + 1]; i++) {
        if (silt_column_is_null(keys, i)) return reject_null_key(err);
        if (silt_column_is_null(parts, i) && silt_column_int(call->args[1], row)) continue;
        silt_slice key = silt_column_bytes(keys, i);
        if (!silt_json_members_put(&members, key, part_or_null(parts, i)) &&
            call->function->variant) {
            return silt_fail(err, SILT_EINVALID, "JSON_OBJECTAGG is given the key '%.*s' twice",
                             SILT_SLICE_ARGS(silt_utf8_prefix(key, 100)));
        }
    }
    silt_json_members_write(&members, &out->bytes);
    return silt_give_written(out);
}

/* Unlike the others, it escapes slashes and all that is not ASCII. */
SILT_KERNEL(json_quote) {
    SILT_LOCAL(silt_buf) quoted = {0};
    silt_json_write_string(silt_call_text(call, 0, row), &quoted);
    for (size_t at = 0; at < quoted.size;) {
        int32_t code = silt_utf8_next(silt_buf_slice(&quoted), &at);
        if (code == '/') silt_buf_add_char(&out->bytes, '\\');
        if (code > 0xFFFF) {
            silt_buf_printf(&out->bytes, "\\u%04x", (unsigned)(0xD7C0 + (code >> 10)));
            code = 0xDC00 + (code & 0x3FF);
        }
        if (code >= 0 && code < 0x80) {
            silt_buf_add_char(&out->bytes, (char)code);
        } else {
            silt_buf_printf(&out->bytes, "\\u%04x", code < 0 ? 0xFFFDU : (unsigned)code);
        }
    }
    return silt_give_written(out);
}
