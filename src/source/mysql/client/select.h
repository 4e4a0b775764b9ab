/* A SELECT as a prepared statement, whose rows stream in the binary protocol: numbers arrive exact
 * and need no parsing. The client library would copy each value into a bound buffer; this lends the
 * packets instead. A connection whose rows were not all read must be closed. */
#pragma once

#include "source/mysql/client/connection.h"

typedef struct {
    silt_mysql_connection *connection;
    uint32_t statement;
    silt_buf types; /* one SILT_WIRE_ code for each column */
} silt_mysql_select;

SILT_CHECKED silt_status silt_mysql_select_start(silt_mysql_connection *connection, silt_slice sql,
                                                 silt_mysql_select *out, silt_error *err);
void silt_mysql_select_clear(silt_mysql_select *select);

/* Lends the next row: its NULL bitmap and its values. An empty one is the end. */
SILT_CHECKED silt_status silt_mysql_select_next(silt_mysql_select *select, silt_slice *out,
                                                silt_error *err);
