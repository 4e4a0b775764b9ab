/* Every table option that Silt knows of. */
#pragma once

#include "table/config.h"

typedef enum {
    SILT_OPTION_BOOL,
    SILT_OPTION_INT,
    SILT_OPTION_SIZE,
    SILT_OPTION_DURATION,
    SILT_OPTION_TEXT,
    SILT_OPTION_CHOICE,
    SILT_OPTION_ELSEWHERE, /* read where it is used; a '*' in its key stands for column names */
} silt_option_type;

typedef struct {
    const char *key;
    silt_option_type type;
    size_t offset;        /* in silt_config */
    const char *fallback; /* parsed like a user's value; with NULL, the field is `unset` */
    const char *doc;
    const char *choices;  /* separated by ", " */
    const char *old_keys; /* likewise */
    int64_t least, unset;
    bool immutable;
    bool only_for_writing; /* a value that Silt lacks does not keep it from reading */
    bool only_for_reading; /* a table with another value than the default is not written */
} silt_option_spec;

extern const silt_option_spec silt_option_specs[];
extern const size_t silt_option_spec_count;

/* What becomes of a table that sets one of Paimon's other options. */
typedef enum {
    SILT_NO_EFFECT,      /* it tunes Java's runtime, or a choice that readers cannot see */
    SILT_NO_SIDE_EFFECT, /* the table stays valid, but something else does not happen */
    SILT_NO_WRITING,
    SILT_NO_READING,
} silt_option_gap;

typedef struct {
    const char *key; /* '*' stands for any text */
    silt_option_gap gap;
    const char *neutral; /* a value that asks for nothing, or NULL */
} silt_foreign_option;

extern const silt_foreign_option silt_foreign_options[];
extern const size_t silt_foreign_option_count;
