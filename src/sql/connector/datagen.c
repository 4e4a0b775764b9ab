/* The connector `datagen`: from its options to a generator for each column. */
#include <float.h>

#include "column/text.h"
#include "source/datagen/supply.h"
#include "sql/connector/builtin.h"
#include "sql/connector/settings.h"

enum { DEFAULT_RATE = 10000, DEFAULT_TEXT_LENGTH = 100, DEFAULT_COLLECTION_LENGTH = 3 };
#define MAX_ROW_BYTES (64 * SILT_MIB)
#define MAX_PAST_MS (1000 * 365 * 86400000LL)

/* A column, or a part of one, whose options start with `prefix`. */
typedef struct {
    silt_settings *settings;
    const char *prefix;
    silt_buf key;
} field;

static void field_clear(field *f) {
    silt_buf_clear(&f->key);
}

/* Lent until the next call. */
static const char *key_of(field *f, const char *option) {
    f->key.size = 0;
    silt_buf_printf(&f->key, "%s.%s", f->prefix, option);
    return silt_buf_text(&f->key);
}

static int64_t most_of_integer(const silt_type *type) {
    return INT64_MAX >> (64 - 8 * silt_storage_width(type->storage));
}

static silt_status refuse_order(const field *f, const char *low, const char *high,
                                silt_error *err) {
    return silt_fail_cure(err, SILT_EINVALID, "set both, with the smaller one first",
                          "'%s.%s' is greater than '%s.%s'", f->prefix, low, f->prefix, high);
}

static silt_status read_sequence(field *f, silt_generator *g, silt_error *err) {
    const silt_type *type = g->type;
    if (type->kind == SILT_BOOLEAN || type->kind >= SILT_DATE) {
        SILT_AUTO_FREE char *expected = silt_sprintf("'random' for %s", silt_type_name(type));
        return silt_setting_refuse(f->settings, key_of(f, "kind"), expected, err);
    }
    int64_t most = INT64_MAX, least = INT64_MIN, start = 0, end = 0;
    if (silt_type_is_integer(type)) {
        most = most_of_integer(type);
        least = -most - 1;
    } else if (type->kind == SILT_DECIMAL && type->precision - type->scale < 19) {
        most = (int64_t)silt_pow10(type->precision - type->scale) - 1;
        least = -most;
    }
    SILT_TRY(silt_setting_int(f->settings, key_of(f, "start"), least, most, &start, err));
    SILT_TRY(silt_setting_int(f->settings, key_of(f, "end"), least, most, &end, err));
    const silt_options *options = &f->settings->endpoint->options;
    if (!silt_options_get(options, key_of(f, "start")) ||
        !silt_options_get(options, key_of(f, "end"))) {
        return silt_fail_cure(err, SILT_EINVALID, "give a sequence both a start and an end",
                              "the option '%s' is missing", f->key.data);
    }
    g->is_sequence = true;
    g->least = start;
    g->most = end;
    g->length = type->storage == SILT_BYTES ? 20 : 0;
    return start <= end ? SILT_OK : refuse_order(f, "start", "end", err);
}

static silt_status read_integer_range(field *f, silt_generator *g, silt_error *err) {
    int64_t limit = most_of_integer(g->type), least = -limit - 1, most = limit;
    SILT_TRY(silt_setting_int(f->settings, key_of(f, "min"), -limit - 1, limit, &least, err));
    SILT_TRY(silt_setting_int(f->settings, key_of(f, "max"), -limit - 1, limit, &most, err));
    g->least = least;
    g->most = most;
    return least <= most ? SILT_OK : refuse_order(f, "min", "max", err);
}

/* As in Flink, a bound beyond the type's own is moved to that. */
static silt_status read_decimal_bound(field *f, const char *option, const silt_type *type,
                                      silt_i128 *out, silt_error *err) {
    double rough = 0;
    SILT_TRY(silt_setting_double(f->settings, key_of(f, option), &rough, err));
    const char *text = silt_options_get(&f->settings->endpoint->options, f->key.data);
    if (!text) return SILT_OK;
    SILT_AUTO(silt_column) bound = silt_column_new(type, 1);
    *out = silt_value_parse(bound, silt_slice_of(text), NULL, err) == SILT_OK
               ? silt_column_int(bound, 0)
               : (silt_pow10(type->precision) - 1) * (rough < 0 ? -1 : 1);
    return SILT_OK;
}

static silt_status read_decimal_range(field *f, silt_generator *g, silt_error *err) {
    g->most = silt_pow10(g->type->precision) - 1;
    SILT_TRY(read_decimal_bound(f, "min", g->type, &g->least, err));
    SILT_TRY(read_decimal_bound(f, "max", g->type, &g->most, err));
    return g->least <= g->most ? SILT_OK : refuse_order(f, "min", "max", err);
}

static silt_status read_real_range(field *f, silt_generator *g, silt_error *err) {
    double limit = g->type->kind == SILT_FLOAT ? FLT_MAX : DBL_MAX;
    g->most_real = limit;
    SILT_TRY(silt_setting_double(f->settings, key_of(f, "min"), &g->least_real, err));
    SILT_TRY(silt_setting_double(f->settings, key_of(f, "max"), &g->most_real, err));
    g->least_real = SILT_MAX(g->least_real, -limit);
    g->most_real = SILT_MIN(g->most_real, limit);
    return g->least_real <= g->most_real ? SILT_OK : refuse_order(f, "min", "max", err);
}

