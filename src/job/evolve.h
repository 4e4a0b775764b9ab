/* Plans the alterations after which a table can take a stream's rows. The plan depends only on the
 * two shapes, so it is empty when nothing is left to do. */
#pragma once

#include "job/target.h"
#include "source/source.h"

typedef struct {
    SILT_VEC(silt_alteration) steps; /* their texts are borrowed from the table and the stream */
    silt_arena arena;
} silt_evolution;

void silt_evolution_clear(silt_evolution *evolution);

/* `restarts`: all rows are about to be replaced, so a mirror may give up a column's old values. */
SILT_CHECKED silt_status silt_evolution_plan(const silt_target *target, const silt_schema *schema,
                                             const silt_stream *stream, bool restarts,
                                             silt_evolution *out, silt_error *err);

/* The field with this name, else the one that differs only in letter case, else -1. */
ssize_t silt_evolution_find(const silt_type *row, const char *name);
