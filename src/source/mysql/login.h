/* How to reach a server and log in, and the options that say so. */
#pragma once

#include "base/options.h"

/* From the least strict to the most. */
typedef enum {
    SILT_TLS_UNSAID,
    SILT_TLS_DISABLED,
    SILT_TLS_PREFERRED,
    SILT_TLS_REQUIRED,
    SILT_TLS_VERIFY_CA,
    SILT_TLS_VERIFY_IDENTITY,
} silt_tls_mode;

typedef struct {
    char *host, *user, *password;
    uint16_t port;
    int64_t connect_timeout_ms;
    int64_t read_timeout_ms; /* after this much silence a connection is suspect */
    silt_tls_mode tls;
    char *tls_ca, *tls_cert, *tls_key; /* PEM files, or NULL */
} silt_mysql_login;

silt_mysql_login silt_mysql_login_defaults(void);
void silt_mysql_login_clear(silt_mysql_login *login);

/* The options for TLS and timeouts, in Silt's spelling and in Flink CDC's. */
bool silt_mysql_login_takes(const char *key);
SILT_CHECKED silt_status silt_mysql_login_set(silt_mysql_login *login, const char *key,
                                              const char *value, silt_error *err);

/* After the last option: settles the mode, and checks that the files go with it. */
SILT_CHECKED silt_status silt_mysql_login_finish(silt_mysql_login *login, silt_error *err);
