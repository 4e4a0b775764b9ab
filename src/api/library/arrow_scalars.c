/* Arrow's formats for values that are not nested. */

#include "api/library/arrow_import.h"
#include "api/library/values.h"
#include "base/calendar.h"
#include "base/utf8.h"

typedef struct layout layout;

struct layout {
    silt_status (*put)(const layout *l, int64_t index, silt_column *into, silt_error *err);
    silt_value_family fits;
    size_t width; /* of a value or an offset */
    bool is_unsigned;
    int32_t scale; /* the decimals of a number, or of a time's unit; -1 for days */
    const struct ArrowArray *array;
};

silt_i128 silt_arrow_integer(const void *buffer, int64_t index, size_t width, bool is_signed) {
    const uint8_t *bytes = (const uint8_t *)buffer + (size_t)index * width;
    int32_t narrow;
    int64_t wide;
    if (is_signed && width == sizeof narrow) return memcpy(&narrow, bytes, sizeof narrow), narrow;
    if (is_signed && width == sizeof wide) return memcpy(&wide, bytes, sizeof wide), wide;
    silt_i128 value = is_signed && bytes[width - 1] >= 0x80 ? -1 : 0;
    memcpy(&value, bytes, width);
    return value;
}

static silt_i128 integer_at(const layout *l, int64_t index) {
    return silt_arrow_integer(l->array->buffers[1], index, l->width, !l->is_unsigned);
}

static silt_status put_bit(const layout *l, int64_t index, silt_column *into, silt_error *err) {
    (void)err;
    silt_column_add_int(into, ((const uint8_t *)l->array->buffers[1])[index / 8] >> index % 8 & 1);
    return SILT_OK;
}

static silt_status put_exact(const layout *l, int64_t index, silt_column *into, silt_error *err) {
    return silt_put_exact(into, integer_at(l, index), l->scale, err);
}

static silt_status put_real(const layout *l, int64_t index, silt_column *into, silt_error *err) {
    union {
        float narrow;
        double wide;
    } value = {0};
    memcpy(&value, (const char *)l->array->buffers[1] + (size_t)index * l->width, l->width);
    return silt_put_real(into, l->width == sizeof(float) ? value.narrow : value.wide, err);
}

static silt_status put_time(const layout *l, int64_t index, silt_column *into, silt_error *err) {
    int64_t count = (int64_t)integer_at(l, index);
    if (l->scale < 0) return silt_put_moment(into, (silt_moment){count * SILT_DAY_SECONDS, 0}, err);
    int64_t per_second = (int64_t)silt_pow10(l->scale);
    int64_t nanos = silt_floor_mod(count, per_second) * (SILT_SECOND_NANOS / per_second);
    return silt_put_moment(into, (silt_moment){silt_floor_div(count, per_second), (int32_t)nanos},
                           err);
}

static silt_status put_range(const void *buffer, silt_i128 start, silt_i128 size, silt_column *into,
                             silt_error *err) {
    if (start < 0 || size < 0 || (size && !buffer)) {
        return silt_fail(err, SILT_EUSAGE, "the Arrow array has a value outside its buffers");
    }
    return silt_put_bytes(
        into, (silt_slice){size ? (const char *)buffer + (size_t)start : "", (size_t)size}, err);
}

static silt_status put_varying(const layout *l, int64_t index, silt_column *into, silt_error *err) {
    silt_i128 start = integer_at(l, index);
    return put_range(l->array->buffers[2], start, integer_at(l, index + 1) - start, into, err);
}

static silt_status put_fixed(const layout *l, int64_t index, silt_column *into, silt_error *err) {
    return put_range(l->array->buffers[1], (silt_i128)index * (silt_i128)l->width,
                     (silt_i128)l->width, into, err);
}

/* A view is a size and up to 12 bytes, or a size, a prefix, a buffer's number and an offset. */
static silt_status put_view(const layout *l, int64_t index, silt_column *into, silt_error *err) {
    int32_t view[4];
    memcpy(view, (const char *)l->array->buffers[1] + (size_t)index * sizeof view, sizeof view);
    if (view[0] <= 12) return put_range(&view[1], 0, view[0], into, err);
    bool exists = view[2] >= 0 && view[2] < l->array->n_buffers - 3;
    return put_range(exists ? l->array->buffers[2 + view[2]] : NULL, view[3], view[0], into, err);
}

static const struct {
    const char *format;
    layout layout;
} plain_formats[] = {
    {"b", {.put = put_bit, .fits = SILT_FAMILY_BOOLEAN}},
#define NUMBER(put_, width_, ...)                                                                  \
    {.put = (put_), .fits = SILT_FAMILY_NUMBER, .width = (width_), __VA_ARGS__}
    {"c", NUMBER(put_exact, 1)},
    {"s", NUMBER(put_exact, 2)},
    {"i", NUMBER(put_exact, 4)},
    {"l", NUMBER(put_exact, 8)},
    {"C", NUMBER(put_exact, 1, .is_unsigned = true)},
    {"S", NUMBER(put_exact, 2, .is_unsigned = true)},
    {"I", NUMBER(put_exact, 4, .is_unsigned = true)},
    {"L", NUMBER(put_exact, 8, .is_unsigned = true)},
    {"f", NUMBER(put_real, 4)},
    {"g", NUMBER(put_real, 8)},
#define BYTES(put_, width_) {.put = (put_), .fits = SILT_FAMILY_BYTES, .width = (width_)}
    {"u", BYTES(put_varying, 4)},
    {"z", BYTES(put_varying, 4)},
    {"U", BYTES(put_varying, 8)},
    {"Z", BYTES(put_varying, 8)},
    {"vu", BYTES(put_view, 16)},
    {"vz", BYTES(put_view, 16)},
#define TIME(family_, width_, scale_)                                                              \
    {.put = put_time, .fits = (family_), .width = (width_), .scale = (scale_)}
    {"tdD", TIME(SILT_FAMILY_DATE, 4, -1)},
    {"tdm", TIME(SILT_FAMILY_DATE, 8, 3)},
    {"tts", TIME(SILT_FAMILY_TIME, 4, 0)},
    {"ttm", TIME(SILT_FAMILY_TIME, 4, 3)},
    {"ttu", TIME(SILT_FAMILY_TIME, 8, 6)},
    {"ttn", TIME(SILT_FAMILY_TIME, 8, 9)},
};

