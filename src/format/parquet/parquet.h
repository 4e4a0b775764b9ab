/* Parquet, with Apache's library. See data_file.h for the contracts. */
#pragma once

#include "format/data_file.h"

SILT_CHECKED silt_status silt_parquet_writer_open(silt_output *output,
                                                  const silt_encoding *encoding,
                                                  const silt_type *schema, silt_file_writer **out,
                                                  silt_error *err);
SILT_CHECKED silt_status silt_parquet_read(silt_input *input, const silt_file_request *request,
                                           silt_file_iter **out, silt_error *err);
