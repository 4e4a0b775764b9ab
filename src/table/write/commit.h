/* Turns finished files into the next snapshot.
 *
 * A visible snapshot names only durable files: data is synced first, manifests next, and the
 * snapshot is published last, by a create that fails if the name is taken. A crash before that
 * leaves orphans that no reader sees. An error during it leaves the outcome unknown, and then
 * nothing may be deleted. */
#pragma once

#include "table/meta/version.h"

typedef struct {
    silt_commit_kind kind;
    const char *user;
    int64_t identifier;
    int64_t schema_id; /* the newest */
    silt_entries entries, changelog;
    /* Each replaces the files of its partition, bucket and type; with an empty name, by none. */
    silt_index index_updates;
    json_t *properties; /* or NULL; borrowed */
} silt_commit;

void silt_commit_clear(silt_commit *commit);

typedef enum { SILT_NOT_COMMITTED, SILT_COMMITTED, SILT_MAYBE_COMMITTED } silt_commit_outcome;

/* Tries once to commit on top of `version`, which then follows. Losing the race is SILT_OK with
 * SILT_NOT_COMMITTED. `outcome` is set on errors too. */
SILT_CHECKED silt_status silt_commit_try(const silt_layout *layout, const silt_commit *commit,
                                         silt_version *version, silt_commit_outcome *outcome,
                                         silt_error *err);
