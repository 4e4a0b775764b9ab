/* What the parts of this folder share, and what a writer's upkeep uses. */
#pragma once

#include "base/zone.h"
#include "table/history.h"
#include "table/history/sweep.h"

/* The table's layout, unless it has options under which Silt would miss some of its files. */
SILT_CHECKED silt_status silt_history_layout(silt_table *table, const silt_layout **out,
                                             silt_error *err);

/* Whether this very commit is still among the table's snapshots. */
SILT_CHECKED silt_status silt_snapshot_stands(const silt_layout *layout,
                                              const silt_snapshot *snapshot, bool *out,
                                              silt_error *err);

/* Removes a snapshot on the strength of another, `kept`, and says whether that still stands.
 * Expiry removes from one end and rollback from the other. Each looks after it has removed, so at
 * least one of them notices the other, and the table's last snapshot is then put back. */
SILT_CHECKED silt_status silt_snapshot_retire(const silt_layout *layout, int64_t id,
                                              const silt_snapshot *kept, bool *stands,
                                              silt_error *err);

/* Refuses a name for a tag or consumer (`kind`) that is blank or would leave its directory. */
SILT_CHECKED silt_status silt_history_check_name(const char *kind, const char *name,
                                                 silt_error *err);

/* What a clock in the zone shows at an instant, counted like an instant. */
int64_t silt_clock_reading_ms(const silt_zone *zone, int64_t instant_ms);

/* expiry.c */

/* The snapshots from `first` up to `end`. */
typedef struct {
    int64_t first, end;
} silt_snapshot_range;

/* What the retention lets go, consumers aside. */
SILT_CHECKED silt_status silt_expiry_plan(const silt_layout *layout, silt_retention retention,
                                          int64_t latest, silt_snapshot_range *out,
                                          silt_error *err);

/* Shortens the range to what no consumer needs, and expires that. */
SILT_CHECKED silt_status silt_expiry_run(const silt_layout *layout, const silt_version *latest,
                                         silt_snapshot_range *range, silt_error *err);

/* Once the range has gone: removes its garbage, but for what tags, branches and `latest` hold. */
SILT_CHECKED silt_status silt_expiry_finish(silt_sweep *sweep, silt_snapshot_range range,
                                            const silt_version *latest, silt_error *err);

/* changelog.c */

/* Whether the table keeps changes for longer than snapshots. */
bool silt_changelogs_outlive(const silt_config *config);

/* Makes a long-lived changelog of a snapshot that is about to expire. */
SILT_CHECKED silt_status silt_changelog_keep(const silt_layout *layout, int64_t id,
                                             silt_error *err);
SILT_CHECKED silt_status silt_changelogs_expire(const silt_layout *layout,
                                                const silt_version *latest, silt_error *err);

/* consumer.c */

/* Lowers `end` to the first snapshot that a consumer has yet to read. */
SILT_CHECKED silt_status silt_consumers_hold_back(const silt_layout *layout, int64_t *end,
                                                  silt_error *err);

/* Removes those that have not moved for 'consumer.expiration-time'. */
SILT_CHECKED silt_status silt_consumers_expire(const silt_layout *layout, silt_error *err);

/* tag.c */

/* With SILT_PUT_REPLACE, the files that only the former tag of this name needed are removed. */
SILT_CHECKED silt_status silt_tag_put(const silt_layout *layout, const char *name,
                                      const silt_snapshot *snapshot, int64_t retention_ms,
                                      silt_put_mode mode, silt_error *err);

/* auto_tag.c */

/* Tags the periods that have ended. `user` and `identifier` are those of the commit just made.
 * If periods follow the clock, `due_ms` becomes the time from which the next can be tagged. */
SILT_CHECKED silt_status silt_tag_periods(const silt_layout *layout, const silt_snapshot *latest,
                                          const char *user, int64_t identifier, int64_t *due_ms,
                                          silt_error *err);
SILT_CHECKED silt_status silt_tag_batch(const silt_layout *layout, const silt_snapshot *latest,
                                        silt_error *err);
bool silt_tag_names_a_period(const silt_config *config, const char *name);

/* partition.c */

/* Who commits the removal. */
typedef struct {
    const char *user;
    int64_t identifier;
    json_t *properties; /* or NULL */
    /* Unless NULL, has to accept each snapshot that the commit is tried on. */
    silt_status (*check)(const void *context, const silt_snapshot *parent, silt_error *err);
    const void *context;
} silt_committer;

/* Leaves `version` at the latest snapshot. */
SILT_CHECKED silt_status silt_partitions_expire(const silt_layout *layout,
                                                const silt_committer *committer,
                                                silt_version *version, silt_strings *expired,
                                                silt_error *err);
