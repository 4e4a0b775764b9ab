#include "base/options.h"

#include <errno.h>

static silt_option *find(const silt_options *options, const char *key) {
    SILT_EACH(option, options) {
        if (strcmp(option->key, key) == 0) return option;
    }
    return NULL;
}

const char *silt_options_get(const silt_options *options, const char *key) {
    const silt_option *option = find(options, key);
    return option ? option->value : NULL;
}

void silt_options_set(silt_options *options, const char *key, const char *value) {
    char *copy = silt_strdup(value);
    silt_option *option = find(options, key);
    if (option) {
        free(option->value);
        option->value = copy;
    } else {
        SILT_PUSH(options, (silt_option){silt_strdup(key), copy});
    }
}

void silt_options_set_all(silt_options *options, const silt_options *from) {
    SILT_EACH(option, from) silt_options_set(options, option->key, option->value);
}

void silt_options_remove(silt_options *options, const char *key) {
    silt_option *option = find(options, key);
    if (!option) return;
    free(option->key);
    free(option->value);
    options->count--;
    memmove(option, option + 1,
            (size_t)(options->items + options->count - option) * sizeof *option);
}

void silt_options_clear(silt_options *options) {
    SILT_EACH(option, options) {
        free(option->key);
        free(option->value);
    }
    SILT_VEC_CLEAR(options);
}

silt_status silt_parse_bool(const char *text, bool *out, silt_error *err) {
    silt_slice word = silt_slice_trim(silt_slice_of(text));
    *out = silt_slice_is_word(word, "true");
    if (*out || silt_slice_is_word(word, "false")) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "write true or false", "'%s' is not a boolean", text);
}

/* Splits "12 kb" into its number and what follows. */
static bool split_number(const char *text, int64_t *number, silt_slice *rest) {
    char *end = NULL;
    errno = 0;
    *number = strtoll(text, &end, 10);
    *rest = silt_slice_trim(silt_slice_of(end));
    return end != text && errno == 0;
}

silt_status silt_parse_int(const char *text, int64_t *out, silt_error *err) {
    silt_slice rest;
    if (split_number(text, out, &rest) && rest.size == 0) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "'%s' is not a whole number", text);
}

typedef struct {
    int64_t factor;
    const char *names[6];
} unit;

static bool parse_with_unit(const char *text, const unit *units, size_t count, int64_t *out) {
    int64_t number = 0;
    silt_slice name;
    if (!split_number(text, &number, &name) || number < 0) return false;
    for (size_t i = 0; i < count; i++) {
        for (size_t n = 0; n < SILT_COUNT(units[i].names) && units[i].names[n]; n++) {
            if (silt_slice_is_word(name, units[i].names[n])) {
                return !__builtin_mul_overflow(number, units[i].factor, out);
            }
        }
    }
    return false;
}

silt_status silt_parse_size(const char *text, int64_t *out_bytes, silt_error *err) {
    static const unit units[] = {
        {1, {"", "b", "bytes"}},
        {1LL << 10, {"k", "kb", "kib", "kibibytes"}},
        {1LL << 20, {"m", "mb", "mib", "mebibytes"}},
        {1LL << 30, {"g", "gb", "gib", "gibibytes"}},
        {1LL << 40, {"t", "tb", "tib", "tebibytes"}},
    };
    if (parse_with_unit(text, units, SILT_COUNT(units), out_bytes)) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "write a whole number and a unit, such as 256mb",
                          "'%s' is not a size", text);
}

silt_status silt_parse_duration(const char *text, int64_t *out_ms, silt_error *err) {
    static const unit units[] = {
        {1, {"", "ms", "milli", "millis", "millisecond", "milliseconds"}},
        {1000, {"s", "sec", "secs", "second", "seconds"}},
        {60000, {"m", "min", "mins", "minute", "minutes"}},
        {3600000, {"h", "hour", "hours"}},
        {86400000, {"d", "day", "days"}},
    };
    if (parse_with_unit(text, units, SILT_COUNT(units), out_ms)) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID,
                          "write a whole number and a unit, such as 500ms, 10s, 5min, 1h or 7d",
                          "'%s' is not a duration", text);
}
