/* The index manifest: a complete list of a snapshot's index files. */
#pragma once

#include "table/meta/file.h"
#include "table/meta/staging.h"

#define SILT_HASH_INDEX "HASH"
#define SILT_DELETION_INDEX "DELETION_VECTORS"

/* Where one data file's deletion vector lies in an index file. */
typedef struct {
    const char *data_file;
    int64_t offset, length;
    int64_t cardinality; /* optional */
} silt_vector_range;

typedef struct {
    silt_slice partition;
    int32_t bucket;
    const char *type, *name;
    int64_t size, rows;
    silt_vector_range *ranges; /* or NULL */
    size_t range_count;
    bool is_foreign; /* it has parts that Silt cannot write back */
} silt_index_file;

typedef struct {
    silt_index_file *items;
    size_t count, capacity;
    silt_arena arena;
} silt_index;

void silt_index_add(silt_index *index, const silt_index_file *file); /* copies */
void silt_index_clear(silt_index *index);

/* A NULL name is an empty index. */
SILT_CHECKED silt_status silt_index_read(const silt_layout *layout, const char *name,
                                         silt_index *out, silt_error *err);
SILT_CHECKED silt_status silt_index_write(const silt_layout *layout, const silt_index *index,
                                          silt_staging *written, const char **name,
                                          silt_error *err);

SILT_CHECKED silt_status silt_index_file_path(const silt_layout *layout,
                                              const silt_index_file *file, char **out,
                                              silt_error *err);

/* The contents of an index file, checked against what is recorded of it. */
SILT_CHECKED silt_status silt_index_file_load(const silt_layout *layout,
                                              const silt_index_file *file, silt_buf *out,
                                              silt_error *err);

/* Stores `contents` under a new name, and adds `file` to the index with that name and size. */
SILT_CHECKED silt_status silt_index_file_store(const silt_layout *layout, silt_index_file file,
                                               silt_slice contents, silt_index *index,
                                               silt_error *err);
void silt_index_file_discard(const silt_layout *layout, const silt_index_file *file);
