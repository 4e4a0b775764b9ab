#include "source/datagen/generator.h"

#include <endian.h>

#include "base/calendar.h"
#include "base/map.h"
#include "column/text.h"

/* The rows to make. */
typedef struct {
    uint64_t seed, first;
    size_t count;
    int64_t now_ms;
} stretch;

/* A generator's streams of numbers. Those of its parts follow. */
enum { VALUES, HIGH_BITS, LENGTHS, NULLS, PARTS };

void silt_generator_clear(silt_generator *generator) {
    SILT_EACH(part, &generator->parts) silt_generator_clear(part);
    SILT_VEC_CLEAR(&generator->parts);
}

double silt_generator_weight(const silt_generator *generator) {
    double parts = generator->type->storage == SILT_BYTES;
    SILT_EACH(part, &generator->parts) parts += silt_generator_weight(part);
    if (generator->type->kind == SILT_ROW) return parts + 1;
    return (double)silt_storage_width(generator->type->storage) + parts * (double)generator->length;
}

/* From 0 to `span`, both included. */
static inline uint64_t up_to(uint64_t bits, uint64_t span) {
    return (uint64_t)(((silt_u128)bits * span + bits) >> 64);
}

static inline double fraction_of(uint64_t bits) {
    return (double)(bits >> 11) * 0x1p-53;
}

#define FILL(type, value)                                                                          \
    do {                                                                                           \
        type *values = SILT_VALUES(type, out);                                                     \
        for (size_t i = 0; i < s.count; i++) values[i] = (type)(value);                            \
        out->length = s.count;                                                                     \
    } while (0)

#define FILL_INTEGERS(value)                                                                       \
    switch (g->type->storage) {                                                                    \
    case SILT_I8: FILL(int8_t, value); break;                                                      \
    case SILT_I16: FILL(int16_t, value); break;                                                    \
    case SILT_I32: FILL(int32_t, value); break;                                                    \
    default: FILL(int64_t, value); break;                                                          \
    }

static void count_up(const silt_generator *g, stretch s, silt_column *out) {
    uint64_t start = (uint64_t)g->least + s.first;
    if (silt_type_is_integer(g->type)) {
        FILL_INTEGERS(start + i)
        return;
    }
    for (size_t i = 0; i < s.count; i++) {
        int64_t value = (int64_t)(start + i);
        if (silt_type_is_float(g->type)) {
            silt_column_add_float(out, (double)value);
        } else if (silt_type_is_text(g->type)) {
            silt_print_decimal(value, 0, &out->bytes);
            silt_column_end_value(out);
        } else if (silt_type_is_binary(g->type)) {
            uint64_t bytes = htobe64((uint64_t)value);
            silt_column_add_bytes(out, (silt_slice){(const char *)&bytes, sizeof bytes});
        } else {
            silt_column_add_int(out, value * silt_pow10(g->type->scale));
        }
    }
}

static void draw_integers(const silt_generator *g, stretch s, silt_column *out) {
    uint64_t seed = silt_draw(s.seed, VALUES);
    silt_u128 span = (silt_u128)g->most - (silt_u128)g->least;
    if (g->type->storage == SILT_I128) {
        uint64_t high = silt_draw(s.seed, HIGH_BITS);
        FILL(silt_i128, (silt_u128)g->least + ((silt_u128)silt_draw(high, s.first + i) << 64 |
                                               silt_draw(seed, s.first + i)) %
                                                  (span + 1));
        return;
    }
    uint64_t least = (uint64_t)g->least;
    FILL_INTEGERS(least + up_to(silt_draw(seed, s.first + i), (uint64_t)span))
}

static void draw_reals(const silt_generator *g, stretch s, silt_column *out) {
    uint64_t seed = silt_draw(s.seed, VALUES);
    for (size_t i = 0; i < s.count; i++) {
        double share = fraction_of(silt_draw(seed, s.first + i));
        double value = g->least_real * (1 - share) + g->most_real * share;
        silt_column_add_float(out, SILT_MIN(SILT_MAX(value, g->least_real), g->most_real));
    }
}

static void draw_bytes(const silt_generator *g, stretch s, silt_column *out) {
    uint64_t seed = silt_draw(s.seed, VALUES), lengths = silt_draw(s.seed, LENGTHS);
    bool is_text = silt_type_is_text(g->type);
    size_t step = is_text ? 16 : 8;
    silt_buf_reserve(&out->bytes, s.count * (size_t)g->length + step);
    for (size_t i = 0; i < s.count; i++) {
        size_t size = (size_t)g->length;
        if (g->varies && size) size = 1 + up_to(silt_draw(lengths, s.first + i), size - 1);
        uint64_t row_seed = silt_draw(seed, s.first + i);
        char *bytes = silt_buf_extend(&out->bytes, size);
        for (size_t at = 0; at < size; at += step) {
            uint64_t bits = at ? silt_draw(row_seed, at) : row_seed;
            if (!is_text) memcpy(bytes + at, &bits, sizeof bits);
            for (size_t n = at; is_text && n < SILT_MIN(size, at + step); n++, bits >>= 4) {
                bytes[n] = "0123456789abcdef"[bits & 15];
            }
        }
        silt_column_end_value(out);
    }
}

