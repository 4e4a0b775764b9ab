#include "sql/connector/settings.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>

#include "base/log.h"
#include "base/map.h"
#include "base/suggest.h"

void silt_settings_clear(silt_settings *settings) {
    silt_strings_clear(&settings->known);
}

const char *silt_setting(silt_settings *settings, const char *key) {
    silt_strings_add(&settings->known, key);
    return silt_options_get(&settings->endpoint->options, key);
}

silt_status silt_setting_refuse(const silt_settings *settings, const char *key,
                                const char *expected, silt_error *err) {
    const char *typed = silt_options_get(&settings->endpoint->written, key);
    return silt_fail(err, SILT_EINVALID, "'%s' = '%s': must be %s", key, typed ? typed : "",
                     expected);
}

silt_status silt_setting_bool(silt_settings *settings, const char *key, bool *out,
                              silt_error *err) {
    const char *text = silt_setting(settings, key);
    if (!text || silt_parse_bool(text, out, err) == SILT_OK) return SILT_OK;
    return silt_setting_refuse(settings, key, "true or false", err);
}

silt_status silt_setting_int(silt_settings *settings, const char *key, int64_t least, int64_t most,
                             int64_t *out, silt_error *err) {
    const char *text = silt_setting(settings, key);
    if (!text || (silt_parse_int(text, out, err) == SILT_OK && *out >= least && *out <= most)) {
        return SILT_OK;
    }
    SILT_AUTO_FREE char *expected =
        most < INT64_MAX ? silt_sprintf("a whole number from %" PRId64 " to %" PRId64, least, most)
        : least > INT64_MIN ? silt_sprintf("a whole number, at least %" PRId64, least)
                            : silt_strdup("a whole number of 64 bits");
    return silt_setting_refuse(settings, key, expected, err);
}

silt_status silt_setting_double(silt_settings *settings, const char *key, double *out,
                                silt_error *err) {
    const char *text = silt_setting(settings, key);
    if (!text) return SILT_OK;
    char *end = NULL;
    *out = strtod(text, &end);
    if (end != text && !silt_slice_trim(silt_slice_of(end)).size && isfinite(*out)) return SILT_OK;
    return silt_setting_refuse(settings, key, "a number", err);
}

silt_status silt_setting_duration(silt_settings *settings, const char *key, int64_t *out_ms,
                                  silt_error *err) {
    const char *text = silt_setting(settings, key);
    if (!text || silt_parse_duration(text, out_ms, err) == SILT_OK) return SILT_OK;
    return silt_setting_refuse(settings, key, "a duration, such as 500ms, 10s, 5min, 1h or 7d",
                               err);
}

silt_status silt_setting_size(silt_settings *settings, const char *key, int64_t *out_bytes,
                              silt_error *err) {
    const char *text = silt_setting(settings, key);
    if (!text || silt_parse_size(text, out_bytes, err) == SILT_OK) return SILT_OK;
    return silt_setting_refuse(settings, key, "a size, such as 128mb", err);
}

silt_status silt_setting_choice(silt_settings *settings, const char *key,
                                const char *const *choices, int *out, silt_error *err) {
    const char *text = silt_setting(settings, key);
    if (!text) return SILT_OK;
    SILT_LOCAL(silt_buf) expected = {0};
    for (int i = 0; choices[i]; i++) {
        if (silt_slice_is_word(silt_slice_trim(silt_slice_of(text)), choices[i])) {
            *out = i;
            return SILT_OK;
        }
        silt_buf_printf(&expected, "%s'%s'", !i ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    }
    return silt_setting_refuse(settings, key, silt_buf_text(&expected), err);
}

/* A statement may open its table several times. */
static bool is_new(const char *warning) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static silt_map given;
    pthread_mutex_lock(&lock);
    bool was_given = silt_map_has(&given, warning);
    silt_map_mark(&given, warning);
    pthread_mutex_unlock(&lock);
    return !was_given;
}

void silt_settings_pass_over(silt_settings *settings, const char *const *keys) {
    for (; *keys; keys++) {
        if (!silt_setting(settings, *keys)) continue;
        SILT_AUTO_FREE char *warning =
            silt_sprintf("%s: the option '%s' only tunes Flink, and has no effect here",
                         settings->endpoint->name, *keys);
        if (is_new(warning)) silt_log(SILT_LOG_WARN, "%s", warning);
    }
}

static void list_options(const silt_strings *known, silt_error *err) {
    SILT_LOCAL(silt_buf) list = {0};
    SILT_EACH(key, known) {
        if (list.size + strlen(*key) > sizeof err->cure - 64) {
            silt_buf_add_text(&list, ", ...");
            break;
        }
        silt_buf_printf(&list, "%s%s", list.size ? ", " : "", *key);
    }
    silt_error_cure(err, "the options here are %s", silt_buf_text(&list));
}

silt_status silt_settings_finish(const silt_settings *settings, silt_error *err) {
    SILT_EACH(option, &settings->endpoint->options) {
        if (silt_strings_find(&settings->known, option->key) >= 0) continue;
        silt_error_format(err, SILT_EINVALID, "the connector '%s' has no option '%s'",
                          settings->endpoint->connector->name, option->key);
        silt_suggestion near = {.typed = option->key};
        SILT_EACH(key, &settings->known) silt_suggestion_offer(&near, *key);
        if (near.best) {
            silt_error_cure(err, "did you mean '%s'?", near.best);
        } else {
            list_options(&settings->known, err);
        }
        return SILT_EINVALID;
    }
    return SILT_OK;
}

silt_status silt_refuse_metadata(const silt_endpoint *endpoint, silt_error *err) {
    if (!endpoint->metadata.count) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "declare the column without METADATA",
                          "the connector '%s' has no metadata for the column `%s`",
                          endpoint->connector->name, endpoint->metadata.items[0].key);
}

silt_status silt_refuse_overwrite(const silt_endpoint *endpoint, silt_insertion insertion,
                                  silt_error *err) {
    if (!insertion.overwrites) return SILT_OK;
    return silt_fail_cure(err, SILT_EUNSUPPORTED, "use INSERT INTO",
                          "the connector '%s' does not support INSERT OVERWRITE",
                          endpoint->connector->name);
}
