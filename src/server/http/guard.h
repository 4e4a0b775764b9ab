/* Who may be answered. Whoever can run SQL can read this user's files, so a request must not come
 * from a page of another site: neither directly, which its Origin shows, nor through a name that
 * the site has pointed at this machine, which its Host shows. */
#pragma once

#include "server/http/http.h"

/* The headers may be NULL. */

SILT_CHECKED silt_status silt_guard_check_site(const silt_access *access, const char *host,
                                               const char *origin, silt_error *err);

/* As a bearer token, or as the password of basic authentication. */
SILT_CHECKED silt_status silt_guard_check_token(const silt_access *access,
                                                const char *authorization, silt_error *err);

/* Of HOST, HOST:PORT or [HOST]:PORT. `port` (or NULL) is lent, and empty if there is none. */
SILT_FRESH char *silt_address_host(const char *address, const char **port);