static silt_status read_length(field *f, silt_generator *g, silt_error *err) {
    int64_t declared = g->type->precision;
    bool is_fixed = g->type->kind == SILT_CHAR || g->type->kind == SILT_BINARY;
    g->length = declared == SILT_UNBOUNDED ? DEFAULT_TEXT_LENGTH : declared;
    SILT_TRY(silt_setting_int(f->settings, key_of(f, "length"), is_fixed ? declared : 0, declared,
                              &g->length, err));
    return is_fixed ? SILT_OK
                    : silt_setting_bool(f->settings, key_of(f, "var-len"), &g->varies, err);
}

static silt_status read_random(field *f, silt_generator *g, silt_error *err);

static silt_generator *add_part(silt_generator *g, const silt_type *type) {
    SILT_PUSH(&g->parts, (silt_generator){.type = type});
    return &g->parts.items[g->parts.count - 1];
}

static silt_status read_part(field *f, silt_generator *g, const char *name, const silt_type *type,
                             silt_error *err) {
    SILT_LOCAL(field) part = {.settings = f->settings, .prefix = key_of(f, name)};
    return read_random(&part, add_part(g, type), err);
}

static silt_status read_nested(field *f, silt_generator *g, silt_error *err) {
    const silt_type *type = g->type;
    for (size_t i = 0; i < type->field_count; i++) {
        SILT_TRY(read_part(f, g, type->fields[i].name, type->fields[i].type, err));
    }
    if (type->kind == SILT_ROW) return SILT_OK;
    g->length = DEFAULT_COLLECTION_LENGTH;
    SILT_TRY(silt_setting_int(f->settings, key_of(f, "length"), 0, INT32_MAX, &g->length, err));
    if (type->kind == SILT_ARRAY) return read_part(f, g, "element", type->element, err);
    const silt_field *entry = type->element->fields;
    SILT_TRY(read_part(f, g, type->kind == SILT_MAP ? "key" : "element", entry[0].type, err));
    if (type->kind == SILT_MAP) return read_part(f, g, "value", entry[1].type, err);
    silt_generator *counts = add_part(g, entry[1].type);
    counts->least = 1;
    counts->most = 10;
    return SILT_OK;
}

static silt_status read_random(field *f, silt_generator *g, silt_error *err) {
    const silt_type *type = g->type;
    SILT_TRY(silt_setting_double(f->settings, key_of(f, "null-rate"), &g->null_rate, err));
    if (g->null_rate < 0 || g->null_rate > type->nullable) {
        return silt_setting_refuse(f->settings, f->key.data,
                                   type->nullable ? "from 0 to 1" : "0 for a type that is NOT NULL",
                                   err);
    }
    if (type->kind == SILT_BOOLEAN) g->most = 1;
    if (silt_type_is_integer(type)) return read_integer_range(f, g, err);
    if (silt_type_is_float(type)) return read_real_range(f, g, err);
    if (type->kind == SILT_DECIMAL) return read_decimal_range(f, g, err);
    if (type->storage == SILT_BYTES) return read_length(f, g, err);
    if (silt_type_is_nested(type)) return read_nested(f, g, err);
    if (!silt_type_is_timestamp(type)) return SILT_OK;
    SILT_TRY(silt_setting_duration(f->settings, key_of(f, "max-past"), &g->max_past_ms, err));
    if (g->max_past_ms <= MAX_PAST_MS) return SILT_OK;
    return silt_setting_refuse(f->settings, f->key.data, "at most 1000 years", err);
}

static silt_status read_column(silt_settings *settings, const char *name, silt_generator *g,
                               silt_error *err) {
    SILT_AUTO_FREE char *prefix = silt_sprintf("fields.%s", name);
    SILT_LOCAL(field) f = {.settings = settings, .prefix = prefix};
    int is_sequence = 0;
    SILT_TRY(silt_setting_choice(settings, key_of(&f, "kind"),
                                 (const char *[]){"random", "sequence", NULL}, &is_sequence, err));
    return is_sequence ? read_sequence(&f, g, err) : read_random(&f, g, err);
}

static silt_status open_supply(const silt_endpoint *endpoint, bool is_streaming, silt_supply **out,
                               silt_error *err) {
    SILT_TRY(silt_refuse_metadata(endpoint, err));
    SILT_LOCAL(silt_settings) settings = {.endpoint = endpoint};
    int64_t rate = DEFAULT_RATE, count = -1;
    SILT_TRY(silt_setting_int(&settings, "rows-per-second", 1, INT64_MAX, &rate, err));
    SILT_TRY(silt_setting_int(&settings, "number-of-rows", 0, INT64_MAX, &count, err));
    SILT_LOCAL(silt_generator) rows = {.type = endpoint->row};
    for (size_t i = 0; i < endpoint->row->field_count; i++) {
        const silt_field *column = &endpoint->row->fields[i];
        silt_generator *g = add_part(&rows, column->type);
        SILT_TRY(read_column(&settings, column->name, g, err));
        if (!g->is_sequence) continue;
        int64_t length = (int64_t)SILT_MIN(g->most - g->least + 1, INT64_MAX);
        if (count < 0 || length < count) count = length;
    }
    silt_settings_pass_over(&settings, (const char *[]){"scan.parallelism", NULL});
    SILT_TRY(silt_settings_finish(&settings, err));
    if (silt_generator_weight(&rows) > MAX_ROW_BYTES) {
        return silt_fail_cure(err, SILT_EINVALID, "set a smaller 'fields.NAME.length'",
                              "a generated row would be over the limit of 64 MiB");
    }
    if (!is_streaming && count < 0) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "give it 'number-of-rows', or SET 'execution.runtime-mode' = "
                              "'streaming';",
                              "it has no end, which batch mode needs");
    }
    *out = silt_datagen_supply(&rows, rate, count);
    return SILT_OK;
}

const silt_connector silt_datagen_connector = {.name = "datagen", .open_supply = open_supply};
