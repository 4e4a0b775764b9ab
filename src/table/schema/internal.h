/* What the parts of schema evolution share. */
#pragma once

#include "table/schema.h"

#define SILT_COPY_CURE "create a new table and copy the rows into it"

/* schema.c */

silt_fields silt_row_copy_fields(const silt_type *row);
const silt_type *silt_type_assign_ids(const silt_type *type, int32_t *highest_id);
SILT_CHECKED silt_status silt_row_check_names(const silt_type *row, silt_error *err);

/* options.c */

/* Fails if the option names a column that the row lacks. */
SILT_CHECKED silt_status silt_option_check_columns(const silt_option *option, const silt_type *row,
                                                   silt_error *err);
bool silt_option_names_column(const silt_option *option, const char *column);
SILT_CHECKED silt_status silt_options_rename_column(silt_options *options, const char *from,
                                                    const char *to, silt_error *err);

/* computed.c */

/* Fails if a computed column or watermark has this name, or needs a column of it. */
SILT_CHECKED silt_status silt_computed_check_name(const silt_options *options, const char *column,
                                                  silt_error *err);

/* Moves up the computed columns that follow the stored column at this index. */
void silt_computed_close_gap(silt_options *options, size_t dropped);

/* retype.c */

/* The type that a column gets when `to` is asked for. Inside a ROW, fields keep their ids by name,
 * and new ones get new ids. */
SILT_CHECKED silt_status silt_type_evolve(const silt_type *from, const silt_type *to, bool has_data,
                                          int32_t *highest_id, const silt_type **out,
                                          silt_error *err);
