/* InnoDB carries out a foreign key's CASCADE and SET NULL beneath the binlog, which shows only the
 * change of the parent's row. After such a change a small child is read again, as often as takes a
 * tenth of the time. A large one is reported instead. Either goes on taking its own rows meanwhile.
 */
#pragma once

#include "source/mysql/capture/capture.h"

/* Notes the tables whose changes can reach this one, however many keys lie between. A table that
 * has been a parent stays one for the run, and in the saved state. */
SILT_CHECKED silt_status silt_cascades_link(silt_capture *capture, silt_tracked *child,
                                            const silt_ddl_description *description,
                                            silt_error *err);
json_t *silt_cascades_save(const silt_tracked *child); /* NULL if there are none */
void silt_cascades_restore(silt_capture *capture, silt_tracked *child, const json_t *saved);
void silt_cascades_clear(silt_capture *capture);

/* NULL if no synced table depends on it. */
silt_parent *silt_cascades_find(const silt_capture *capture, const char *database,
                                const char *table);

/* The current transaction deletes or updates rows of the parent. `kept_key` is its definition if
 * the update is known to have left the key alone, else NULL. */
void silt_cascades_note_rows(silt_capture *capture, const silt_parent *parent, bool deletes,
                             const silt_mysql_table *kept_key);

/* A statement that was logged as text holds these names: see silt_ddl_mentions. */
void silt_cascades_note_mentions(silt_capture *capture, const silt_map *mentions);

/* For each of the statement's `names`: foreign keys may have come, or may name it otherwise. */
SILT_CHECKED silt_status silt_cascades_note_ddl(silt_capture *capture,
                                                const silt_ddl_statement *ddl,
                                                const silt_ddl_name *name, silt_error *err);
void silt_cascades_note_copy(silt_tracked *table);

/* Makes the children STALE that are due, or reports them. At a transaction boundary. */
SILT_CHECKED silt_status silt_cascades_make_up(silt_capture *capture, silt_error *err);