/* Reads the numbers of "d:10,2" or "w:16", and gives how many there are. */
static size_t read_parameters(const char *format, long *out, size_t most) {
    size_t count = 0;
    for (char *end = (char *)format + 1; count < most && *end == (count ? ',' : ':');) {
        out[count++] = strtol(end + 1, &end, 10);
    }
    return count;
}

/* Its `put` is NULL for a format that Silt does not read. */
static layout layout_of(const char *format) {
    static const char units[] = "smun";
    for (size_t i = 0; i < SILT_COUNT(plain_formats); i++) {
        if (strcmp(format, plain_formats[i].format) == 0) return plain_formats[i].layout;
    }
    const char *unit =
        silt_starts_with(format, "ts") && format[2] ? strchr(units, format[2]) : NULL;
    if (unit && format[3] == ':') {
        return (layout)TIME(format[4] ? SILT_FAMILY_INSTANT : SILT_FAMILY_WALL_CLOCK, 8,
                            (int32_t)(unit - units) * 3);
    }
    long numbers[] = {0, 0, 128};
    size_t count = *format ? read_parameters(format, numbers, SILT_COUNT(numbers)) : 0;
    if (*format == 'w' && count == 1 && numbers[0] > 0)
        return (layout)BYTES(put_fixed, (size_t)numbers[0]);
    bool is_narrow = numbers[2] == 32 || numbers[2] == 64 || numbers[2] == 128;
    if (*format == 'd' && count >= 2 && is_narrow && numbers[1] >= 0 && numbers[1] <= 38) {
        return (layout)NUMBER(put_exact, (size_t)numbers[2] / 8, .scale = (int32_t)numbers[1]);
    }
    return (layout){0};
}

/* The usual case, of neighbouring values that the column holds as Arrow does. These add nothing
 * unless they take them all, and leave it to `put` to say what is wrong. */

static bool are_neighbours(silt_arrow_choice from) {
    bool are = from.count && from.rows[0] >= 0;
    for (size_t i = 0; i < from.count; i++) are &= from.rows[i] == from.rows[0] + (int64_t)i;
    return are;
}

static bool add_same_numbers(const layout *l, int64_t first, size_t count, silt_column *into) {
    const silt_type *type = into->type;
    bool is_same = l->put == put_real ? silt_type_is_float(type)
                                      : l->put == put_exact && silt_type_is_integer(type) &&
                                            !l->is_unsigned && l->scale == 0;
    if (!is_same || l->width != silt_storage_width(type->storage)) return false;
    memcpy((char *)into->values + into->length * l->width,
           (const char *)l->array->buffers[1] + (size_t)first * l->width, count * l->width);
    into->length += count;
    return true;
}

static bool add_ascii(const layout *l, int64_t first, size_t count, silt_column *into) {
    if (l->put != put_varying || !l->array->buffers[2]) return false;
    int64_t start = (int64_t)integer_at(l, first), end = start,
            *offsets = into->offsets + into->length;
    for (size_t i = 1; i <= count; i++) {
        int64_t next = (int64_t)integer_at(l, first + (int64_t)i);
        if (start < 0 || next < end || next - start > INT32_MAX) return false;
        end = next;
        offsets[i] = offsets[0] + (end - start);
    }
    silt_slice all = {(const char *)l->array->buffers[2] + start, (size_t)(end - start)};
    if (silt_type_is_text(into->type) && !silt_is_ascii(all)) return false;
    silt_buf_reserve(&into->bytes, all.size + SILT_SLACK);
    silt_buf_add_slice(&into->bytes, all);
    into->length += count;
    return true;
}

silt_status silt_arrow_import_scalars(silt_arrow_choice from, silt_column *into, silt_error *err) {
    layout l = layout_of(from.schema->format);
    l.array = from.array;
    if (!l.put || !(l.fits & silt_family_of(into->type))) {
        return silt_arrow_fail_format(from.schema->format, into->type, err);
    }
    SILT_TRY(silt_arrow_check_buffers(from.array, l.put == put_varying ? 3 : 2, err));
    silt_column_reserve(into, from.count);
    if (are_neighbours(from) && (add_same_numbers(&l, from.rows[0], from.count, into) ||
                                 add_ascii(&l, from.rows[0], from.count, into))) {
        return SILT_OK;
    }
    for (size_t i = 0; i < from.count; i++) {
        if (from.rows[i] < 0) {
            silt_column_add_null(into);
        } else {
            SILT_TRY(l.put(&l, from.rows[i], into, err));
        }
    }
    return SILT_OK;
}
