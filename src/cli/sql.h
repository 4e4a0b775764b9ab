/* The `silt sql` command. */
#pragma once

#include "base/error.h"

silt_status silt_cli_sql(int argc, char **argv, silt_error *err);
