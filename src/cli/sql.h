/* The `silt sql` command, and the printing of its results. */
#pragma once

#include "sql/session.h"

silt_status silt_cli_sql(int argc, char **argv, silt_error *err);

/* Each pulls the result's rows and writes them to standard output, in bounded memory. */
typedef silt_status silt_result_printer(silt_result *result, silt_error *err);

silt_result_printer silt_print_tableau, silt_print_csv, silt_print_jsonl;

/* Writes the text and empties the buffer. SILT_ECANCELLED if the reader has gone. */
SILT_CHECKED silt_status silt_cli_write(silt_buf *text, silt_error *err);
