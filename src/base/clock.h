#pragma once

#include <stdint.h>

int64_t silt_wall_ms(void);   /* since the epoch; may jump */
int64_t silt_steady_ms(void); /* for intervals; never goes back */
void silt_sleep_ms(int64_t duration_ms);

/* For a thread that must look up now and then: the pause after one of `last_ms`, or first after 0.
 * Pauses grow from 20 to 100 ms over some seconds, so that a long wait costs next to nothing. */
int64_t silt_next_pause_ms(int64_t last_ms);
