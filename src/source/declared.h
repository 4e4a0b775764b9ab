/* A source's table as a user has declared it: columns that match by name, and have their own types.
 */
#pragma once

#include "source/source.h"

typedef enum {
    SILT_DATABASE_NAME,
    SILT_TABLE_NAME,
    SILT_CHANGE_TIME,
    SILT_CHANGE_KIND,
    SILT_NO_METADATA,
} silt_metadata_kind;

/* It lends its parts. */
typedef struct {
    const silt_type *row;
    const silt_options *metadata; /* from the name of each such column to its key */
    const silt_strings *key;
} silt_declaration;

/* Of a declaration that has passed its check. */
silt_metadata_kind silt_declared_metadata(const silt_declaration *declared, size_t column);
const silt_type *silt_metadata_type(silt_metadata_kind kind);

/* The keys and types of the metadata. */
SILT_CHECKED silt_status silt_declaration_check(const silt_declaration *declared, silt_error *err);

/* Fails if a column of the stream can have no value of its declared type. */
SILT_CHECKED silt_status silt_declaration_check_types(const silt_declaration *declared,
                                                      const silt_stream *stream, silt_error *err);

/* Fails if no stream has one of the columns. */
SILT_CHECKED silt_status silt_declaration_check_names(const silt_declaration *declared,
                                                      const silt_source *source, silt_error *err);

/* Whether the declared key has every column of the stream's. */
bool silt_declaration_has_key(const silt_declaration *declared, const silt_stream *stream);

/* silt_column_fit, with an error that names the stream and the column. */
SILT_CHECKED silt_status silt_declared_fit(const silt_column *column, const silt_field *field,
                                           const char *stream, const silt_zone *zone,
                                           silt_column **out, silt_error *err);
