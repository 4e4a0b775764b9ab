#include "source/table/supply.h"

const silt_type *silt_table_supply_row(const silt_table *table, silt_view view) {
    (void)view;
    return silt_table_schema(table)->row;
}

silt_status silt_table_supply_open(silt_table *table, silt_view view, silt_supply **out,
                                   silt_error *err) {
    (void)view, (void)out;
    return silt_fail_cure(err, SILT_EUNSUPPORTED, "SET 'execution.runtime-mode' = 'batch';",
                          "reading %s in streaming mode is not supported", silt_table_name(table));
}
