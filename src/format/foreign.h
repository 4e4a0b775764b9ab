/* Reads Parquet and ORC files that any program wrote. Columns and fields are found by name, read as
 * the types that the file gives them, and converted where that keeps their meaning. */
#pragma once

#include "format/records.h"

SILT_CHECKED silt_status silt_foreign_read(silt_input *input, const silt_record_format *format,
                                           const silt_record_request *request,
                                           silt_record_iter **out, silt_error *err);
