/* What a manifest says of one data or changelog file. */
#pragma once

#include "table/layout.h"

/* Per-column bounds, as serialized rows, and counts of NULLs. Any of them may be unknown. */
typedef struct {
    silt_slice min, max;
    int64_t *null_counts; /* NULL, or -1 in a place, if unknown */
    size_t count;
} silt_stats;

typedef struct {
    const char **items; /* NULL if the list is absent, which is not the same as empty */
    size_t count;
} silt_name_list;

#define SILT_ABSENT INT64_MIN /* in place of an optional number */

enum { SILT_FROM_WRITE, SILT_FROM_COMPACTION };

/* Immutable once shared. Every field is kept, because a removal must repeat them. */
typedef struct {
    silt_slice partition; /* a serialized row */
    int32_t bucket, total_buckets, level;
    const char *name;
    int64_t size, rows, schema_id, min_sequence, max_sequence;
    silt_slice min_key, max_key; /* serialized rows */
    silt_stats key_stats, value_stats;
    int64_t creation_time, retractions, origin, first_row_id; /* optional */
    silt_name_list extra_files, stats_columns, written_columns;
    silt_slice embedded_index; /* NULL data if absent */
    const char *external_path; /* or NULL */

    silt_slice first, last; /* min_key and max_key, normalised: they compare as bytes */

    /* Not from the manifest: see vectors.h. Readers pass over these rows. */
    silt_slice vector; /* a portable Roaring bitmap of positions; empty if there is none */
    int64_t deleted_rows;

    int references;
    silt_arena arena;
    void *original; /* the silt_file whose memory this one shares */
} silt_file;

SILT_FRESH silt_file *silt_file_new(void);
silt_file *silt_file_ref(const silt_file *file);
void silt_file_free(silt_file *file);
SILT_DEFINE_AUTO(silt_file);

SILT_FRESH silt_file *silt_file_at_level(const silt_file *file, int32_t level);
SILT_FRESH silt_file *silt_file_with_vector(const silt_file *file, silt_slice vector,
                                            int64_t deleted_rows);
silt_slice silt_file_keep(silt_file *file, silt_slice bytes); /* copies into the file's memory */

/* Sets `first` and `last`. */
SILT_CHECKED silt_status silt_file_normalise_keys(silt_file *file, const silt_layout *layout,
                                                  silt_error *err);

/* A file that moves between levels is removed at one and added at the other. */
static inline bool silt_file_same(const silt_file *a, const silt_file *b) {
    return a->level == b->level && strcmp(a->name, b->name) == 0;
}

/* Replaces the contents of `out` with bytes that identify a bucket. */
silt_slice silt_bucket_id(silt_slice partition, int32_t bucket, silt_buf *out);

/* The file's path in the store. */
SILT_CHECKED silt_status silt_file_path(const silt_layout *layout, const silt_file *file,
                                        char **out, silt_error *err);

/* Checks its size too. */
SILT_CHECKED silt_status silt_file_open(const silt_layout *layout, const silt_file *file,
                                        silt_input **out, silt_error *err);

/* Removes the file and its sidecars; see silt_store_discard. */
void silt_file_discard(const silt_layout *layout, const silt_file *file);

/* A list that holds a reference to each file. */
typedef SILT_VEC(silt_file *) silt_files;

void silt_files_add(silt_files *files, const silt_file *file);
void silt_files_add_all(silt_files *files, const silt_files *from);
bool silt_files_remove(silt_files *files, const silt_file *file); /* false if it was not there */
bool silt_files_has_name(const silt_files *files, const char *name);
int64_t silt_files_next_sequence(const silt_files *files);
void silt_files_sort_by_sequence(silt_files *files); /* oldest first */
void silt_files_clear(silt_files *files);
void silt_files_discard(const silt_layout *layout, silt_files *files); /* and clears the list */
