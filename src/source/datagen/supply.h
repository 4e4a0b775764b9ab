/* A supply of made-up rows, at a steady rate. */
#pragma once

#include "source/datagen/generator.h"
#include "source/supply.h"

/* Takes `rows`, which is that of a ROW, and leaves it zero. A `row_count` of -1 means no end. */
SILT_FRESH silt_supply *silt_datagen_supply(silt_generator *rows, int64_t rows_per_second,
                                            int64_t row_count);
