/* What follows from a schema and its options: which columns play which part, and where files go.
 * A layout is immutable and lives as long as its table handle. */
#pragma once

#include "column/batch.h"
#include "store/store.h"
#include "table/merge_rules.h"
#include "table/table.h"

#define SILT_KEY_PREFIX "_KEY_"
#define SILT_SEQUENCE_COLUMN "_SEQUENCE_NUMBER"
#define SILT_CHANGE_COLUMN "_VALUE_KIND"

/* How much of a column's statistics is kept: this many characters of its bounds, or one of: */
enum { SILT_STATS_NONE = -1, SILT_STATS_COUNTS = 0, SILT_STATS_FULL = INT32_MAX };

typedef struct {
    silt_table *table; /* for older schemas */
    silt_store *store;
    const char *path;
    const silt_schema *schema;
    silt_options options; /* the schema's, then the handle's overrides */
    silt_config config;
    bool has_key;
    silt_columns key; /* the primary key without the partition columns; what files are sorted by */
    silt_columns partition, bucket_key;
    const silt_type *key_type, *partition_type;
    const silt_type *file_type; /* for a key table: keys, sequence, change, then every column */
    int32_t *stats_lengths;     /* per column */
    silt_merge_rules rules;
    silt_error
        *flaw; /* or NULL; why there are no rules. The table opens, so that it can be mended. */
} silt_layout;

/* Fills in all but the first three members. The schema must outlive the layout. */
SILT_CHECKED silt_status silt_layout_derive(silt_layout *layout, const silt_schema *schema,
                                            const silt_options *options, silt_error *err);
void silt_layout_clear(silt_layout *layout);

/* Refuses what Silt would misread or damage. */
SILT_CHECKED silt_status silt_layout_check(const silt_layout *layout, silt_purpose purpose,
                                           silt_error *err);

static inline bool silt_layout_has_dynamic_buckets(const silt_layout *layout) {
    return layout->has_key && layout->config.buckets == SILT_DYNAMIC_BUCKETS;
}

/* Whether a key's row is simply the one that was written last. */
static inline bool silt_layout_last_write_wins(const silt_layout *layout) {
    return layout->config.engine == SILT_DEDUPLICATE && layout->rules.sequence.count == 0;
}

/* The same, and whether it has none after a delete. */
static inline bool silt_layout_can_mirror(const silt_layout *layout) {
    return layout->has_key && silt_layout_last_write_wins(layout) &&
           !layout->config.ignores_deletes;
}

/* Whether compaction folds each key's older version into its new ones. Above level 0, only a key's
 * newest version then counts. */
static inline bool silt_layout_has_lookups(const silt_layout *layout) {
    const silt_config *config = &layout->config;
    return layout->has_key &&
           (config->producer == SILT_LOOKUP_CHANGELOG || config->deletion_vectors ||
            config->engine == SILT_FIRST_ROW || config->force_lookup);
}

/* Whether no key has two live rows above level 0. Paimon's batch readers then pass over level 0,
 * and merge nothing. */
static inline bool silt_layout_has_disjoint_levels(const silt_layout *layout) {
    return layout->has_key &&
           (layout->config.deletion_vectors || layout->config.engine == SILT_FIRST_ROW);
}

bool silt_layout_has_same_key(const silt_layout *a, const silt_layout *b);

/* A path inside the table, for the store. */
SILT_FRESH char *silt_layout_path(const silt_layout *layout, const char *format, ...)
    SILT_PRINTF(2, 3);

/* "k=v/" for each column of a serialized partition, spelled and escaped as Java does. */
SILT_CHECKED silt_status silt_layout_partition_name(const silt_layout *layout, silt_slice partition,
                                                    silt_buf *out, silt_error *err);

/* The path of a bucket's directory. */
SILT_CHECKED silt_status silt_layout_bucket_path(const silt_layout *layout, silt_slice partition,
                                                 int32_t bucket, char **out, silt_error *err);

/* The table's own parts, for the rest of this folder. */

const silt_layout *silt_table_layout(const silt_table *table); /* of silt_table_schema */
SILT_CHECKED silt_status silt_table_schema_at(silt_table *table, int64_t id,
                                              const silt_schema **out, silt_error *err);
SILT_CHECKED silt_status silt_table_layout_at(silt_table *table, int64_t schema_id,
                                              const silt_layout **out, silt_error *err);

/* Looks in the store, and leaves silt_table_schema as it is. */
SILT_CHECKED silt_status silt_table_newest_layout(silt_table *table, const silt_layout **out,
                                                  silt_error *err);

/* Fails if the table has been dropped since it was opened, even if another has its name now. */
SILT_CHECKED silt_status silt_table_check_identity(const silt_layout *layout, silt_error *err);

/* Makes this schema the handle's. */
SILT_CHECKED silt_status silt_table_follow(silt_table *table, int64_t schema_id, silt_error *err);

/* A handle for a draft: its layouts make no changelog and no deletion vectors. With a `definition`
 * its schema is the one that would follow by silt_schema_redefine, which is not stored. */
SILT_CHECKED silt_status silt_table_open_draft(const silt_table *table,
                                               const silt_schema *definition, silt_table **out,
                                               silt_error *err);

/* Stores such a schema, for a table that has no files. */
SILT_CHECKED silt_status silt_table_rebuild(silt_table *table, const silt_schema *next,
                                            silt_error *err);
