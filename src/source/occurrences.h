/* Keys for rows that have none. SILT_ROW_COLUMN is HASH-N: 128 bits of SHA-256 of the row's values,
 * in hex, and which of the equal rows this is, from 1. An insert takes the next N, and a delete the
 * last. The hash goes by field ids and leaves out NULLs, so it outlasts renames and new columns. */
#pragma once

#include "base/tally.h"
#include "column/batch.h"

#define SILT_ROW_COLUMN "_silt_row"

/* Counts the keys in a column of them. */
SILT_CHECKED silt_status silt_occurrences_count(silt_tally *tally, const silt_column *keys,
                                                silt_error *err);

/* Fills the column in a batch that has the table's schema, and turns updates into deletes and
 * inserts. SILT_ENOTFOUND: a row that is deleted is not there. */
SILT_CHECKED silt_status silt_occurrences_number(silt_tally *tally, silt_batch *batch,
                                                 silt_error *err);
