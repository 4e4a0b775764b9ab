#include "sql/connector/connector.h"

void silt_endpoint_free(silt_endpoint *endpoint) {
    if (!endpoint) return;
    free(endpoint->name);
    silt_options_clear(&endpoint->metadata);
    silt_strings_clear(&endpoint->primary_key);
    silt_strings_clear(&endpoint->partition_keys);
    silt_options_clear(&endpoint->options);
    silt_options_clear(&endpoint->written);
    free(endpoint);
}

silt_status silt_connector_find(const char *name, const silt_connector **out, silt_error *err) {
    *out = &silt_mysql_connector;
    if (strcmp(name, "mysql-cdc") == 0 || strcmp(name, "mysql") == 0) return SILT_OK;
    return silt_fail(err, SILT_EUNSUPPORTED, "the connector '%s' is not supported", name);
}
