/* The checkpoints of a named job that writes files, in .silt/job-NAME under the table's directory.
 *
 * Invariant: creating checkpoint-N, which fails if the name is taken, is the commit. It holds the
 * job's state and lists the hidden files that are then renamed into view, and whoever creates
 * checkpoint-N+1 has finished those renamings first. So after a kill the next run finishes them.
 *
 * A run takes over by creating a checkpoint, whose number is its epoch. Old checkpoints are
 * removed, so a paused run could create one again: after each creation it must see no higher
 * number. */
#pragma once

#include "base/json.h"
#include "store/store.h"

typedef struct {
    silt_store *store;
    char *job, *directory;
    char *staging; /* the prefix of this run's hidden files */
    int64_t number;
    char *state; /* or NULL */
} silt_journal;

void silt_journal_clear(silt_journal *journal);

/* `journal` starts as zero. `notes` is what the last commit was given, or NULL. */
SILT_CHECKED silt_status silt_journal_claim(silt_journal *journal, silt_store *store,
                                            const char *job, json_t **notes, silt_error *err);

/* Fails with SILT_EFENCED if another run has taken over. */
SILT_CHECKED silt_status silt_journal_check(const silt_journal *journal, silt_error *err);

/* `files` go from hidden paths to final ones. After an error the outcome is unknown, so they are
 * the next claim's to rename or remove. A NULL `state` keeps the last. */
SILT_CHECKED silt_status silt_journal_commit(silt_journal *journal, const silt_options *files,
                                             const char *state, json_t *notes, silt_error *err);

/* The directory of a file's path, for the caller to free. */
SILT_FRESH char *silt_files_parent(const char *path);

/* Makes the directories that renaming needs, so that a name which is refused fails before it. */
SILT_CHECKED silt_status silt_files_prepare(silt_store *store, const silt_options *files,
                                            silt_error *err);
