/* A document is a type byte and a value. An object or array is a count, a size, an entry for each
 * key (offset, length), an entry for each value (type, then offset or the value itself), and then
 * what the entries point to. Counts and offsets take two bytes, or four in a large container. */
#include "source/mysql/decode/json.h"

#include <math.h>
#include <stdio.h>

#include "column/text.h"
#include "source/mysql/decode/decimal.h"
#include "source/mysql/decode/temporal.h"

enum {
    SMALL_OBJECT,
    LARGE_OBJECT,
    SMALL_ARRAY,
    LARGE_ARRAY,
    LITERAL,
    INT16,
    UINT16,
    INT32,
    UINT32,
    INT64,
    UINT64,
    DOUBLE,
    STRING,
    OPAQUE = 15,
};

enum {
    MAX_DEPTH = 128,       /* the server allows 100 */
    MAX_PLAIN_DIGITS = 15, /* on either side of the point, before a double takes an exponent */
    BASE64_LINE_BYTES = 57,
    MAX_DECIMAL_DIGITS = 81,
};

typedef struct {
    silt_mysql_json_style style;
    silt_buf *out;
    int depth;
    size_t unread; /* of the document's bytes */
} printer;

/* No two parts of a document share bytes. If they could, a small one could print without end. */
static bool count_read(printer *self, size_t size) {
    return !__builtin_sub_overflow(self->unread, size, &self->unread);
}

silt_mysql_json_style silt_mysql_json_style_of(const char *answer) {
    return (silt_mysql_json_style){
        .marks_doubles = silt_starts_with(answer, "[2.0"),
        .escapes_unit_separator = !strchr(answer, 0x1f),
        .escapes_base64_breaks = !strchr(answer, '\n'),
    };
}

static void print_string(const printer *self, silt_slice text) {
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    uint8_t first_plain = self->style.escapes_unit_separator ? 0x20 : 0x1f;
    silt_buf_add_char(self->out, '"');
    size_t done = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = (uint8_t)text.data[i];
        if (c >= first_plain && c != '"' && c != '\\') continue;
        silt_buf_add(self->out, text.data + done, i - done);
        done = i + 1;
        const char *found = c ? strchr(special, c) : NULL;
        if (found) {
            silt_buf_add(self->out, (char[]){'\\', letters[found - special]}, 2);
        } else {
            silt_buf_printf(self->out, "\\u%04x", c);
        }
    }
    silt_buf_add(self->out, text.data + done, text.size - done);
    silt_buf_add_char(self->out, '"');
}

/* The value is 0.DIGITS times ten to the power of `point`. */
typedef struct {
    char digits[32];
    int count, point;
} decimal_form;

/* Java prints the nearest two digits where one would do. They differ only for the tiniest values:
 * its 4.9E-324 is MySQL's 5e-324. */
static void print_shortest(double magnitude, silt_buf *out) {
    if (fpclassify(magnitude) == FP_SUBNORMAL) {
        char one_digit[16];
        snprintf(one_digit, sizeof one_digit, "%.0E", magnitude);
        if (strtod(one_digit, NULL) == magnitude) {
            silt_buf_add_text(out, one_digit);
            return;
        }
    }
    silt_print_double(magnitude, out);
}

static decimal_form shortest_form(double magnitude, silt_buf *scratch) {
    decimal_form form = {0};
    size_t start = scratch->size;
    print_shortest(magnitude, scratch);
    const char *c = silt_buf_text(scratch) + start;
    for (bool is_whole = true; *c && *c != 'E'; c++) {
        if (*c == '.') {
            is_whole = false;
        } else if (*c == '0' && !form.count) {
            form.point -= !is_whole;
        } else {
            form.digits[form.count++] = *c;
            form.point += is_whole;
        }
    }
    if (*c) form.point += (int)strtol(c + 1, NULL, 10);
    while (form.count && form.digits[form.count - 1] == '0') form.digits[--form.count] = '\0';
    scratch->size = start;
    return form.count ? form : (decimal_form){"0", 1, 1};
}

