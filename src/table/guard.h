/* Alterations that are right only while a condition holds, such as a job's claim. */
#pragma once

#include "table/writer.h"

/* `check` runs once the table's handle has the schema that the next will follow. So if the process
 * pauses after it, the alterations still go onto that schema or onto none. */
typedef struct {
    silt_status (*check)(void *context, silt_error *err); /* or NULL */
    void *context;
} silt_guard;

SILT_CHECKED silt_status silt_table_alter_if(silt_table *table, const silt_alteration *alterations,
                                             size_t count, silt_guard guard, silt_error *err);
SILT_CHECKED silt_status silt_writer_alter_if(silt_writer *writer,
                                              const silt_alteration *alterations, size_t count,
                                              silt_guard guard, silt_error *err);
