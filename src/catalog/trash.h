/* Removes a directory so that no reader sees a part of it: one rename moves it into a hidden
 * directory beside it, which is then emptied. What a crash leaves there goes the next time. */
#pragma once

#include "store/store.h"

/* The `$` keeps it apart from tables' names, and it does not end like a database's. */
#define SILT_TRASH ".silt$dropped"

SILT_CHECKED silt_status silt_trash_directory(silt_store *store, const char *path, silt_error *err);
