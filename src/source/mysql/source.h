/* The MySQL source: a first copy without locks, then the binlog. capture/capture.h says how. */
#pragma once

#include "source/mysql/config.h"
#include "source/source.h"

/* Connects, and checks the server, the account and every matching table. `config` outlives the
 * source. */
SILT_CHECKED silt_status silt_mysql_source_open(const silt_mysql_config *config, silt_source **out,
                                                silt_error *err);
