/* JSON in requests and answers. */
#include "server/http/http.h"

silt_status silt_inbound_json(const silt_inbound *request, json_t **out, silt_error *err) {
    silt_slice text = silt_slice_trim(request->body).size ? request->body : silt_slice_of("{}");
    json_error_t fault;
    SILT_AUTO(json_t) json = json_loadb(text.data, text.size, 0, &fault);
    /* The parser's own message would quote the text, which may be a password. */
    if (!json_is_object(json)) {
        return silt_fail_cure(err, SILT_EINVALID, "send one, in UTF-8 and without \\u0000",
                              "the body is not a JSON object (at byte %d)",
                              json ? 0 : fault.position);
    }
    *out = SILT_TAKE(json);
    return SILT_OK;
}

static const json_t *member(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

silt_status silt_member_text(const json_t *object, const char *key, const char **out,
                             silt_error *err) {
    const json_t *value = member(object, key);
    if (!value) return SILT_OK;
    if (!json_is_string(value)) return silt_fail(err, SILT_EINVALID, "'%s' must be a string", key);
    *out = json_string_value(value);
    return SILT_OK;
}

silt_status silt_member_bool(const json_t *object, const char *key, bool *out, silt_error *err) {
    const json_t *value = member(object, key);
    if (!value) return SILT_OK;
    if (!json_is_boolean(value))
        return silt_fail(err, SILT_EINVALID, "'%s' must be true or false", key);
    *out = json_is_true(value);
    return SILT_OK;
}

silt_status silt_member_required(const json_t *object, const char *key, const char **out,
                                 silt_error *err) {
    *out = "";
    SILT_TRY(silt_member_text(object, key, out, err));
    return **out ? SILT_OK : silt_fail(err, SILT_EINVALID, "'%s' is missing", key);
}

void silt_respond(silt_outbound *response, json_t *json) {
    SILT_AUTO(json_t) owned = json;
    silt_json_print(owned, JSON_COMPACT, &response->body);
}

json_t *silt_error_to_json(const silt_error *err) {
    return json_pack("{so so so so}", "message", silt_json_of_text(err->message), "fix",
                     silt_json_of_text(err->cure[0] ? err->cure : NULL), "line",
                     err->line ? json_integer(err->line) : json_null(), "column",
                     err->line ? json_integer(err->column) : json_null());
}