/* As in Flink, a TIMESTAMP is the time in UTC, while DATE and TIME are the machine's. */
static void read_clock(const silt_generator *g, stretch s, silt_column *out) {
    if (!silt_type_is_timestamp(g->type)) {
        int64_t local = s.now_ms + silt_zone_offset(silt_zone_local(), s.now_ms / 1000) * 1000LL;
        int64_t day = SILT_DAY_SECONDS * 1000;
        int64_t unit = (int64_t)silt_pow10(3 - SILT_MIN(g->type->precision, 3));
        FILL(int32_t, g->type->kind == SILT_DATE ? local / day : local % day / unit * unit);
        return;
    }
    uint64_t seed = silt_draw(s.seed, VALUES);
    for (size_t i = 0; i < s.count; i++) {
        int64_t ms =
            s.now_ms - (int64_t)up_to(silt_draw(seed, s.first + i), (uint64_t)g->max_past_ms);
        silt_column_add_moment(out, (silt_moment){silt_floor_div(ms, 1000),
                                                  (int32_t)silt_floor_mod(ms, 1000) * 1000000});
    }
}

static silt_column *generate_part(const silt_generator *g, size_t index, stretch s, size_t each) {
    return silt_generate(&g->parts.items[index], silt_draw(s.seed, PARTS + index), s.first * each,
                         s.count * each, s.now_ms);
}

static void replace_child(silt_column *column, size_t index, silt_column *child) {
    silt_column_free(column->children[index]);
    column->children[index] = child;
}

/* A key that is drawn twice makes one entry. */
static void draw_maps(const silt_generator *g, stretch s, silt_column *out) {
    size_t each = (size_t)g->length;
    SILT_AUTO(silt_column) keys = generate_part(g, 0, s, each);
    SILT_AUTO(silt_column) values = generate_part(g, 1, s, each);
    SILT_LOCAL(silt_buf) key = {0};
    silt_column *entries = out->children[0];
    for (size_t row = 0; row < s.count; row++) {
        SILT_LOCAL(silt_map) seen = {0};
        for (size_t i = row * each; i < (row + 1) * each; i++) {
            key.size = 0;
            silt_value_print_json(keys, i, NULL, &key);
            if (silt_map_has(&seen, silt_buf_text(&key))) continue;
            silt_map_mark(&seen, key.data);
            silt_column_add_range(entries->children[0], keys, i, 1);
            silt_column_add_range(entries->children[1], values, i, 1);
            silt_column_end_value(entries);
        }
        silt_column_end_value(out);
    }
}

static void draw_nested(const silt_generator *g, stretch s, silt_column *out) {
    if (g->type->kind == SILT_ROW) {
        for (size_t i = 0; i < g->parts.count; i++)
            replace_child(out, i, generate_part(g, i, s, 1));
        out->length = s.count;
    } else if (g->type->kind == SILT_ARRAY) {
        replace_child(out, 0, generate_part(g, 0, s, (size_t)g->length));
        for (size_t i = 0; i <= s.count; i++) out->offsets[i] = (int64_t)i * g->length;
        out->length = s.count;
    } else {
        draw_maps(g, s, out);
    }
}

static silt_column *with_nulls(const silt_generator *g, stretch s, const silt_column *values) {
    uint64_t seed = silt_draw(s.seed, NULLS);
    silt_column *out = silt_column_new(g->type, s.count);
    for (size_t i = 0; i < s.count; i++) {
        if (fraction_of(silt_draw(seed, s.first + i)) >= g->null_rate) continue;
        silt_column_add_range(out, values, out->length, i - out->length);
        silt_column_add_null(out);
    }
    silt_column_add_range(out, values, out->length, s.count - out->length);
    return out;
}

silt_column *silt_generate(const silt_generator *generator, uint64_t seed, uint64_t first_row,
                           size_t count, int64_t now_ms) {
    const silt_type *type = generator->type;
    stretch s = {seed, first_row, count, now_ms};
    SILT_AUTO(silt_column) out = silt_column_new(type, count);
    if (generator->is_sequence) {
        count_up(generator, s, out);
    } else if (silt_type_is_nested(type)) {
        draw_nested(generator, s, out);
    } else if (type->storage == SILT_BYTES) {
        draw_bytes(generator, s, out);
    } else if (silt_type_is_float(type)) {
        draw_reals(generator, s, out);
    } else if (type->kind >= SILT_DATE) {
        read_clock(generator, s, out);
    } else {
        draw_integers(generator, s, out);
    }
    return generator->null_rate > 0 ? with_nulls(generator, s, out) : SILT_TAKE(out);
}
