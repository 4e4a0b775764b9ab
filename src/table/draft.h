/* The next contents of a table, or of a part of it, gathered out of sight. A draft belongs to a
 * writer, which goes on committing meanwhile and outlives it. Its files lie among the table's, and
 * no snapshot names them. After any error a draft can only be freed. */
#pragma once

#include "table/writer.h"

typedef struct silt_draft silt_draft;

/* With a `definition` (row and primary key), the draft is of the table as it will be once it has
 * been rebuilt so. Its other parts stay as they are. */
SILT_CHECKED silt_status silt_draft_open(silt_writer *owner, const silt_schema *definition,
                                         silt_draft **out, silt_error *err);

/* Removes its files, but for those that it has saved. */
void silt_draft_free(silt_draft *draft);
SILT_DEFINE_AUTO(silt_draft);

const silt_schema *silt_draft_schema(const silt_draft *draft);
bool silt_draft_rebuilds(const silt_draft *draft);

/* After the owner has altered the table. Not for a draft that rebuilds. */
SILT_CHECKED silt_status silt_draft_refresh(silt_draft *draft, silt_error *err);

/* As silt_writer_write. */
SILT_CHECKED silt_status silt_draft_write(silt_draft *draft, const silt_batch *batch,
                                          silt_error *err);

/* Adds the rows of another draft of the same schema, which stays as it is. */
SILT_CHECKED silt_status silt_draft_absorb(silt_draft *draft, silt_draft *other, silt_error *err);

/* Makes the rows so far durable, and gives a receipt for the owner to commit in its state. Not for
 * a draft that rebuilds. */
SILT_CHECKED silt_status silt_draft_save(silt_draft *draft, json_t **out, silt_error *err);

/* For a new draft. SILT_ENOTFOUND: files are gone, as after a removal of orphans. */
SILT_CHECKED silt_status silt_draft_restore(silt_draft *draft, const json_t *receipt,
                                            silt_error *err);

/* The old rows that a draft takes the place of. Others stay, unless it has their keys. */
typedef struct {
    enum { SILT_NO_ROWS, SILT_ALL_ROWS, SILT_ROWS_WITH_VALUE } kind;
    const char *column, *value; /* a column of the key, of text */
} silt_scope;

/* Writes through the owner, as ordinary changes, how the draft differs from the committed rows in
 * scope; so streaming readers follow it. The owner has no uncommitted rows in scope, and unless
 * that is SILT_NO_ROWS, its table can mirror. This ends the draft.
 *
 * A draft that rebuilds first has the owner commit the deletion of every row, with `interim_state`,
 * and stores the new schema. */
SILT_CHECKED silt_status silt_draft_apply(silt_draft *draft, silt_scope scope,
                                          const char *interim_state, silt_error *err);

/* Ends the draft without applying it. */
void silt_draft_abandon(silt_draft *draft);

/* Once the owner has committed the latest receipt, or for a draft that has ended, a state without
 * one: removes the files that only earlier receipts needed. */
void silt_draft_tidy(silt_draft *draft);
