/* Values as only MariaDB's binlog holds them. */
#pragma once

#include "base/buf.h"

/* Both take the bytes without the zeros that end them, and print as the server does. */
void silt_mariadb_print_uuid(silt_slice value, silt_buf *out);
void silt_mariadb_print_inet(silt_slice value, size_t size, silt_buf *out); /* 4 or 16 */

/* A value of a COMPRESSED column. False if it is damaged. */
bool silt_mariadb_inflate(silt_slice value, silt_buf *out);
