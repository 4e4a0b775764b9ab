/* What the MySQL connector shares with the statements that sync from MySQL. */
#pragma once

#include "source/declared.h"
#include "source/mysql/config.h"
#include "sql/connector/connector.h"

/* A configuration whose server id no other reader in this process has. */
typedef struct {
    silt_mysql_config config;
    bool holds_id;
    bool changes_are_rows; /* 'scan.read-changelog-as-append-only.enabled' */
} silt_mysql_lease;

void silt_mysql_lease_clear(silt_mysql_lease *lease);

/* From the connector's options. `declared` is NULL for tables that are taken as they are. Clear
 * `out` after a failure too. */
SILT_CHECKED silt_status silt_mysql_lease_take(const silt_options *options,
                                               const silt_declaration *declared,
                                               silt_mysql_lease *out, silt_error *err);

static inline silt_declaration silt_endpoint_declaration(const silt_endpoint *endpoint) {
    return (silt_declaration){endpoint->row, &endpoint->metadata, &endpoint->primary_key};
}
