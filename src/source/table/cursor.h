/* A reader's place among a table's snapshots.
 *
 * Invariant: each snapshot that it gives follows the one before, in the same table. Expiry, a
 * rollback or a new table under the old name are errors, and never a gap. */
#pragma once

#include "table/meta/snapshot.h"

typedef struct {
    const silt_layout *layout;
    int64_t created_ms; /* of the table, which tells it from another of the same name */
    int64_t next;
    char *previous; /* tells the commit before `next` from another of its number; or NULL */
    int64_t look_at_ms, check_at_ms;
} silt_cursor;

void silt_cursor_clear(silt_cursor *cursor);

/* Refuses options that conflict, or that say nothing of where a stream starts. */
SILT_CHECKED silt_status silt_cursor_check_options(const silt_layout *layout, silt_error *err);

/* Fails if the table has been dropped since. */
SILT_CHECKED silt_status silt_cursor_check_table(const silt_cursor *cursor, silt_error *err);

/* Goes where the options say. If all of a snapshot is to be read first, that is `whole`, and the
 * cursor is after it. Writes nothing. */
SILT_CHECKED silt_status silt_cursor_settle(silt_cursor *cursor, silt_snapshot *whole,
                                            silt_error *err);
SILT_CHECKED silt_status silt_cursor_restore(silt_cursor *cursor, const json_t *position,
                                             silt_error *err);
json_t *silt_cursor_position(const silt_cursor *cursor);
int64_t silt_position_next_snapshot(const json_t *position);

/* The next snapshot; `out` stays zero if there is none yet. It looks once in each interval. */
SILT_CHECKED silt_status silt_cursor_peek(silt_cursor *cursor, silt_snapshot *out, silt_error *err);
void silt_cursor_pass(silt_cursor *cursor, const silt_snapshot *snapshot);

/* For a file of this snapshot that has gone: replaces the error with the reason, if it finds one.
 */
void silt_cursor_explain(const silt_cursor *cursor, const silt_snapshot *snapshot, silt_error *err);

/* For start.c. A long-lived changelog stands in for its snapshot. */
SILT_CHECKED silt_status silt_cursor_read(const silt_cursor *cursor, int64_t id, silt_snapshot *out,
                                          silt_error *err);
SILT_CHECKED silt_status silt_cursor_place(silt_cursor *cursor, int64_t next, silt_error *err);
