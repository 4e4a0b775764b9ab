/* Zones that are not looked up by name, and so are the caller's to free. */
#pragma once

#include "base/buf.h"
#include "base/zone.h"

silt_zone *silt_zone_parse(silt_slice file); /* NULL if it is damaged */
void silt_zone_free(silt_zone *zone);
