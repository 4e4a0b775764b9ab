/* Drops and renames tables on a store that can only copy and remove files one by one.
 *
 * A directory is a table while it has a schema, so schemas are the last files to come and the first
 * to go. They come newest first and go oldest first: a table that lacks some may refuse a read, but
 * never shows an earlier shape. A note in the directory says that its files are rubbish unless
 * there is a schema, and who is at work on them. During a rename both directories have one, which
 * names the other. */
#pragma once

#include "store/store.h"

SILT_CHECKED silt_status silt_stepwise_drop(silt_store *store, const char *path, silt_error *err);

/* There must be no table at `to`. */
SILT_CHECKED silt_status silt_stepwise_rename(silt_store *store, const char *from, const char *to,
                                              silt_error *err);

/* These deal with what a crash has left. They do nothing on other stores. */

SILT_CHECKED silt_status silt_stepwise_is_rubbish(silt_store *store, const char *path, bool *out,
                                                  silt_error *err);
SILT_CHECKED silt_status silt_stepwise_sweep(silt_store *store, const char *path, bool *was_rubbish,
                                             silt_error *err);

/* Ends a rename that has made `to` a table, or takes it back if only `from` was written since. */
SILT_CHECKED silt_status silt_stepwise_resume_rename(silt_store *store, const char *from,
                                                     const char *to, bool *is_done,
                                                     silt_error *err);
