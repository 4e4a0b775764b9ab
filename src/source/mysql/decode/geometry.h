/* Spatial values as the JSON that Paimon's actions store: GeoJSON's type and coordinates, and the
 * SRID.  {"coordinates":[1,2.5],"type":"Point","srid":4326} */
#pragma once

#include "base/buf.h"

/* `value` is as MySQL stores it: the SRID, then well-known binary. False if it is damaged.
 * `as_paimon`: the SRID is 0, outer rings run anticlockwise and holes clockwise. */
bool silt_mysql_geometry_print(silt_slice value, bool as_paimon, silt_buf *out);
