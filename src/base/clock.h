#pragma once

#include <stdint.h>

int64_t silt_wall_ms(void);   /* since the epoch; may jump */
int64_t silt_steady_ms(void); /* for intervals; never goes back */
void silt_sleep_ms(int64_t duration_ms);
