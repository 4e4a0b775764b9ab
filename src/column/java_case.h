#pragma once

#include "base/buf.h"

/* String.toUpperCase and toLowerCase, outside the Turkic and Lithuanian locales. */
SILT_CHECKED silt_status silt_java_change_case(silt_slice text, bool to_upper, silt_buf *out,
                                               silt_error *err);

bool silt_is_letter(int32_t code_point);
