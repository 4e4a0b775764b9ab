/* How a table lies in a directory of files: Hive's KEY=VALUE directories, with the other columns in
 * the files. Paths are relative to the table's directory, which is "". */
#pragma once

#include "format/records.h"

typedef struct {
    silt_store *store;         /* owned; its root is the table's path */
    silt_record_format format; /* whose row lacks the partition's and the metadata columns */
    const silt_type *partition;
    const char *default_partition; /* the name for NULL and the empty text */
} silt_file_layout;

static inline void silt_file_layout_clear(silt_file_layout *layout) {
    silt_store_free(layout->store);
}

/* For the caller to free. */
SILT_FRESH char *silt_files_join(const char *directory, const char *name);

static inline bool silt_files_is_hidden(const char *name) {
    return name[0] == '.' || name[0] == '_';
}

/* Adds any text as part of one name: with %XX for '/' and the others that Flink escapes, and for
 * bytes that are not UTF-8. */
void silt_files_escape(silt_slice text, silt_buf *out);

/* Adds the directory of a row, given the partition's columns. */
void silt_files_partition_path(const silt_file_layout *layout, silt_column *const *values,
                               size_t row, silt_buf *out);

/* Whether a directory's name is KEY=... for that key of the partition. */
bool silt_files_names_key(const silt_file_layout *layout, size_t key, const char *name);

/* The one row of partition values for a file, whose path starts with a directory for each key. */
SILT_CHECKED silt_status silt_files_partition_of(const silt_file_layout *layout, const char *path,
                                                 silt_batch **out, silt_error *err);

/* part-UUID-NUMBER.FORMAT, for the caller to free. */
SILT_FRESH char *silt_files_part_name(const silt_file_layout *layout, const char *uuid,
                                      int64_t number);
silt_author silt_files_author(const char *path);
