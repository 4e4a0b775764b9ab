/* A supply of the rows in a file or a tree of files. Each file is read once. */
#pragma once

#include "base/pattern.h"
#include "source/files/layout.h"
#include "source/supply.h"

typedef enum {
    SILT_FILE_PATH,
    SILT_FILE_NAME,
    SILT_FILE_SIZE,
    SILT_FILE_MODIFIED,
    SILT_FILE_FACT_COUNT,
} silt_file_fact;

/* A field for each fact, named by its metadata key. */
const silt_type *silt_file_facts(void);

typedef struct {
    silt_file_layout layout;
    const silt_type *row;
    const silt_options *metadata; /* from columns to the names of facts, which cast to them */
    silt_pattern *pattern;        /* owned, or NULL */
    int64_t monitor_ms;           /* how often to look for new files; 0 for never */
} silt_file_reading;

static inline void silt_file_reading_clear(silt_file_reading *reading) {
    silt_file_layout_clear(&reading->layout);
    silt_pattern_free(reading->pattern);
}

/* Takes `reading`, and leaves it zero. */
SILT_CHECKED silt_status silt_files_supply(silt_file_reading *reading, silt_supply **out,
                                           silt_error *err);
