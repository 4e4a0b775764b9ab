/* The spelling of types. Most callers want silt_type_name. */
#pragma once

#include "column/type.h"

const char *silt_kind_name(silt_kind kind);
void silt_type_print(const silt_type *type, silt_buf *out);
