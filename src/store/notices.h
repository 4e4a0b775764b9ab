/* The notices of a local store. A notice is a shared lock on the directory, whose range of bytes
 * stands for a span of time. */
#pragma once

#include "store/store.h"

/* `directory` is a whole path. */
silt_notice *silt_local_notice_give(const char *directory);
int64_t silt_local_noticed_since_ms(const char *directory);

/* After a change to a file. A clock that was set back, or a file server's own, may have dated it
 * before this process's notices began. They then reach back to it. */
void silt_local_notices_cover(int fd);
