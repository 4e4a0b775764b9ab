/* The pieces of grammar that CREATE TABLE and ALTER TABLE share. Texts go to the lexer's arena. */
#pragma once

#include "source/mysql/schema/lexer.h"
#include "source/mysql/schema/table.h"

typedef struct {
    silt_mysql_column column; /* its `charset` is NULL if it takes the table's */
    bool has_default;         /* other than NULL */
    silt_ddl_lexer at_default;
    bool is_primary;
    bool is_uncertain; /* part of it was not understood, or depends on the server's settings */
} silt_ddl_column;

/* Reads a name, a type and attributes, up to the end of the item, FIRST or AFTER. False if the type
 * is not one that Silt reads; the lexer is then at that type. */
bool silt_ddl_parse_column(silt_ddl_lexer *lexer, silt_ddl_column *out);

/* Gives a column the table's character set if it needs one. False if it is then not valid. */
bool silt_ddl_finish_column(silt_mysql_column *column, const char *table_charset);

/* Reads CHARACTER SET x, CHARSET x or COLLATE x_y if one is next, and gives x. */
const char *silt_ddl_take_charset(silt_ddl_lexer *lexer);

bool silt_ddl_at_constraint(const silt_ddl_lexer *lexer); /* or at an index */

/* Reads CONSTRAINT [name] if it is next, and gives the name or NULL. */
const char *silt_ddl_take_constraint_name(silt_ddl_lexer *lexer);
