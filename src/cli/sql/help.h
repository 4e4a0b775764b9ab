#pragma once

#include "cli/sql/engine.h"

void silt_sql_print_help(const silt_engine *engine); /* what HELP prints */
