/* Saves state at a cost that follows its changes.
 *
 * Saved state is a list of files, named state-UUID, whose records are replayed in order. Each
 * checkpoint adds a file with what has changed; small ones are joined, and once the files are much
 * larger than the state, one with all of it replaces them. A file is a series of frames: 4 bytes of
 * size, little-endian, and a zstd frame with a checksum. A frame holds whole records, of unsigned
 * LEB128 numbers and of byte strings that follow their sizes:
 *
 *     1, table, key, time, value                  a group's value
 *     2, table, key                               a group is removed
 *     3, table, key, time, member, count, note    a member; a count of 0 removes it
 *
 * The job's record holds the list, and the version of this format. */
#pragma once

#include "base/json.h"
#include "job/keyed/keyed.h"
#include "store/store.h"

/* Fills the empty state from `files`, a list that silt_journal_save gave or NULL, and becomes its
 * journal. The directory is the job's alone. */
SILT_CHECKED silt_status silt_journal_open(silt_state *state, silt_store *store,
                                           const char *directory, const json_t *files,
                                           silt_error *err);
void silt_journal_free(silt_journal *journal);

bool silt_journal_has_changes(const silt_journal *journal);

/* Makes the state durable, and gives the list to commit. */
SILT_CHECKED silt_status silt_journal_save(silt_journal *journal, json_t **out, silt_error *err);

/* Once that is committed: removes the files that it does not name. */
void silt_journal_tidy(silt_journal *journal);

/* For the tables. */
void silt_journal_group(silt_journal *journal, const silt_keyed *table, const silt_group *group);
void silt_journal_remove(silt_journal *journal, const silt_keyed *table, const silt_group *group);
void silt_journal_member(silt_journal *journal, const silt_keyed *table, const silt_group *group,
                         const silt_member *member);
SILT_CHECKED silt_status silt_journal_check(const silt_journal *journal, silt_error *err);

/* Applies the records of one frame. SILT_ECORRUPT if they break the format. */
SILT_CHECKED silt_status silt_journal_replay(silt_state *state, silt_slice records,
                                             silt_error *err);

enum { SILT_RECORD_GROUP = 1, SILT_RECORD_REMOVAL, SILT_RECORD_MEMBER };
