/* Writes a stream of rows into data files of the target size, and describes each for the manifest.
 * Batches have the shape of silt_shape_of_table, and in a key table their keys ascend. */
#pragma once

#include "table/meta/file.h"

typedef struct {
    const silt_layout *layout;
    silt_slice partition; /* must outlive the writer */
    int32_t bucket, level;
    int64_t origin;
    bool is_changelog; /* in which keys may repeat */
} silt_destination;

typedef struct silt_run_writer silt_run_writer;

SILT_FRESH silt_run_writer *silt_run_writer_new(silt_destination destination);

/* Removes the files that silt_run_writer_finish has not handed out. */
void silt_run_writer_free(silt_run_writer *writer);
SILT_DEFINE_AUTO(silt_run_writer);

SILT_CHECKED silt_status silt_run_writer_add(silt_run_writer *writer, const silt_batch *batch,
                                             silt_error *err);

/* Adds all rows of a file without decoding them, if it suits that and fits the target size. In a
 * table without a key, they are numbered from `first_sequence`. */
SILT_CHECKED silt_status silt_run_writer_copy(silt_run_writer *writer, const silt_file *file,
                                              int64_t first_sequence, bool *is_copied,
                                              silt_error *err);

/* Frees the memory of the open block; more rows may follow. */
SILT_CHECKED silt_status silt_run_writer_pause(silt_run_writer *writer, silt_error *err);

/* Makes the files so far durable and adds them to `out`. Further rows start a new file. */
SILT_CHECKED silt_status silt_run_writer_finish(silt_run_writer *writer, silt_files *out,
                                                silt_error *err);
