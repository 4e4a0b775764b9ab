/* A store that shows another's files, and keeps every change to them in memory. */
#pragma once

#include "store/store.h"

/* Takes `base`, which is only read. */
SILT_FRESH silt_store *silt_overlay_store_new(silt_store *base);
