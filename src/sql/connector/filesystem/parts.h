/* Writes rows to part files under hidden names, each file for one partition. Memory and open files
 * are bounded however many partitions there are. */
#pragma once

#include "base/map.h"
#include "base/random.h"
#include "sql/connector/filesystem/outlet.h"

typedef struct silt_part_file silt_part_file;

/* It starts as zero, but for `writing`. */
typedef struct {
    const silt_file_writing *writing;
    const char *prefix; /* of the paths that files are written under; "." if NULL */
    /* From the paths of whole files to those that they are to have. Clearing removes them. */
    silt_options finished;

    char uuid[SILT_UUID_SIZE];
    int64_t file_count, clock;
    silt_map partitions; /* from directories to parts */
    SILT_VEC(silt_part_file *) open;
    size_t held_bytes;
} silt_part_files;

void silt_part_files_clear(silt_part_files *parts);

SILT_CHECKED silt_status silt_part_files_write(silt_part_files *parts, const silt_batch *rows,
                                               silt_error *err);

/* Puts all rows so far into finished files, whose contents are durable. */
SILT_CHECKED silt_status silt_part_files_finish(silt_part_files *parts, silt_error *err);
