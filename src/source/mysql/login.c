#include "source/mysql/login.h"

#include <errno.h>
#include <unistd.h>

enum { DEFAULT_PORT = 3306, DEFAULT_CONNECT_TIMEOUT_MS = 10000, DEFAULT_READ_TIMEOUT_MS = 30000 };
enum { MIN_READ_TIMEOUT_MS = 1000 }; /* several heartbeats */

static const char *const mode_names[] = {"",         "disabled",  "preferred",
                                         "required", "verify_ca", "verify_identity"};

silt_mysql_login silt_mysql_login_defaults(void) {
    return (silt_mysql_login){.port = DEFAULT_PORT,
                              .password = silt_strdup(getenv("MYSQL_PWD")),
                              .connect_timeout_ms = DEFAULT_CONNECT_TIMEOUT_MS,
                              .read_timeout_ms = DEFAULT_READ_TIMEOUT_MS};
}

void silt_mysql_login_clear(silt_mysql_login *login) {
    free(login->host);
    free(login->user);
    free(login->password);
    free(login->tls_ca);
    free(login->tls_cert);
    free(login->tls_key);
    *login = (silt_mysql_login){0};
}

typedef enum {
    MODE,
    FLAG,
    CA,
    CERT,
    KEY,
    CONNECT_TIMEOUT,
    READ_TIMEOUT,
    KEY_RETRIEVAL,
    JAVA_STORE,
} option_kind;

typedef struct {
    const char *key;
    option_kind kind;
    silt_tls_mode if_true, if_false; /* FLAG */
} login_option;

static const login_option options[] = {
    {.key = "ssl-mode", MODE},
    {.key = "ssl-ca", CA},
    {.key = "ssl-cert", CERT},
    {.key = "ssl-key", KEY},
    {.key = "connect-timeout", CONNECT_TIMEOUT},
    {.key = "connect.timeout", CONNECT_TIMEOUT},
    {.key = "read-timeout", READ_TIMEOUT},
    {.key = "debezium.database.ssl.mode", MODE},
    {.key = "jdbc.properties.sslMode", MODE},
    {"jdbc.properties.useSSL", FLAG, SILT_TLS_PREFERRED, SILT_TLS_DISABLED},
    {"jdbc.properties.requireSSL", FLAG, SILT_TLS_REQUIRED, SILT_TLS_UNSAID},
    {"jdbc.properties.verifyServerCertificate", FLAG, SILT_TLS_VERIFY_CA, SILT_TLS_UNSAID},
    {.key = "jdbc.properties.allowPublicKeyRetrieval", KEY_RETRIEVAL},
    /* These are prefixes. */
    {.key = "debezium.database.ssl.truststore", JAVA_STORE},
    {.key = "debezium.database.ssl.keystore", JAVA_STORE},
    {.key = "jdbc.properties.trustCertificateKeyStore", JAVA_STORE},
    {.key = "jdbc.properties.clientCertificateKeyStore", JAVA_STORE},
};

static const login_option *find_option(const char *key) {
    for (const login_option *option = options; option < options + SILT_COUNT(options); option++) {
        if (option->kind == JAVA_STORE ? silt_starts_with(key, option->key)
                                       : strcmp(key, option->key) == 0)
            return option;
    }
    return NULL;
}

bool silt_mysql_login_takes(const char *key) {
    return find_option(key) != NULL;
}

/* Flink has several options for this, and Silt one mode: the strictest that any asks for. */
static silt_status demand(silt_mysql_login *login, silt_tls_mode mode) {
    login->tls = SILT_MAX(login->tls, mode);
    return SILT_OK;
}

static silt_status set_mode(silt_mysql_login *login, const char *value, silt_error *err) {
    for (silt_tls_mode mode = SILT_TLS_DISABLED; mode < SILT_COUNT(mode_names); mode++) {
        if (strcasecmp(value, mode_names[mode]) == 0) return demand(login, mode);
    }
    return silt_fail_cure(err, SILT_EUSAGE,
                          "choose disabled, preferred, required, verify_ca or verify_identity",
                          "'%s' is no TLS mode", value);
}

static silt_status set_file(char **field, const char *path, silt_error *err) {
    if (access(path, R_OK) != 0) return silt_fail_errno(err, errno, "cannot read '%s'", path);
    free(*field);
    *field = silt_strdup(path);
    return SILT_OK;
}

static silt_status set_timeout(int64_t *field, const char *value, int64_t least_ms,
                               silt_error *err) {
    SILT_TRY(silt_parse_duration(value, field, err));
    if (*field >= least_ms) return SILT_OK;
    return silt_fail_cure(err, SILT_EUSAGE, "give a duration with its unit, such as 30s",
                          "'%s' is too short", value);
}

silt_status silt_mysql_login_set(silt_mysql_login *login, const char *key, const char *value,
                                 silt_error *err) {
    const login_option *option = find_option(key);
    SILT_ASSERT(option);
    bool is_on = false;
    if (option->kind == FLAG || option->kind == KEY_RETRIEVAL)
        SILT_TRY(silt_parse_bool(value, &is_on, err));
    switch (option->kind) {
    case MODE: return set_mode(login, value, err);
    case FLAG: return demand(login, is_on ? option->if_true : option->if_false);
    case CA: return set_file(&login->tls_ca, value, err);
    case CERT: return set_file(&login->tls_cert, value, err);
    case KEY: return set_file(&login->tls_key, value, err);
    case CONNECT_TIMEOUT: return set_timeout(&login->connect_timeout_ms, value, 1, err);
    case READ_TIMEOUT: return set_timeout(&login->read_timeout_ms, value, MIN_READ_TIMEOUT_MS, err);
    case KEY_RETRIEVAL:
        if (is_on) return SILT_OK;
        return silt_fail_cure(err, SILT_EUSAGE, "leave it out, and set ssl-mode=verify_ca",
                              "without TLS, Silt always asks the server for its public key");
    default:
        return silt_fail_cure(err, SILT_EUSAGE, "name PEM files in ssl-ca, ssl-cert and ssl-key",
                              "Silt does not read Java's key stores");
    }
}

silt_status silt_mysql_login_finish(silt_mysql_login *login, silt_error *err) {
    if (!login->tls) login->tls = login->tls_ca ? SILT_TLS_VERIFY_CA : SILT_TLS_PREFERRED;
    if (login->tls_ca && login->tls < SILT_TLS_VERIFY_CA) {
        return silt_fail_cure(err, SILT_EUSAGE, "set ssl-mode to verify_ca or verify_identity",
                              "ssl-ca has no effect with the ssl-mode %s", mode_names[login->tls]);
    }
    if (!login->tls_ca && login->tls == SILT_TLS_VERIFY_CA) {
        return silt_fail_cure(err, SILT_EUSAGE, "name the authority's PEM file in ssl-ca",
                              "the ssl-mode verify_ca needs a certificate authority");
    }
    if (!login->tls_cert != !login->tls_key) {
        return silt_fail_cure(err, SILT_EUSAGE, "give both; they may name the same file",
                              "ssl-cert and ssl-key go together");
    }
    if (login->tls_cert && login->tls == SILT_TLS_DISABLED) {
        return silt_fail_cure(err, SILT_EUSAGE, "set ssl-mode to required, or a stricter one",
                              "ssl-cert has no effect with the ssl-mode disabled");
    }
    return SILT_OK;
}
