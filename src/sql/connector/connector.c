#include "sql/connector/connector.h"

#include "base/suggest.h"
#include "sql/connector/builtin.h"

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

static const struct {
    const char *name;
    const silt_connector *connector;
} registry[] = {
    {"blackhole", &silt_blackhole_connector},   {"datagen", &silt_datagen_connector},
    {"filesystem", &silt_filesystem_connector}, {"mysql", &silt_mysql_connector},
    {"mysql-cdc", &silt_mysql_connector},       {"print", &silt_print_connector},
};

silt_status silt_connector_find(const char *name, const silt_connector **out, silt_error *err) {
    silt_suggestion near = {.typed = name};
    SILT_LOCAL(silt_buf) names = {0};
    for (size_t i = 0; i < SILT_COUNT(registry); i++) {
        *out = registry[i].connector;
        if (strcmp(name, registry[i].name) == 0) return SILT_OK;
        silt_suggestion_offer(&near, registry[i].name);
        silt_buf_printf(&names, "%s, ", registry[i].name);
    }
    *out = NULL;
    silt_error_format(err, SILT_EUNSUPPORTED, "the connector '%s' is not supported", name);
    if (near.best) {
        silt_error_cure(err, "did you mean '%s'?", near.best);
    } else {
        silt_error_cure(err, "the connectors are %sand paimon", silt_buf_text(&names));
    }
    return SILT_EUNSUPPORTED;
}
