#include "source/mysql/client/tls.h"

#include <errmsg.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdatomic.h>

#include "base/log.h"
#include "base/paths.h"

#define CHECK_KEY "silt.tls"

/* The start of the library's MARIADB_TLS, whose header needs one that is not installed. */
typedef struct {
    void *data, *transport;
    SSL *ssl;
} library_session;

static bool names_host(X509 *certificate, const char *host) {
    enum { NOT_AN_ADDRESS = -2 };
    int by_address = X509_check_ip_asc(certificate, host, 0);
    if (by_address != NOT_AN_ADDRESS) return by_address == 1;
    return X509_check_host(certificate, host, 0, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS, NULL) == 1;
}

/* OpenSSL has checked the chain during the handshake, and was told to go on regardless. */
static silt_status check_certificate(const SSL *ssl, const silt_mysql_login *login,
                                     silt_error *err) {
    if (login->tls < SILT_TLS_VERIFY_CA) return SILT_OK;
    X509 *certificate = SSL_get0_peer_certificate(ssl);
    long verdict = SSL_get_verify_result(ssl);
    if (!certificate || verdict != X509_V_OK) {
        return silt_fail_cure(
            err, SILT_ESOURCE, "name the authority that signed it in ssl-ca, or renew it",
            "its certificate is not trusted: %s",
            certificate ? X509_verify_cert_error_string(verdict) : "it sent none");
    }
    if (login->tls == SILT_TLS_VERIFY_CA || names_host(certificate, login->host)) return SILT_OK;
    return silt_fail_cure(err, SILT_ESOURCE,
                          "connect by a name that the certificate has, or set ssl-mode=verify_ca",
                          "its certificate is not for the host '%s'", login->host);
}

static int verify(const library_session *session, unsigned flags __attribute__((unused))) {
    MYSQL *handle = SSL_get_app_data(session->ssl);
    silt_tls_check *check = NULL;
    mysql_get_optionv(handle, MARIADB_OPT_USERDATA, CHECK_KEY, &check);
    SILT_ASSERT(check);
    SSL_set_read_ahead(session->ssl, 1); /* or a record's header takes a call of its own */
    bool fails = check_certificate(session->ssl, check->login, &check->refusal) != SILT_OK;
    handle->net.tls_verify_status = fails ? MARIADB_TLS_VERIFY_ERROR : MARIADB_TLS_VERIFY_OK;
    return fails;
}

void silt_tls_configure(MYSQL *handle, silt_tls_check *check) {
    const silt_mysql_login *login = check->login;
    check->refusal.status = SILT_OK;
    ERR_clear_error(); /* or the thread's last failure would be taken for this connection's */
    /* Only with the second does the library refuse a server that offers no TLS. */
    bool offers = login->tls != SILT_TLS_DISABLED && !check->goes_without,
         insists = login->tls >= SILT_TLS_REQUIRED;
    mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &offers);
    mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &insists);
    silt_authorities trusted = {.file = login->tls_ca};
    if (!trusted.file && login->tls >= SILT_TLS_VERIFY_CA) trusted = silt_system_authorities();
    /* Told of none, the library parses the system's for each connection, though nothing needs them.
     */
    if (offers && login->tls < SILT_TLS_VERIFY_CA && !trusted.file && !login->tls_cert)
        trusted.directory = "/dev/null";
    if (trusted.file) mysql_options(handle, MYSQL_OPT_SSL_CA, trusted.file);
    if (trusted.directory) mysql_options(handle, MYSQL_OPT_SSL_CAPATH, trusted.directory);
    if (login->tls_cert) mysql_options(handle, MYSQL_OPT_SSL_CERT, login->tls_cert);
    if (login->tls_key) mysql_options(handle, MYSQL_OPT_SSL_KEY, login->tls_key);
    mysql_optionsv(handle, MARIADB_OPT_TLS_PASSPHRASE, ""); /* OpenSSL would ask the terminal */
    mysql_optionsv(handle, MARIADB_OPT_USERDATA, CHECK_KEY, check);
    mysql_optionsv(handle, MARIADB_OPT_TLS_VERIFICATION_CALLBACK, verify);
}

static bool are_files_usable(const silt_mysql_login *login, silt_error *err) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SILT_ASSERT(context);
    SSL_CTX_set_default_passwd_cb_userdata(context, "");
    const char *fault = NULL;
    if (login->tls_ca && !SSL_CTX_load_verify_file(context, login->tls_ca)) {
        fault = "ssl-ca holds no certificate";
    } else if (login->tls_cert && !SSL_CTX_use_certificate_chain_file(context, login->tls_cert)) {
        fault = "ssl-cert holds no certificate";
    } else if (login->tls_key &&
               (!SSL_CTX_use_PrivateKey_file(context, login->tls_key, SSL_FILETYPE_PEM) ||
                !SSL_CTX_check_private_key(context))) {
        fault = "ssl-key does not hold the key of ssl-cert";
    }
    SSL_CTX_free(context);
    if (!fault) return true;
    silt_error_format(err, SILT_ESOURCE, "%s", fault);
    silt_error_cure(err, "name a PEM file that needs no passphrase");
    return false;
}

static bool is_outdated(MYSQL *handle) {
    const char *reason =
        ERR_reason_error_string(ERR_PACK(ERR_LIB_SSL, 0, SSL_R_UNSUPPORTED_PROTOCOL));
    return mysql_errno(handle) == CR_SSL_CONNECTION_ERROR && reason &&
           strstr(mysql_error(handle), reason);
}

bool silt_tls_falls_back(MYSQL *handle, silt_tls_check *check) {
    const silt_mysql_login *login = check->login;
    if (login->tls > SILT_TLS_PREFERRED || login->tls_cert || !is_outdated(handle)) return false;
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_warned)) {
        silt_log(SILT_LOG_WARN,
                 "MySQL offers no TLS from version 1.2 on, so the connection is not encrypted");
    }
    return check->goes_without = true;
}

bool silt_tls_explain(MYSQL *handle, const silt_tls_check *check, silt_error *err) {
    if (check->refusal.status != SILT_OK) {
        *err = check->refusal;
        return true;
    }
    if (mysql_errno(handle) != CR_SSL_CONNECTION_ERROR) return false;
    bool offers_tls = handle->server_capabilities & CLIENT_SSL;
    if (offers_tls && !is_outdated(handle)) return !are_files_usable(check->login, err);
    silt_error_format(err, SILT_ESOURCE, "it offers no TLS%s, which is demanded",
                      offers_tls ? " from version 1.2 on" : "");
    silt_error_cure(err, "%s, or set ssl-mode=preferred and no certificates",
                    offers_tls ? "upgrade the server" : "give the server a certificate");
    return true;
}
