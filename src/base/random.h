#pragma once

#include <stdint.h>

enum { SILT_UUID_SIZE = 37 };

uint64_t silt_random(void);                /* from the kernel */
void silt_uuid(char text[SILT_UUID_SIZE]); /* version 4 */
