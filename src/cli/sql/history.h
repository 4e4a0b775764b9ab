/* The statements that were typed, kept in a file that only its owner can read. Several shells may
 * add to it at once. One that cannot be used costs a warning, and nothing else. */
#pragma once

#include "base/vec.h"

enum { SILT_HISTORY_SIZE = 1000 };

/* Gives the latest entries, oldest first, and the file to append to; or -1. */
int silt_history_open(silt_strings *entries);
void silt_history_append(int file, const char *entry);