static void print_double(const printer *self, double value) {
    silt_buf *out = self->out;
    if (signbit(value)) silt_buf_add_char(out, '-');
    decimal_form form = shortest_form(fabs(value), out);
    static const char zeros[] = "000000000000000";
    if (form.point <= -MAX_PLAIN_DIGITS ||
        (form.point > MAX_PLAIN_DIGITS && form.count <= form.point)) {
        silt_buf_printf(out, "%c%s%se%d", form.digits[0], form.count > 1 ? "." : "",
                        form.digits + 1, form.point - 1);
    } else if (form.point <= 0) {
        silt_buf_printf(out, "0.%.*s%s", -form.point, zeros, form.digits);
    } else if (form.point < form.count) {
        silt_buf_printf(out, "%.*s.%s", form.point, form.digits, form.digits + form.point);
    } else {
        silt_buf_printf(out, "%s%.*s%s", form.digits, form.point - form.count, zeros,
                        self->style.marks_doubles ? ".0" : "");
    }
}

static void print_base64(const printer *self, silt_slice bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.size; at += 3) {
        if (at && at % BASE64_LINE_BYTES == 0) {
            silt_buf_add_text(self->out, self->style.escapes_base64_breaks ? "\\n" : "\n");
        }
        size_t size = SILT_MIN(bytes.size - at, 3);
        uint64_t bits = silt_big_endian(bytes.data + at, size) << (8 * (3 - size));
        char *group = memset(silt_buf_extend(self->out, 4), '=', 4);
        for (size_t i = 0; i <= size; i++) group[i] = digits[bits >> (18 - 6 * i) & 63];
    }
}

/* A length in groups of seven bits, and that many bytes. */
static silt_slice take_sized(silt_wire *wire) {
    uint64_t size = 0, byte = 0x80;
    for (int shift = 0; byte & 0x80 && shift < 35; shift += 7) {
        byte = silt_wire_int(wire, 1);
        size |= (byte & 0x7f) << shift;
    }
    return silt_wire_bytes(wire, size);
}

static bool print_decimal(const printer *self, silt_wire data) {
    int32_t precision = (int32_t)silt_wire_int(&data, 1), scale = (int32_t)silt_wire_int(&data, 1);
    if (precision < 1 || precision > MAX_DECIMAL_DIGITS || scale > precision) return false;
    silt_slice bytes = silt_wire_bytes(&data, silt_mysql_decimal_size(precision, scale));
    if (!data.failed) silt_mysql_decimal_print(bytes.data, precision, scale, self->out);
    return !data.failed;
}

/* A value of an SQL type that JSON lacks. */
static bool print_opaque(const printer *self, silt_wire *wire) {
    unsigned type = (unsigned)silt_wire_int(wire, 1);
    silt_wire data = silt_wire_of(take_sized(wire));
    if (type == SILT_WIRE_DECIMAL) return print_decimal(self, data);
    silt_buf_add_char(self->out, '"');
    if (type == SILT_WIRE_TIME) {
        silt_mysql_print_time(silt_mysql_unpack_time((int64_t)silt_wire_int(&data, 8)), 6,
                              self->out);
    } else if (type == SILT_WIRE_DATE) {
        int64_t packed = (int64_t)silt_wire_int(&data, 8);
        silt_mysql_print_date(silt_mysql_unpack_datetime(packed).date, self->out);
    } else if (type == SILT_WIRE_DATETIME || type == SILT_WIRE_TIMESTAMP) {
        int64_t packed = (int64_t)silt_wire_int(&data, 8);
        silt_mysql_print_datetime(silt_mysql_unpack_datetime(packed), self->out);
    } else {
        silt_buf_printf(self->out, "base64:type%u:", type);
        print_base64(self, silt_wire_rest(&data));
    }
    silt_buf_add_char(self->out, '"');
    return !data.failed;
}

