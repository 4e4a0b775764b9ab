#pragma once

#include "base/buf.h"

/* The CRC-32 of zlib, by carry-less multiplication where the processor has that. `crc` is that of
 * the bytes before these, or 0. */
uint32_t silt_crc32(uint32_t crc, silt_slice bytes);
