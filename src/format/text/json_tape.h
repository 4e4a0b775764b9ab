/* Checks one JSON value, and lists its parts as they are written. A library's tree would not do:
 * its numbers are doubles or 64-bit integers, so that decimals would lose digits. */
#pragma once

#include "base/vec.h"

#define SILT_MAX_JSON_DEPTH 256

typedef enum {
    SILT_JSON_NULL,
    SILT_JSON_WORD, /* true, false, and the NaN and Infinity that Python writes */
    SILT_JSON_NUMBER,
    SILT_JSON_STRING,
    SILT_JSON_ARRAY,  /* its items follow it */
    SILT_JSON_OBJECT, /* its keys and values follow it in turn */
} silt_json_kind;

typedef struct {
    const char *data; /* a string's is without its quotes */
    uint32_t size;
    unsigned span : 27; /* this token and those inside it */
    unsigned kind : 3;
    unsigned has_escapes : 1;
} silt_json_token;

typedef struct {
    SILT_VEC(silt_json_token) tokens;
    const char *at, *end;
    int64_t lines;    /* the line ends that were passed */
    const char *flaw; /* after a failure, what is wrong at `at` */
} silt_json_tape;

/* A '\n' must follow the text. After a failure near its end, more text may make the value whole. */
bool silt_json_scan(silt_json_tape *tape, silt_slice text);

static inline silt_slice silt_json_source(const silt_json_token *token) {
    return (silt_slice){token->data, token->size};
}

/* A string's value, or any other token's source. It may lend `scratch`. Half of a surrogate pair
 * becomes U+FFFD. */
silt_slice silt_json_unescape(const silt_json_token *token, silt_buf *scratch);

/* Without white space. */
void silt_json_print_compact(const silt_json_token *token, silt_buf *out);
