/* Gives decoded values the text that Paimon's actions store for them. */
#pragma once

#include "source/mysql/decode/values.h"

/* Whether a column whose type in the lake is text needs this, under a mapping with these flags. */
bool silt_mysql_needs_respelling(const silt_mysql_column *column, unsigned flags);

/* `values` have the type of silt_mysql_decoded_type. */
SILT_CHECKED silt_status silt_mysql_respell(silt_codec *codec, const silt_column *values,
                                            silt_column *out, silt_error *err);
