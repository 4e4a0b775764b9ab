#pragma once

extern const char silt_sql_help[]; /* what HELP prints */
