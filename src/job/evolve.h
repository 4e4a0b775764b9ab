/* Plans the alterations after which a table can take a stream's rows. The plan depends only on the
 * two shapes, so it is empty when nothing is left to do. */
#pragma once

#include "job/projection.h"

typedef struct {
    SILT_VEC(silt_alteration) steps; /* their texts are borrowed from the table and the stream */
    /* A mirror's key, or a type that readers could not cast, has to change first. There are no
     * steps then, and this is the table with that change alone; it has no row if the table's own
     * rows do not tell their new keys. */
    bool changes_key;
    silt_schema rekeyed;
    silt_arena arena;
} silt_evolution;

void silt_evolution_clear(silt_evolution *evolution);

/* `restarts`: all rows are about to be replaced, so a mirror may give up a column's old values. */
SILT_CHECKED silt_status silt_evolution_plan(const silt_target *target, const silt_schema *schema,
                                             const silt_projection *projection, bool restarts,
                                             silt_evolution *out, silt_error *err);

/* The columns of both rows, by name, each with the wider type. Where neither is, it keeps ours. */
const silt_type *silt_evolution_unite(const silt_type *ours, const silt_type *theirs);
