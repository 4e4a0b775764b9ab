/* Reads the program's Arrow arrays into columns. */
#pragma once

#include <silt/silt.h>

#include "column/batch.h"

/* An array with the values that are wanted of it, in order. */
typedef struct {
    const struct ArrowSchema *schema;
    const struct ArrowArray *array;
    const int64_t
        *rows; /* before the array's own offset is added; -1 under a parent that is NULL */
    size_t count;
} silt_arrow_choice;

/* Appends `count` rows of a record batch, from `start` on, with their kinds. */
SILT_CHECKED silt_status silt_arrow_import(const struct ArrowSchema *schema,
                                           const struct ArrowArray *array, int64_t start,
                                           size_t count, silt_batch *into, silt_error *err);

/* For a format that is not nested. `rows` now include the array's offset, and -1 is any NULL. */
SILT_CHECKED silt_status silt_arrow_import_scalars(silt_arrow_choice from, silt_column *into,
                                                   silt_error *err);

/* Fails unless the array has so many buffers, and all but its validity are there. */
SILT_CHECKED silt_status silt_arrow_check_buffers(const struct ArrowArray *array, int64_t count,
                                                  silt_error *err);

/* An integer of 1 to 16 bytes, from a buffer that need not be aligned. */
silt_i128 silt_arrow_integer(const void *buffer, int64_t index, size_t width, bool is_signed);

SILT_CHECKED silt_status silt_arrow_fail_format(const char *format, const silt_type *to,
                                                silt_error *err);
