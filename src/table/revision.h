/* How stored rows of a key table are updated and deleted: by writing later versions of them.
 * Whatever the table's merge rules would drop or distort is refused. */
#pragma once

#include "table/layout.h"

/* Whether the merge engine can remove a row. */
SILT_CHECKED silt_status silt_revision_check_delete(const silt_layout *layout, silt_error *err);

/* Whether the merge engine can replace a row, and one column of it. */
SILT_CHECKED silt_status silt_revision_check_update(const silt_layout *layout, silt_error *err);
SILT_CHECKED silt_status silt_revision_check_column(const silt_layout *layout, size_t column,
                                                    silt_error *err);

/* The changes to write. The batches have the table's columns, and `rows` are as they were read. */
SILT_CHECKED silt_status silt_revision_delete(const silt_layout *layout, const silt_batch *rows,
                                              silt_batch **out, silt_error *err);
SILT_CHECKED silt_status silt_revision_update(const silt_layout *layout, const silt_batch *rows,
                                              const silt_batch *updated, silt_batch **out,
                                              silt_error *err);
