/* Files cannot come and go together, so a writer lists those that do not count, as yet or any more,
 * in a note at the top of the table's directory. Replacing the note is then a commit. A note holds
 * paths, each with a NUL after it. Other programs pass over the note, and read all the files. */
#pragma once

#include "store/store.h"

SILT_FRESH char *silt_hiding_new_note(void);
bool silt_hiding_is_note(const char *name);

SILT_CHECKED silt_status silt_hiding_write(silt_store *store, const char *note,
                                           const silt_strings *paths, silt_error *err);

/* Adds the paths. A note that has gone has none. */
SILT_CHECKED silt_status silt_hiding_read(silt_store *store, const char *note, silt_strings *out,
                                          silt_error *err);
