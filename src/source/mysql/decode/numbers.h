/* The decoders whose values have a fixed width in the lake: numbers, dates and times. */
#pragma once

#include "source/mysql/decode/values.h"

/* See silt_codec_choose. */
silt_decode_fn *silt_codec_choose_number(const silt_codec *codec, const silt_type *type);
