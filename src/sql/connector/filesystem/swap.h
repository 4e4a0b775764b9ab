/* The commit of a writer without a journal. Silt's readers see all of it or none of it after a
 * crash: see source/files/hiding.h. */
#pragma once

#include "store/store.h"

/* Renames each of `files` from its key to its value, and removes the `replaced` paths. */
SILT_CHECKED silt_status silt_files_swap(silt_store *store, const silt_options *files,
                                         const silt_strings *replaced, silt_error *err);

/* Only renames, one by one. */
SILT_CHECKED silt_status silt_files_reveal(silt_store *store, const silt_options *files,
                                           silt_error *err);
