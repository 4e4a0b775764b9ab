/* Connectors, and the tables that are declared with one. */
#pragma once

#include "base/zone.h"
#include "job/outlet.h"
#include "source/supply.h"

typedef struct silt_connector silt_connector;

/* Takes a line of the `print` connector, without its end, from any thread. */
typedef struct {
    void (*print)(void *context, silt_slice line, bool is_error_stream);
    void *context;
} silt_printer;

/* A declared table, as one statement reads or writes it. It owns its parts. */
typedef struct {
    const silt_connector *connector;
    void *context; /* for a connector of the program's; it lasts as long as the session */
    char *name;    /* CATALOG.DATABASE.TABLE */

    /* The physical and metadata columns, as declared; for writing, without VIRTUAL ones. */
    const silt_type *row;
    silt_options metadata; /* from the name of each such column to its key */
    silt_strings primary_key, partition_keys;

    /* With the statement's hints and without 'connector'. `options` has the secrets filled in, so
     * no message may repeat a value of it; `written` has them as they were typed. */
    silt_options options, written;
    const silt_zone *zone;
    silt_printer printer; /* whose `print` may be NULL */
} silt_endpoint;

void silt_endpoint_free(silt_endpoint *endpoint);
SILT_DEFINE_AUTO(silt_endpoint);

/* The endpoint outlives what is opened from it. As in Flink, options are checked then, and not
 * when the table is declared. */
struct silt_connector {
    const char *name;

    /* Either is NULL if the connector cannot do it. Batch mode reads only bounded appends. */
    silt_status (*open_supply)(const silt_endpoint *endpoint, bool is_streaming, silt_supply **out,
                               silt_error *err);
    silt_status (*open_outlet)(const silt_endpoint *endpoint, silt_insertion insertion,
                               silt_outlet **out, silt_error *err);
};

/* Fails with a suggestion, or the names that exist. */
SILT_CHECKED silt_status silt_connector_find(const char *name, const silt_connector **out,
                                             silt_error *err);

extern const silt_connector silt_mysql_connector; /* 'mysql-cdc' and 'mysql' */
