/* What a statement in the binlog means for the tables that are tracked.
 *
 * The parser need not know all of MySQL. It follows what it is sure of, and for the rest it only
 * has to name the tables, which are then read again. */
#pragma once

#include "base/map.h"
#include "source/mysql/schema/lexer.h"
#include "source/mysql/schema/table.h"

typedef enum {
    SILT_DDL_HARMLESS,       /* changes no table's rows or columns */
    SILT_DDL_CREATE_TABLE,   /* makes its table, unless that exists */
    SILT_DDL_ALTER_TABLE,    /* alters its first table; see silt_ddl_alter */
    SILT_DDL_DROP_INDEX,     /* of its table */
    SILT_DDL_REPLACE_TABLES, /* drops, empties, renames or repairs its tables */
    SILT_DDL_DROP_DATABASE,  /* its one name has no table */
    SILT_DDL_UNKNOWN,        /* DML, or anything else: see silt_ddl_mentions */
} silt_ddl_kind;

typedef struct {
    const char *database, *table;
} silt_ddl_name;

typedef struct {
    silt_ddl_kind kind;
    SILT_VEC(silt_ddl_name) names;
    const char *verb;    /* for messages: "TRUNCATE", "DROP TABLE" */
    const char *index;   /* DROP_INDEX */
    bool is_conditional; /* CREATE TABLE IF NOT EXISTS */
    bool renames;        /* its names come in pairs */
    bool ignores_errors; /* ALTER IGNORE, which deletes duplicates */
    silt_ddl_lexer rest; /* ALTER_TABLE: after the name; UNKNOWN: the start */
    silt_arena arena;
} silt_ddl_statement;

/* `sql` is UTF-8, and outlives the statement, which must not move. `database` is the default. */
void silt_ddl_parse(silt_slice sql, uint64_t sql_mode, const char *database,
                    silt_ddl_statement *out);
void silt_ddl_statement_clear(silt_ddl_statement *statement);

/* Marks every name that an unknown statement holds, in lower case. */
void silt_ddl_mentions(silt_ddl_statement *statement, silt_map *out);

typedef struct {
    const char *obstacle; /* why the table must be read again, as in "ALTER TABLE <obstacle>" */
    bool edits_columns;
    /* Without an obstacle: the new definition, and each column's index in the old one or -1. */
    silt_mysql_table *table;
    SILT_VEC(ssize_t) origins;
    /* NULL, or for each new column what the existing rows get: see default.h. No data is NULL. */
    silt_slice *fills;
} silt_ddl_change;

void silt_ddl_change_clear(silt_ddl_change *change);
void silt_ddl_alter(const silt_ddl_statement *statement, const silt_mysql_table *table,
                    silt_ddl_change *out);

/* A foreign key by which InnoDB changes a table's rows, and logs nothing of it. */
typedef struct {
    const char *name;
    silt_ddl_name parent; /* without a database if that is the table's own */
    const char *columns;  /* of the parent, between commas */
    bool on_delete, on_update;
} silt_ddl_cascade;

/* What SHOW CREATE TABLE says. Its texts are the table's. */
typedef struct {
    silt_mysql_table *table;
    const char *comment;     /* or NULL */
    bool key_has_prefix;     /* its index holds only the start of some value */
    uint64_t descending_key; /* bit N: the key's part N descends */
    bool has_snapshots;      /* its engine can read it as of one moment */
    SILT_VEC(silt_ddl_cascade) cascades;
} silt_ddl_description;

void silt_ddl_description_clear(silt_ddl_description *description);

/* Describes only the foreign keys that an ALTER TABLE adds. */
void silt_ddl_added_cascades(const silt_ddl_statement *statement, silt_ddl_description *out);

/* SILT_EUNSUPPORTED names a column that Silt cannot read. */
SILT_CHECKED silt_status silt_ddl_parse_create(silt_slice sql, uint64_t sql_mode,
                                               silt_ddl_description *out, silt_error *err);
