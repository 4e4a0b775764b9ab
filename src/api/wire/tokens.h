/* Finding one's way in scanned JSON. Each call takes NULL, and tokens of any kind. */
#pragma once

#include "format/text/json_tape.h"

static inline bool silt_token_is(const silt_json_token *token, silt_json_kind kind) {
    return token && token->kind == kind;
}

static inline bool silt_token_says(const silt_json_token *token, const char *text) {
    return token && silt_slice_equal(silt_json_source(token), silt_slice_of(text));
}

/* An array's items, or an object's keys and values in turn. */
static inline const silt_json_token *silt_token_first(const silt_json_token *parent) {
    return parent && parent->span > 1 ? parent + 1 : NULL;
}

static inline const silt_json_token *silt_token_next(const silt_json_token *parent,
                                                     const silt_json_token *item) {
    return item && item + item->span < parent + parent->span ? item + item->span : NULL;
}

#define SILT_EACH_TOKEN(item, parent)                                                              \
    for (const silt_json_token *item = silt_token_first(parent); item;                             \
         item = silt_token_next((parent), item))

static inline const silt_json_token *silt_token_member(const silt_json_token *object,
                                                       const char *name) {
    if (!silt_token_is(object, SILT_JSON_OBJECT)) return NULL;
    for (const silt_json_token *key = silt_token_first(object); key;
         key = silt_token_next(object, key + 1)) {
        if (silt_token_says(key, name)) return key + 1;
    }
    return NULL;
}
