/* What a job commits with a table's rows, in order to resume. */
#pragma once

#include "base/random.h"
#include "source/source.h"

enum { SILT_JOB_NAME_SIZE = 17 };

typedef struct {
    char *name; /* see silt_stream_name */
    /* Without a position, the stream has to be read whole. With progress, that is under way, and
     * `draft` is the receipt for the rows so far. */
    silt_stream_mark mark;
    json_t *draft;
    bool has_rows;         /* a copy of it has been committed */
    bool before_images;    /* it needed them, in its shape at the commit */
    silt_strings columns;  /* those that it gives the table */
    silt_strings excluded; /* and those that it withholds */
    silt_strings formulas; /* of the computed ones */
} silt_stream_state;

typedef struct {
    char commit[SILT_UUID_SIZE];  /* names this state; empty if there is none */
    char job[SILT_JOB_NAME_SIZE]; /* whose report may hold later positions */
    bool owns_rows;               /* the table had none before the job's */
    bool was_doubted;             /* when it was read, so its streams have no positions */
    int64_t columns;              /* a hash of the table's columns at the commit */
    SILT_VEC(silt_stream_state *) streams;
} silt_table_state;

void silt_table_state_clear(silt_table_state *state);
SILT_CHECKED silt_status silt_table_state_parse(const char *text, silt_table_state *out,
                                                silt_error *err);
void silt_table_state_print(const silt_table_state *state, silt_buf *out);

silt_stream_state *silt_table_state_find(const silt_table_state *state,
                                         const char *name); /* or NULL */
silt_stream_state *silt_table_state_add(silt_table_state *state, const char *name);

/* Leaves it with no position. Its detail stays, which tells where its rows came from. */
void silt_stream_state_void(silt_stream_state *state);
