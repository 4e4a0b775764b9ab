/* Asks the server what a table looks like now. */
#pragma once

#include "source/mysql/client/connection.h"
#include "source/mysql/schema/ddl.h"

/* SILT_ENOTFOUND: there is no such table. SILT_EUNSUPPORTED: Silt cannot read it, or may not. */
SILT_CHECKED silt_status silt_mysql_describe(silt_mysql_connection *connection,
                                             const char *database, const char *table,
                                             silt_ddl_description *out, silt_error *err);

/* The server spells definitions in three-byte UTF-8, with ? for any other character. This looks
 * for each label with a ? in the rows, which may scan the table; one that no row has stays
 * unknown. */
SILT_CHECKED silt_status silt_mysql_confirm_labels(silt_mysql_connection *connection,
                                                   const char *database, const char *table,
                                                   silt_mysql_table *definition, silt_error *err);

SILT_CHECKED silt_status silt_mysql_estimate_size(silt_mysql_connection *connection,
                                                  const char *database, const char *table,
                                                  int64_t *out_rows, int64_t *out_bytes,
                                                  silt_error *err);
