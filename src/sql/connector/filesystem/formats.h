/* The option 'format', and the options of the format that it names. */
#pragma once

#include "format/records.h"
#include "sql/connector/settings.h"

/* Sets all of `format` but its row and zone. */
SILT_CHECKED silt_status silt_read_format_options(silt_settings *settings,
                                                  silt_record_format *format, silt_error *err);
