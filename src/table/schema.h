/* A table's schema, as stored in schema/schema-N, and the changes that lead to the next one. */
#pragma once

#include "base/json.h"
#include "column/type.h"

/* Versions of the JSON. A table keeps its own, since some of Paimon's rules depend on it. */
enum { SILT_SCHEMA_UP_TO_0_7 = 1, SILT_SCHEMA_OF_0_8 = 2, SILT_SCHEMA_VERSION = 3 };

typedef struct {
    int version;
    int64_t id;
    const silt_type *row;
    int32_t highest_field_id;
    silt_strings partition_keys, primary_keys;
    silt_options options;
    char *comment; /* or NULL */
    int64_t time_ms;
} silt_schema;

void silt_schema_clear(silt_schema *schema);
void silt_schema_copy(silt_schema *to, const silt_schema *from);

SILT_CHECKED silt_status silt_schema_parse(silt_slice json, silt_schema *out, silt_error *err);
SILT_CHECKED silt_status silt_schema_print(const silt_schema *schema, silt_buf *out,
                                           silt_error *err);

json_t *silt_schema_fields_json(const silt_type *row); /* NULL if a text is not UTF-8 */

/* Fails with a suggestion if there is no such column. */
SILT_CHECKED silt_status silt_schema_find_column(const silt_type *row, const char *name,
                                                 size_t *out, silt_error *err);

/* Turns a definition (row, keys, options, comment) into a table's first schema: gives out field
 * ids, makes key columns NOT NULL, and checks it. */
SILT_CHECKED silt_status silt_schema_first(const silt_schema *definition, silt_schema *out,
                                           silt_error *err);

/* The next schema of a table that is emptied, with the row and the primary key of `definition`. A
 * column keeps its field id if it keeps its name and its values would fit. */
SILT_CHECKED silt_status silt_schema_redefine(const silt_schema *schema,
                                              const silt_schema *definition, silt_schema *out,
                                              silt_error *err);

typedef enum {
    SILT_ADD_COLUMN,     /* name, type, text (description), position */
    SILT_DROP_COLUMN,    /* name */
    SILT_RENAME_COLUMN,  /* name, text */
    SILT_RETYPE_COLUMN,  /* name, type (with its nullability) */
    SILT_MOVE_COLUMN,    /* name, position */
    SILT_COMMENT_COLUMN, /* name, text */
    SILT_SET_OPTION,     /* name, text */
    SILT_RESET_OPTION,   /* name */
    SILT_COMMENT_TABLE,  /* text */
} silt_alteration_kind;

typedef struct {
    silt_alteration_kind kind;
    const char *name, *text;
    const silt_type *type;
    bool first;        /* the position: first, */
    const char *after; /* after this column, or with neither, last */
} silt_alteration;

/* Applies the alterations in order, under Paimon's rules. `has_data` forbids changing the options
 * that stored files depend on, and changes of type that could alter a value. */
SILT_CHECKED silt_status silt_schema_next(const silt_schema *schema,
                                          const silt_alteration *alterations, size_t count,
                                          bool has_data, silt_schema *out, silt_error *err);

/* Whether a table with data and these options may have `key` set to `value`, or with NULL, reset.
 */
SILT_CHECKED silt_status silt_option_check_change(const silt_options *options, const char *key,
                                                  const char *value, silt_error *err);
