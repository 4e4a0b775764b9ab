#pragma once

#include <stdbool.h>

void silt_sql_print_help(bool has_gateway); /* what HELP prints */
