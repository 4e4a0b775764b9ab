/* The Kerberos tickets with which libcurl answers a challenge. */
#pragma once

#include "base/http.h"

#define SILT_KEYTAB_OPTION "security.kerberos.login.keytab"
#define SILT_PRINCIPAL_OPTION "security.kerberos.login.principal"
#define SILT_USE_TICKET_CACHE_OPTION "security.kerberos.login.use-ticket-cache"

typedef struct {
    char *keytab, *principal; /* NULL for the user's own ticket cache */
    char *cache;              /* in memory, for the keytab's tickets */
    bool uses_ticket_cache;
} silt_kerberos;

SILT_CHECKED silt_status silt_kerberos_init(silt_kerberos *self, const silt_options *options,
                                            silt_error *err);
void silt_kerberos_clear(silt_kerberos *self);

/* Sends a request with SPNEGO, after logging in from the keytab if the last ticket is old. */
SILT_CHECKED silt_status silt_kerberos_send(const silt_kerberos *self, silt_http *http,
                                            silt_http_request request, silt_http_response *out,
                                            silt_error *err);
