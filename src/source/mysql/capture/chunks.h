/* Divides a table into chunks by its key, and words the statements that read them.
 *
 * A chunk is the rows past one bound and not past the next. Bounds go back to the server as they
 * came, so only the server ever orders keys, by their collation. Neighbouring chunks have opposite
 * conditions, so whatever the bounds are, each key is in just one.
 *
 * To find a bound, the server scans the chunk once more. A page spares it that: it is a number of
 * rows past a bound, and its last row gives the next. But pages can only be read one at a time. */
#pragma once

#include "source/mysql/client/connection.h"
#include "source/mysql/schema/ddl.h"

/* The values of a key, each as the hex of its text. Empty for the table's start or end. */
typedef silt_strings silt_bound;

/* What it points to outlives it. */
typedef struct {
    const char *database, *table;
    const silt_mysql_table *definition;
    bool key_has_prefix;
    uint64_t descending_key;
    int64_t rows, row_estimate; /* in a chunk, and in the table */
    bool prefers_pages;         /* the index must be one that keeps its keys in order */

    /* A key of integers with few gaps is divided by arithmetic, which spares the server a scan. */
    bool is_surveyed, is_dense;
    silt_i128 least, greatest;
    bool is_paged;
} silt_chunks;

/* Decides how the table is divided. Again, it does nothing. */
SILT_CHECKED silt_status silt_chunks_survey(silt_chunks *chunks, silt_mysql_connection *connection,
                                            silt_error *err);

/* The bound of the chunk that follows `after`. */
SILT_CHECKED silt_status silt_chunks_next(silt_chunks *chunks, silt_mysql_connection *connection,
                                          const silt_bound *after, silt_bound *out,
                                          silt_error *err);

void silt_chunks_write_select(const silt_chunks *chunks, const silt_bound *after,
                              const silt_bound *last, silt_buf *sql);

/* Adds the next part of a key to a page's bound, from its value in the binary protocol. */
void silt_chunks_add_part(const silt_chunks *chunks, silt_slice value, silt_bound *bound);

/* What follows the columns in that statement. */
void silt_chunks_write_range(const silt_chunks *chunks, const silt_bound *after,
                             const silt_bound *last, silt_buf *sql);

/* False if the server has found a key to be past itself. The rest is then read as one chunk. */
bool silt_chunks_move_on(const silt_bound *after, const silt_bound *last);

/* For a bound that comes from storage. */
bool silt_chunks_accept(const silt_chunks *chunks, const silt_bound *bound);
