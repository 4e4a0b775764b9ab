/* The web console's files, which the build bundles from console/. */
#pragma once

#include "server/http/http.h"

extern const silt_route silt_console_routes[]; /* they need no context, and no token */
