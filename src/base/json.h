/* Scoped ownership and checked access for jansson's values. */
#pragma once

#include <jansson.h>

#include "base/options.h"

static inline void json_t_free(json_t *json) {
    json_decref(json);
}
SILT_DEFINE_AUTO(json_t);

/* Fails with SILT_ECORRUPT unless the text is one JSON object. */
SILT_CHECKED silt_status silt_json_parse(silt_slice text, json_t **out, silt_error *err);
void silt_json_print(const json_t *json, size_t flags, silt_buf *out);

/* A member that is absent or of another type gives NULL, or `fallback`. */
const char *silt_json_text(const json_t *object, const char *key);
int64_t silt_json_int(const json_t *object, const char *key, int64_t fallback);

/* These fail on a value of another shape, and take an absent or null one as empty. */
SILT_CHECKED silt_status silt_json_to_strings(const json_t *array, silt_strings *out,
                                              silt_error *err);
SILT_CHECKED silt_status silt_json_to_options(const json_t *object, silt_options *out,
                                              silt_error *err);

/* NULL if a text is not UTF-8. */
json_t *silt_json_of_strings(const silt_strings *strings);
json_t *silt_json_of_options(const silt_options *options);

/* For a message or a name, which may hold any bytes: bad ones become U+FFFD, and NULL null. */
json_t *silt_json_of_text(const char *text);
