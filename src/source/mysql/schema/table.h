/* What Silt knows of a MySQL table: enough to read its rows, since by default the binlog has no
 * names, signs, labels or character sets. */
#pragma once

#include "base/json.h"

typedef enum {
    SILT_MYSQL_INTEGER, /* size: bytes */
    SILT_MYSQL_FLOAT,   /* size, scale: the (M,D) that it rounds to, or 0 */
    SILT_MYSQL_DOUBLE,  /* likewise */
    SILT_MYSQL_DECIMAL, /* size: digits; scale */
    SILT_MYSQL_BIT,     /* size: bits */
    SILT_MYSQL_YEAR,
    SILT_MYSQL_DATE,
    SILT_MYSQL_TIME,      /* scale: digits of the fraction */
    SILT_MYSQL_DATETIME,  /* likewise */
    SILT_MYSQL_TIMESTAMP, /* likewise */
    SILT_MYSQL_CHAR,      /* size: characters. In the character set "binary", BINARY. */
    SILT_MYSQL_VARCHAR,   /* likewise, or VARBINARY */
    SILT_MYSQL_TEXT,      /* size: bytes of the length, 1 (TINYTEXT) to 4; or a BLOB */
    SILT_MYSQL_ENUM,
    SILT_MYSQL_SET,
    SILT_MYSQL_JSON,
    SILT_MYSQL_GEOMETRY,
    SILT_MYSQL_VECTOR, /* size: the most elements */
    SILT_MYSQL_UUID,   /* size: bytes */
    SILT_MYSQL_INET,   /* likewise */
} silt_mysql_kind;

typedef struct {
    const char *name;
    silt_mysql_kind kind;
    int32_t size, scale;
    bool is_unsigned, nullable, auto_increment, is_generated;
    bool is_boolean;     /* TINYINT(1) */
    bool is_compressed;  /* MariaDB's COMPRESSED, which the binlog leaves so */
    const char *charset; /* CHAR to SET; else NULL */
    const char **labels; /* UTF-8; NULL for one that the server could not spell */
    size_t label_count;
    const char *comment; /* or NULL; not stored */
} silt_mysql_column;

typedef struct {
    SILT_VEC(silt_mysql_column) columns;
    SILT_VEC(size_t) key; /* the primary key, else a unique one without NULLs, else empty */
    const char *key_name; /* its index's */
    const char *charset;  /* for columns that name none */
    size_t hidden_hashes; /* MariaDB logs one more BIGINT for each UNIQUE ... USING HASH */
    silt_arena arena;     /* holds every text */
} silt_mysql_table;

SILT_FRESH silt_mysql_table *silt_mysql_table_new(void);
void silt_mysql_table_free(silt_mysql_table *table);
SILT_DEFINE_AUTO(silt_mysql_table);

const char *silt_mysql_table_keep(silt_mysql_table *table, const char *text); /* NULL stays NULL */

/* The same column, with its texts in `table`. */
silt_mysql_column silt_mysql_table_adopt(silt_mysql_table *table, const silt_mysql_column *column);

ssize_t silt_mysql_table_find(const silt_mysql_table *table, const char *name); /* in any case */
bool silt_mysql_table_is_key(const silt_mysql_table *table, size_t column);

static inline bool silt_mysql_is_string(const silt_mysql_column *column) {
    return column->kind >= SILT_MYSQL_CHAR && column->kind <= SILT_MYSQL_TEXT;
}

static inline bool silt_mysql_has_labels(const silt_mysql_column *column) {
    return column->kind == SILT_MYSQL_ENUM || column->kind == SILT_MYSQL_SET;
}

/* Bytes in the binlog, and text in a result. */
static inline bool silt_mysql_is_identifier(const silt_mysql_column *column) {
    return column->kind == SILT_MYSQL_UUID || column->kind == SILT_MYSQL_INET;
}

static inline bool silt_mysql_is_binary(const silt_mysql_column *column) {
    return silt_mysql_is_string(column) && strcmp(column->charset, "binary") == 0;
}

/* Whether altering a column from one definition to the other surely leaves its values alone. */
bool silt_mysql_keeps_values(const silt_mysql_column *from, const silt_mysql_column *to);

/* The stored form, which is part of a job's state. */
bool silt_mysql_table_is_storable(const silt_mysql_table *table);
json_t *silt_mysql_table_to_json(const silt_mysql_table *table);
SILT_CHECKED silt_status silt_mysql_table_of_json(const json_t *json, silt_mysql_table **out,
                                                  silt_error *err);

/* Whether the sizes are ones that MySQL allows, which the decoders rely on. */
bool silt_mysql_column_is_valid(const silt_mysql_column *column);
