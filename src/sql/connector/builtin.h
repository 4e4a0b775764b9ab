/* The connectors that silt_connector_find knows, besides MySQL's. */
#pragma once

#include "sql/connector/connector.h"

extern const silt_connector silt_blackhole_connector, silt_datagen_connector,
    silt_filesystem_connector, silt_print_connector;
