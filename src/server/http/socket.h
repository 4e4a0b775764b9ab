#pragma once

#include "server/http/http.h"

/* Listens on the address, which without a token must be of loopback. `url` is what it came to. */
SILT_CHECKED silt_status silt_listen(const silt_access *access, int *socket_out, char **url,
                                     silt_error *err);