static bool print_scalar(const printer *self, unsigned type, silt_wire *wire) {
    static const char *const literals[] = {"null", "true", "false"};
    if (type == LITERAL) {
        uint64_t literal = silt_wire_int(wire, 1);
        if (literal >= SILT_COUNT(literals)) return false;
        silt_buf_add_text(self->out, literals[literal]);
    } else if (type <= UINT64) {
        size_t size = type <= UINT16 ? 2 : type <= UINT32 ? 4 : 8, spare_bits = 64 - 8 * size;
        uint64_t bits = silt_wire_int(wire, size);
        bool is_signed = (type - INT16) % 2 == 0;
        silt_print_decimal(is_signed ? (silt_i128)((int64_t)(bits << spare_bits) >> spare_bits)
                                     : (silt_i128)bits,
                           0, self->out);
    } else if (type == DOUBLE) {
        uint64_t bits = silt_wire_int(wire, 8);
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        if (!isfinite(value)) return false;
        print_double(self, value);
    } else if (type == STRING) {
        print_string(self, take_sized(wire));
    } else {
        return type == OPAQUE && print_opaque(self, wire);
    }
    return true;
}

static bool print_value(printer *self, unsigned type, silt_wire wire);

/* What an offset points to lies past the entries, so every level of nesting is smaller. */
static silt_wire pointed_to(silt_slice container, uint64_t offset, uint64_t entries_size) {
    silt_wire wire = silt_wire_of(container);
    silt_wire_bytes(&wire, offset < entries_size ? UINT64_MAX : offset);
    return wire;
}

static bool print_container(printer *self, bool is_object, size_t width, silt_wire wire) {
    silt_wire keys = wire;
    uint64_t count = silt_wire_int(&keys, width), size = silt_wire_int(&keys, width);
    silt_slice container = silt_wire_bytes(&wire, size);
    uint64_t keys_size = is_object ? count * (width + 2) : 0;
    uint64_t entries_size = 2 * width + keys_size + count * (1 + width);
    if (keys.failed || wire.failed || entries_size > size || !count_read(self, entries_size))
        return false;
    silt_wire values = keys;
    silt_wire_bytes(&values, keys_size);

    silt_buf_add_char(self->out, is_object ? '{' : '[');
    for (uint64_t i = 0; i < count; i++) {
        if (i) silt_buf_add_text(self->out, ", ");
        if (is_object) {
            silt_wire key = pointed_to(container, silt_wire_int(&keys, width), entries_size);
            silt_slice name = silt_wire_bytes(&key, silt_wire_int(&keys, 2));
            if (key.failed || !count_read(self, name.size)) return false;
            print_string(self, name);
            silt_buf_add_text(self->out, ": ");
        }
        unsigned type = (unsigned)silt_wire_int(&values, 1);
        silt_wire value = silt_wire_of(silt_wire_bytes(&values, width));
        bool is_inline = type >= LITERAL && type <= (width == 4 ? UINT32 : UINT16);
        if (!is_inline) value = pointed_to(container, silt_wire_int(&value, width), entries_size);
        if (!print_value(self, type, value)) return false;
    }
    silt_buf_add_char(self->out, is_object ? '}' : ']');
    return true;
}

static bool print_value(printer *self, unsigned type, silt_wire wire) {
    const char *start = wire.at;
    if (type >= LITERAL) {
        return print_scalar(self, type, &wire) && !wire.failed &&
               (type <= UINT32 || count_read(self, (size_t)(wire.at - start)));
    }
    if (++self->depth > MAX_DEPTH) return false;
    bool is_large = type == LARGE_OBJECT || type == LARGE_ARRAY;
    bool is_sound = print_container(self, type <= LARGE_OBJECT, is_large ? 4 : 2, wire);
    self->depth--;
    return is_sound;
}

bool silt_mysql_json_print(silt_slice document, silt_mysql_json_style style, silt_buf *out) {
    /* What a NOT NULL column holds when it was given no value. */
    if (document.size == 0) {
        silt_buf_add_text(out, "null");
        return true;
    }
    printer self = {style, out, 0, document.size};
    silt_wire wire = silt_wire_of(document);
    unsigned type = (unsigned)silt_wire_int(&wire, 1);
    return print_value(&self, type, wire);
}
