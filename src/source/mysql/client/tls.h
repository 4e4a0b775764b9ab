/* Sets up TLS on a handle of the client library. The library's own checks let a self-signed
 * certificate pass, and any name on a local address, so Silt makes its own. They come before the
 * user's name or anything that depends on the password is sent. */
#pragma once

#include <mysql.h>

#include "source/mysql/login.h"

typedef struct {
    const silt_mysql_login *login;
    bool goes_without;
    silt_error refusal; /* set if the server's certificate was refused */
} silt_tls_check;

/* `check` outlives the handle. */
void silt_tls_configure(MYSQL *handle, silt_tls_check *check);

/* After a login has failed: whether to try again without TLS, which is only preferred, because the
 * server speaks no version of it that is still in use. MySQL 5.7 with yaSSL is such a one. */
bool silt_tls_falls_back(MYSQL *handle, silt_tls_check *check);

/* After a login has failed: gives `err` the cause, if it is a lasting one to do with TLS. */
bool silt_tls_explain(MYSQL *handle, const silt_tls_check *check, silt_error *err);
