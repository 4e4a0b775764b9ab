/* Spatial values as the JSON that Paimon's actions store: GeoJSON's type and coordinates, and the
 * SRID.  {"coordinates":[1,2.5],"type":"Point","srid":4326} */
#pragma once

#include "base/buf.h"

/* `value` is as MySQL stores it: the SRID, then well-known binary. False if it is damaged. */
bool silt_mysql_geometry_print(silt_slice value, silt_buf *out);
