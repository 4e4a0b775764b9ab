/* Reads MySQL in order to check a sync. The server spells every value as text, and the parser of
 * SQL literals reads that, so nothing in decode/ has a part in it and its faults would show. */
#pragma once

#include "source/mysql/client/connection.h"
#include "source/mysql/schema/ddl.h"
#include "source/source.h"

typedef struct silt_audit silt_audit;

/* Makes a sync's checks of the server, the account and the tables. `config` outlives the audit. */
SILT_CHECKED silt_status silt_audit_open(const silt_mysql_config *config, silt_audit **out,
                                         silt_error *err);
void silt_audit_free(silt_audit *audit);
SILT_DEFINE_AUTO(silt_audit);

/* The tables that a sync would have taken when the audit was opened. */
const silt_stream *silt_audit_tables(const silt_audit *audit, size_t *out_count);

/* Whether a sync would take DATABASE.TABLE if it existed. If so, `out` gets the two names. */
bool silt_audit_covers(const silt_audit *audit, const char *name, silt_stream *out);

/* Returns once reads see all that is in the binlog now. */
SILT_CHECKED silt_status silt_audit_await_commits(silt_audit *audit, silt_error *err);

/* Whether a stored position, or NULL, is past all that MySQL held when the audit was opened. */
bool silt_audit_is_passed(const silt_audit *audit, const json_t *position);

/* Whether a stream with this detail has the types that the audit's have. */
bool silt_audit_maps_alike(const silt_audit *audit, const json_t *detail);

typedef struct {
    silt_stream shape;
    silt_ddl_description description;
    bool hides_negative_zero;
} silt_audited;

void silt_audited_clear(silt_audited *table);

/* SILT_ENOTFOUND: there is no such table. */
SILT_CHECKED silt_status silt_audit_describe(silt_audit *audit, const char *database,
                                             const char *table, silt_audited *out, silt_error *err);

/* Such a column's texts are GeoJSON of the same meaning as the lake's, but spelled otherwise. */
bool silt_audited_is_spatial(const silt_audited *table, size_t column);

/* Calls `take` with every row, a chunk to a statement. Batches have the stream's row, with NULLs in
 * all but the chosen columns. SILT_ECONFLICT: the table is no longer as it was described. */
typedef silt_status silt_audit_fn(void *context, const silt_batch *rows, silt_error *err);
SILT_CHECKED silt_status silt_audit_read(silt_audit *audit, const silt_audited *table,
                                         const size_t *columns, size_t column_count,
                                         silt_audit_fn *take, void *context, silt_error *err);

/* A configuration that selects just some tables. It borrows from the one that it was made from. */
typedef struct {
    silt_mysql_config config;
} silt_mysql_selection;

void silt_mysql_select_tables(const silt_mysql_config *config, const char *database,
                              const silt_strings *tables, silt_mysql_selection *out);
void silt_mysql_selection_clear(silt_mysql_selection *selection);
