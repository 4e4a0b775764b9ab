/* Avro data files, which Silt only reads. See data_file.h for the contract. */
#pragma once

#include "format/data_file.h"

SILT_CHECKED silt_status silt_avro_rows_read(silt_input *input, const silt_file_request *request,
                                             silt_file_iter **out, silt_error *err);
