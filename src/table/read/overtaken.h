/* A batch read pins nothing, so expiry can remove its files. This says so when it happens. */
#pragma once

#include "table/read/rows.h"
#include "table/read/travel.h"

/* Adds cause and cure to `err` if it is of a missing file, and expiry explains that. */
void silt_overtaken_explain(const silt_layout *layout, const silt_selection *selection,
                            silt_error *err);

/* The same for the errors of `rows`, which it takes. The selection outlives the stream. */
SILT_FRESH silt_iter *silt_overtaken_watch(const silt_layout *layout,
                                           const silt_selection *selection, silt_iter *rows);
