/* Reading a table that has a connector. */
#pragma once

#include "sql/connector/connector.h"

/* In batch mode it must be bounded and only append. */
SILT_CHECKED silt_status silt_endpoint_open_supply(const silt_endpoint *endpoint, bool is_streaming,
                                                   silt_supply **out, silt_error *err);

/* What can be checked while a query is planned. Streaming mode checks the rest as it starts. */
SILT_CHECKED silt_status silt_endpoint_check(const silt_endpoint *endpoint, bool is_streaming,
                                             silt_error *err);

/* All its rows, for batch mode. */
SILT_CHECKED silt_status silt_endpoint_read(const silt_endpoint *endpoint, const size_t *columns,
                                            size_t column_count, silt_iter **out, silt_error *err);
