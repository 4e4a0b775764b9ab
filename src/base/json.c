#include "base/json.h"

#include "base/utf8.h"

silt_status silt_json_parse(silt_slice text, json_t **out, silt_error *err) {
    json_error_t problem;
    SILT_AUTO(json_t) json = json_loadb(text.data, text.size, 0, &problem);
    if (!json) {
        return silt_fail(err, SILT_ECORRUPT, "invalid JSON at line %d: %s", problem.line,
                         problem.text);
    }
    if (!json_is_object(json)) return silt_fail(err, SILT_ECORRUPT, "not a JSON object");
    *out = SILT_TAKE(json);
    return SILT_OK;
}

static int add_to_buf(const char *text, size_t size, void *buf) {
    silt_buf_add(buf, text, size);
    return 0;
}

void silt_json_print(const json_t *json, size_t flags, silt_buf *out) {
    int failed = json_dump_callback(json, add_to_buf, out, flags | JSON_ENCODE_ANY);
    SILT_ASSERT(!failed);
}

const char *silt_json_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

int64_t silt_json_int(const json_t *object, const char *key, int64_t fallback) {
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : fallback;
}

silt_status silt_json_to_strings(const json_t *array, silt_strings *out, silt_error *err) {
    if (!array || json_is_null(array)) return SILT_OK;
    if (!json_is_array(array)) return silt_fail(err, SILT_ECORRUPT, "expected a list of strings");
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (!text) return silt_fail(err, SILT_ECORRUPT, "item %zu is not a string", i);
        silt_strings_add(out, text);
    }
    return SILT_OK;
}

silt_status silt_json_to_options(const json_t *object, silt_options *out, silt_error *err) {
    if (!object || json_is_null(object)) return SILT_OK;
    if (!json_is_object(object)) return silt_fail(err, SILT_ECORRUPT, "expected a map of strings");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, key, value) {
        if (!json_is_string(value)) {
            return silt_fail(err, SILT_ECORRUPT, "the value of '%s' is not a string", key);
        }
        silt_options_set(out, key, json_string_value(value));
    }
    return SILT_OK;
}

json_t *silt_json_of_strings(const silt_strings *strings) {
    SILT_AUTO(json_t) array = json_array();
    SILT_EACH(text, strings) {
        if (json_array_append_new(array, json_string(*text)) != 0) return NULL;
    }
    return SILT_TAKE(array);
}

json_t *silt_json_of_options(const silt_options *options) {
    SILT_AUTO(json_t) object = json_object();
    SILT_EACH(option, options) {
        if (json_object_set_new(object, option->key, json_string(option->value)) != 0) return NULL;
    }
    return SILT_TAKE(object);
}

json_t *silt_json_of_text(const char *text) {
    if (!text) return json_null();
    silt_slice all = silt_slice_of(text);
    SILT_LOCAL(silt_buf) valid = {0};
    for (size_t at = 0; at < all.size;) {
        int32_t c = silt_utf8_next(all, &at);
        silt_utf8_add(&valid, c < 0 ? 0xFFFD : (uint32_t)c);
    }
    return json_string(silt_buf_text(&valid));
}
