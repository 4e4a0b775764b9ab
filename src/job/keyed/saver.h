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

/* Fills the empty state from `files`, a list that silt_saver_save gave or NULL, and becomes its
 * saver. The directory is the job's alone. */
SILT_CHECKED silt_status silt_saver_open(silt_state *state, silt_store *store,
                                         const char *directory, const json_t *files,
                                         silt_error *err);
void silt_saver_free(silt_saver *saver);

bool silt_saver_has_changes(const silt_saver *saver);

/* Makes the state durable, and gives the list to commit. */
SILT_CHECKED silt_status silt_saver_save(silt_saver *saver, json_t **out, silt_error *err);

/* Once that is committed: removes the files that it does not name. */
void silt_saver_tidy(silt_saver *saver);

/* For the tables. */
void silt_saver_group(silt_saver *saver, const silt_keyed *table, const silt_group *group);
void silt_saver_remove(silt_saver *saver, const silt_keyed *table, const silt_group *group);
void silt_saver_member(silt_saver *saver, const silt_keyed *table, const silt_group *group,
                       const silt_member *member);
SILT_CHECKED silt_status silt_saver_check(const silt_saver *saver, silt_error *err);

/* Applies the records of one frame. SILT_ECORRUPT if they break the format. */
SILT_CHECKED silt_status silt_saver_replay(silt_state *state, silt_slice records, silt_error *err);

enum { SILT_RECORD_GROUP = 1, SILT_RECORD_REMOVAL, SILT_RECORD_MEMBER };
