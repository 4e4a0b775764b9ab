/* Time zones. The C library knows one zone per process, while sessions and sources each have their
 * own, so this reads the system's zone files (RFC 8536). Zones are immutable and never freed.
 * Wherever a zone is expected, NULL is UTC. */
#pragma once

#include "base/mem.h"

typedef struct silt_zone silt_zone;

/* "Asia/Shanghai", "UTC", "+08:00", "GMT-5" (five hours behind, as in Java). */
SILT_CHECKED silt_status silt_zone_find(const char *name, const silt_zone **out, silt_error *err);

/* The process's zone: TZ, else /etc/localtime, else UTC. */
const silt_zone *silt_zone_local(void);
const char *silt_zone_name(const silt_zone *zone);

/* Seconds to add to an instant to get the wall clock. */
int32_t silt_zone_offset(const silt_zone *zone, int64_t epoch_seconds);

/* The instant of a wall-clock reading. As in Java, one that occurs twice is the earlier, and one
 * inside a gap moves forward by the gap's length. */
int64_t silt_zone_instant(const silt_zone *zone, int64_t wall_seconds);
