#pragma once

#include "api/library/env.h"

struct silt_reply {
    silt_result result; /* whose rows are NULL once they have been given away */
    silt_batch *batch;  /* that holds the current row; NULL if there is none */
    size_t row;
    silt_buf *texts; /* for each column, what silt_reply_get_text has lent */
};

/* Takes the result's rows, which keep the session busy until they end or are freed. */
SILT_FRESH silt_reply *silt_reply_new(silt_env *env, silt_result *result);

/* Gives the rows after the current one away. */
SILT_CHECKED silt_status silt_reply_take_rows(silt_reply *reply, silt_iter **out, silt_error *err);

/* What the getters of a reply and of an appender say of a column; NULL if there is none. */
const char *silt_api_column_name(const silt_type *row, size_t column);
const char *silt_api_column_type(const silt_type *row, size_t column);
SILT_CHECKED silt_status silt_api_check_column(const silt_type *row, size_t column,
                                               silt_error *err);
