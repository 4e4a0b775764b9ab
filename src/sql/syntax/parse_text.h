#pragma once

#include "sql/syntax/parser.h"

/* A string, if one comes next: maybe after N or a character set such as _UTF-16, which change
 * nothing, or after E, which gives backslashes C's meaning; and maybe continued on later lines. */
bool silt_accept_text(silt_parser *p, silt_slice *out);
