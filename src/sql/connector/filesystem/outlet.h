/* An outlet into a directory of files. */
#pragma once

#include "source/files/layout.h"
#include "sql/connector/connector.h"

typedef struct {
    silt_file_layout layout;
    const silt_type *row;
    silt_insertion insertion; /* whose partition is needed only while opening */
    int64_t file_bytes;
    const char *success_file; /* or NULL */
    int64_t success_delay_ms; /* from a partition's first file */
} silt_file_writing;

static inline void silt_file_writing_clear(silt_file_writing *writing) {
    silt_file_layout_clear(&writing->layout);
}

/* Takes `writing`, and leaves it zero. */
SILT_CHECKED silt_status silt_files_outlet(silt_file_writing *writing, silt_outlet **out,
                                           silt_error *err);
