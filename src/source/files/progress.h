/* How far a table's files have been read: which are done, and the place in the current one. */
#pragma once

#include "base/json.h"
#include "base/map.h"
#include "format/records.h"

typedef struct {
    char *name;   /* escaped, or NULL */
    int64_t size; /* with `digest`, of its start, this tells whether it is still the same file */
    int64_t digest;
    silt_record_place place;
} silt_file_bookmark;

/* The zero value is the start. */
typedef struct {
    silt_map done;
    json_t *groups; /* the same names in small arrays, which positions share and nobody changes */
    silt_file_bookmark current;
} silt_file_progress;

void silt_file_progress_clear(silt_file_progress *progress);

bool silt_progress_has_done(const silt_file_progress *progress, const char *path);
bool silt_progress_is_within(const silt_file_progress *progress, const char *path);

/* Makes a file the current one. If it is that already, it must not have changed. */
SILT_CHECKED silt_status silt_progress_begin(silt_file_progress *progress, const char *path,
                                             silt_input *input, silt_error *err);
void silt_progress_finish(silt_file_progress *progress);

SILT_FRESH json_t *silt_progress_save(const silt_file_progress *progress);
SILT_CHECKED silt_status silt_progress_load(silt_file_progress *progress, const json_t *position,
                                            silt_error *err);
