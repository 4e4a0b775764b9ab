/* The connector 'mysql-cdc', also called 'mysql'. */
#include "sql/connector/mysql.h"

#include "source/mysql/supply.h"

static void release(void *lease) {
    silt_mysql_lease_clear(lease);
    free(lease);
}

static silt_status open_with(const silt_endpoint *endpoint, bool is_streaming,
                             silt_mysql_lease *lease, silt_supply **out, silt_error *err) {
    silt_mysql_reading how = {.config = &lease->config,
                              .declared = silt_endpoint_declaration(endpoint),
                              .release = release,
                              .context = lease};
    SILT_TRY(silt_mysql_lease_take(&endpoint->options, &how.declared, lease, err));
    if (!is_streaming && lease->config.startup.mode != SILT_START_SNAPSHOT) {
        return silt_fail_cure(
            err, SILT_EUNSUPPORTED,
            "SET 'execution.runtime-mode' = 'streaming'; or read its present rows with "
            "/*+ OPTIONS('scan.startup.mode' = 'snapshot') */",
            "%s is unbounded, so it cannot be read in batch mode", endpoint->name);
    }
    how.kind = !is_streaming             ? SILT_MYSQL_ONE_COPY
               : lease->changes_are_rows ? SILT_MYSQL_CHANGES_AS_ROWS
                                         : SILT_MYSQL_UPSERTS;
    return silt_mysql_supply_open(&how, out, err);
}

static silt_status open_supply(const silt_endpoint *endpoint, bool is_streaming, silt_supply **out,
                               silt_error *err) {
    silt_mysql_lease *lease = SILT_NEW(silt_mysql_lease);
    silt_status status = open_with(endpoint, is_streaming, lease, out, err);
    if (status != SILT_OK) release(lease);
    return status;
}

const silt_connector silt_mysql_connector = {.name = "mysql-cdc", .open_supply = open_supply};
