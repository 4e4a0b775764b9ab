#include <openssl/evp.h>

#include "base/calendar.h"
#include "format/spelling.h"
#include "format/text/cell.h"

/* With as much of the fraction as is not zero. */
static void print_clock(int64_t second, int32_t nanos, silt_buf *out) {
    silt_print_time(second * SILT_SECOND_NANOS + nanos, nanos ? 9 : 0, out);
    while (nanos && out->data[out->size - 1] == '0') out->size--;
}

static void print_with_exponent(silt_i128 unscaled, int32_t scale, silt_buf *out) {
    for (; unscaled && unscaled % 10 == 0; unscaled /= 10) scale--;
    silt_spell_big_decimal(unscaled, unscaled ? scale : 0, out);
}

void silt_cell_print(const silt_column *column, size_t row, silt_cell_style style, silt_buf *out) {
    const silt_type *type = column->type;
    if (type->kind == SILT_BOOLEAN) {
        silt_buf_add_text(out, SILT_VALUES(int8_t, column)[row] ? "true" : "false");
    } else if (type->kind == SILT_DECIMAL && style.has_exponents) {
        print_with_exponent(silt_column_int(column, row), type->scale, out);
    } else if (silt_type_is_binary(type)) {
        silt_slice bytes = silt_column_bytes(column, row);
        char *text = silt_buf_reserve(out, bytes.size / 3 * 4 + 5);
        out->size += (size_t)EVP_EncodeBlock((unsigned char *)text,
                                             (const unsigned char *)bytes.data, (int)bytes.size);
    } else if (type->kind == SILT_TIME) {
        int32_t millis = SILT_VALUES(int32_t, column)[row];
        print_clock(millis / 1000, millis % 1000 * 1000000, out);
    } else if (silt_type_is_timestamp(type)) {
        silt_moment moment = silt_column_moment(column, row);
        silt_print_date(silt_floor_div(moment.seconds, SILT_DAY_SECONDS), out);
        silt_buf_add_char(out, style.is_iso ? 'T' : ' ');
        print_clock(silt_floor_mod(moment.seconds, SILT_DAY_SECONDS), moment.nanos, out);
        if (type->kind == SILT_TIMESTAMP_LTZ) silt_buf_add_char(out, 'Z');
    } else {
        silt_value_print(column, row, NULL, out);
    }
}
