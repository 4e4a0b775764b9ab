/* A JSON text as a list of its values, in which each keeps its spelling. Flink gives 2.50 and
 * 12345678901234567890 back as they are, which jansson's doubles and 64-bit integers cannot. */
#pragma once

#include "base/map.h"

typedef enum {
    SILT_JSON_NULL,
    SILT_JSON_BOOLEAN,
    SILT_JSON_NUMBER,
    SILT_JSON_STRING,
    SILT_JSON_ARRAY,
    SILT_JSON_OBJECT,
} silt_json_kind;

/* The parts of a value follow it: an array's elements, or an object's keys and values in turn. */
typedef struct {
    silt_json_kind kind;
    silt_slice text; /* of a scalar; a string's is without its quotes, and still escaped */
    size_t span;     /* this node and all of its parts */
} silt_json_node;

typedef SILT_VEC(silt_json_node) silt_json_document;
typedef SILT_VEC(const silt_json_node *) silt_json_nodes;

#define SILT_JSON_EACH(part, node)                                                                 \
    for (const silt_json_node *part = (node) + 1; part < (node) + (node)->span; part += part->span)

/* False if the text does not start with a value. As in Flink, what follows that is ignored. */
bool silt_json_read(silt_slice text, silt_json_document *out);

/* Of several members with one key, the last counts. NULL if there is none, or no object. */
const silt_json_node *silt_json_member(const silt_json_node *object, silt_slice key);

void silt_json_print_scalar(const silt_json_node *node, silt_buf *out); /* a string is unescaped */

/* As Flink writes JSON: without spaces, and with the keys in order. */
void silt_json_write(const silt_json_node *node, silt_buf *out);
void silt_json_write_string(silt_slice text, silt_buf *out);

/* The members of an object that is being written, by their keys. */
typedef struct {
    silt_map values; /* of texts in the arena */
    silt_arena texts;
} silt_json_members;

/* `value` is JSON. Returns whether the key is new; if not, the value replaces the earlier one. */
bool silt_json_members_put(silt_json_members *members, silt_slice key, silt_slice value);
void silt_json_members_write(silt_json_members *members, silt_buf *out); /* once */
void silt_json_members_clear(silt_json_members *members);
