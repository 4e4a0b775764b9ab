#pragma once

#include "base/buf.h"

/* Decodes the code point at *at and moves past it. A malformed sequence gives -1 and moves one
 * byte. */
int32_t silt_utf8_next(silt_slice text, size_t *at);
void silt_utf8_add(silt_buf *out, uint32_t code_point);
bool silt_is_ascii(silt_slice text);
bool silt_utf8_is_valid(silt_slice text);

/* The first `count` code points. */
silt_slice silt_utf8_prefix(silt_slice text, size_t count);
size_t silt_utf8_length(silt_slice text);
