#pragma once

#include "store/store.h"

/* The store on a POSIX file system. */
SILT_CHECKED silt_status silt_local_store_open(const char *path, silt_store **out, silt_error *err);
