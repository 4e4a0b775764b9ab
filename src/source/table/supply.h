/* A Paimon table read as a stream, from where its 'scan.*' and 'consumer-id' options say. */
#pragma once

#include "source/supply.h"
#include "table/scan.h"

/* The row is that of a batch scan with the same view. The table outlives the supply, and other
 * supplies of the same thread may share it. */
SILT_CHECKED silt_status silt_table_supply_open(silt_table *table, silt_view view,
                                                silt_supply **out, silt_error *err);

const silt_type *silt_table_supply_row(const silt_table *table, silt_view view);
