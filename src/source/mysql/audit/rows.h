/* A table's rows as the server spells them. See silt_audit_read. */
#pragma once

#include "source/mysql/audit/audit.h"

typedef struct {
    silt_mysql_connection *connection;
    const silt_audited *table;
    const size_t *columns; /* ascending */
    size_t column_count;
    silt_audit_fn *take;
    void *context;
} silt_spelled_read;

/* A failure closes the connection. */
SILT_CHECKED silt_status silt_read_spelled(const silt_spelled_read *read, silt_error *err);
