/* What a job stores in the warehouse in order to resume.
 *
 * Each commit of a table carries that table's state. A table that has no changes needs no commit,
 * yet its position must move on, or it would fall behind what the source retains. So the job also
 * keeps one file, _silt/jobs/NAME, which says for such commits: nothing changed from there up to
 * this position. That stays true whoever wrote it and whenever, so the file needs no fencing, and
 * losing it costs only time. */
#pragma once

#include "base/json.h"
#include "base/random.h"
#include "store/store.h"

enum { SILT_JOB_NAME_SIZE = 17 };

typedef struct {
    char commit[SILT_UUID_SIZE];  /* names this state; empty if there is none */
    char job[SILT_JOB_NAME_SIZE]; /* whose file may hold a later position */
    bool owns_rows;               /* the table had none before the job's */
    bool before_images;           /* the stream, in its shape at the commit, needed them */
    int64_t columns;              /* a hash of the table's columns at the commit */
    json_t *position, *detail;    /* the source's */
} silt_table_state;

void silt_table_state_clear(silt_table_state *state);
SILT_CHECKED silt_status silt_table_state_parse(const char *text, silt_table_state *out,
                                                silt_error *err);
void silt_table_state_print(const silt_table_state *state, silt_buf *out);

void silt_job_name(const char *identity, char name[SILT_JOB_NAME_SIZE]);

/* The positions of a job's file, by commit. A missing file has none. */
SILT_CHECKED silt_status silt_job_file_read(silt_store *store, const char *job, json_t **out,
                                            silt_error *err);
SILT_CHECKED silt_status silt_job_file_write(silt_store *store, const char *job, json_t *positions,
                                             silt_error *err);
