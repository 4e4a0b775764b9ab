/* Options that Silt could live with, but with which Java Paimon does not open a table. Silt stores
 * no such schema, though it works with one that an older release has made. */
#pragma once

#include "table/layout.h"

SILT_CHECKED silt_status silt_layout_check_portable(const silt_layout *layout, silt_error *err);
