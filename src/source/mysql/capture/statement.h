/* Applies a statement from the binlog, which is usually DDL, to the tables that it names. */
#pragma once

#include "source/mysql/capture/capture.h"
#include "source/mysql/client/binlog.h"

typedef struct {
    silt_slice text;      /* in the client's character set */
    const char *database; /* the default one, or "" */
    uint64_t sql_mode;
    uint16_t client_collation, connection_collation; /* 0 if they were not logged */
    bool needs_session;
    bool failed; /* after doing part of its work */
} silt_logged_statement;

SILT_CHECKED silt_status silt_logged_statement_parse(const silt_binlog_event *event,
                                                     silt_logged_statement *out, silt_error *err);

/* `recoded` is empty, and outlives the result. */
SILT_CHECKED silt_status silt_capture_read_ddl(silt_capture *capture,
                                               const silt_logged_statement *statement,
                                               silt_buf *recoded, silt_ddl_statement *out,
                                               silt_error *err);

/* `stands_alone`: it is a transaction by itself, so the point before it is a boundary. */
SILT_CHECKED silt_status silt_capture_statement(silt_capture *capture,
                                                const silt_logged_statement *statement,
                                                bool stands_alone, silt_error *err);
