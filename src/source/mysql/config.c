#include "source/mysql/config.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/log.h"
#include "base/random.h"
#include "base/suggest.h"
#include "base/thread.h"
#include "base/utf8.h"

#define URL_SCHEME "mysql://"
#define URL_CURE                                                                                   \
    "write mysql://USER[:PASSWORD]@HOST[:PORT]/DATABASE, with special characters "                 \
    "percent-encoded (% is %25), or put the password in MYSQL_PWD"

enum { DEFAULT_CHUNK_ROWS = 100000 };

void silt_mysql_config_clear(silt_mysql_config *config) {
    silt_mysql_login_clear(&config->login);
    free(config->database);
    free(config->tables);
    free(config->excluded_tables);
    silt_mysql_startup_clear(&config->startup);
    free(config->included_databases);
    free(config->excluded_databases);
    *config = (silt_mysql_config){0};
}

/* The server drops a replica whose id another takes; hand-picked ids are small. */
uint32_t silt_mysql_random_server_id(void) {
    return (uint32_t)silt_random() | 1U << 30;
}

static silt_mysql_config defaults(void) {
    return (silt_mysql_config){
        .login = silt_mysql_login_defaults(),
        .server_id = silt_mysql_random_server_id(),
        .chunk_rows = DEFAULT_CHUNK_ROWS,
        .copy_threads = (int64_t)SILT_MIN(SILT_MAX(silt_cpu_count(), 2), 4),
    };
}

static bool parse_count(const char *text, int64_t most, int64_t *out) {
    silt_error ignored;
    return silt_parse_int(text, out, &ignored) == SILT_OK && *out >= 1 && *out <= most;
}

static silt_status bad_url(const char *why, silt_error *err) {
    return silt_fail_cure(err, SILT_EUSAGE, URL_CURE, "the source URL %s", why);
}

static silt_status percent_decode(const char *at, const char *end, char **out, silt_error *err) {
    SILT_LOCAL(silt_buf) text = {0};
    for (; at < end; at++) {
        char c = *at;
        if (c == '%') {
            bool is_hex = end - at > 2 && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2]);
            c = (char)(is_hex ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : 0);
            if (!c) return bad_url("has a % that does not encode a character", err);
            at += 2;
        }
        silt_buf_add_char(&text, c);
    }
    free(*out);
    *out = silt_buf_take(&text);
    return SILT_OK;
}

static silt_status parse_address(const char *at, const char *end, silt_mysql_login *login,
                                 silt_error *err) {
    bool bracketed = *at == '[';
    const char *host = at + bracketed;
    const char *host_end = memchr(host, bracketed ? ']' : ':', (size_t)(end - host));
    if (!host_end && bracketed) return bad_url("has no ] after its host", err);
    if (!host_end) host_end = end;
    if (host == host_end) return bad_url("has no host", err);
    SILT_TRY(percent_decode(host, host_end, &login->host, err));

    const char *rest = host_end + bracketed;
    if (rest == end) return SILT_OK;
    SILT_AUTO_FREE char *digits = silt_strndup(rest + 1, (size_t)(end - rest - 1));
    int64_t port = 0;
    if (*rest != ':' || !parse_count(digits, UINT16_MAX, &port)) {
        return bad_url("has a port that is not a number from 1 to 65535", err);
    }
    login->port = (uint16_t)port;
    return SILT_OK;
}

static silt_status set_option(silt_mysql_config *config, const char *key, const char *value,
                              silt_error *err);

static silt_status parse_parameter(const char *at, const char *end, silt_mysql_config *config,
                                   silt_error *err) {
    const char *equals = memchr(at, '=', (size_t)(end - at));
    if (!equals) return bad_url("has parameters after ? that are not KEY=VALUE", err);
    SILT_AUTO_FREE char *key = NULL;
    SILT_AUTO_FREE char *value = NULL;
    SILT_TRY(percent_decode(at, equals, &key, err));
    SILT_TRY(percent_decode(equals + 1, end, &value, err));
    if (!silt_mysql_login_takes(key) && strcmp(key, "server-id") != 0) {
        return silt_fail_cure(err, SILT_EUSAGE,
                              "choose among ssl-mode, ssl-ca, ssl-cert, ssl-key, connect-timeout, "
                              "read-timeout and server-id",
                              "'%s' is not among the parameters of a source URL", key);
    }
    if (set_option(config, key, value, err) == SILT_OK) return SILT_OK;
    silt_error_wrap(err, "the source URL's %s", key);
    return err->status = SILT_EUSAGE;
}

static silt_status parse_query(const char *at, silt_mysql_config *config, silt_error *err) {
    for (const char *end; *at; at = end) {
        end = strchrnul(++at, '&');
        if (end > at) SILT_TRY(parse_parameter(at, end, config, err));
    }
    return silt_mysql_login_finish(&config->login, err);
}

silt_status silt_mysql_config_of_url(const char *url, silt_mysql_config *out, silt_error *err) {
    *out = defaults();
    out->mapping.flags = SILT_MAP_LOSSLESS;
    out->has_zone = true;
    if (strncasecmp(url, URL_SCHEME, strlen(URL_SCHEME)) != 0) {
        return bad_url("does not start with " URL_SCHEME, err);
    }
    /* The last @ ends the password, so no part of one is ever taken for a host and printed. */
    const char *user = url + strlen(URL_SCHEME), *at = strrchr(user, '@');
    if (!at || at == user || *user == ':') return bad_url("has no user", err);
    const char *colon = memchr(user, ':', (size_t)(at - user));
    SILT_TRY(percent_decode(user, colon ? colon : at, &out->login.user, err));
    if (colon) SILT_TRY(percent_decode(colon + 1, at, &out->login.password, err));

    const char *slash = strchr(at, '/'), *query = strchrnul(at, '?');
    if (!slash || slash + 1 >= query) return bad_url("has no database", err);
    SILT_TRY(parse_address(at + 1, slash, &out->login, err));
    SILT_TRY(parse_query(query, out, err));
    const char *end = query - (query[-1] == '/');
    SILT_TRY(percent_decode(slash + 1, end, &out->database, err));
    bool is_text = silt_utf8_is_valid(silt_slice_of(out->database));
    return is_text ? SILT_OK : bad_url("has a database name that is not UTF-8", err);
}

static silt_status parse_option_count(const char *text, int64_t most, int64_t *out,
                                      silt_error *err) {
    if (parse_count(text, most, out)) return SILT_OK;
    return silt_fail(err, SILT_EUSAGE, "'%s' is not a number from 1 to %lld", text,
                     (long long)most);
}

static silt_status set_text(char **field, const char *value) {
    free(*field);
    *field = silt_strdup(value);
    return SILT_OK;
}

/* Messages name the host, so a URL or a run of options, either with a password, is not taken. */
static silt_status set_host(silt_mysql_login *login, const char *value, silt_error *err) {
    if (!strpbrk(value, "@/= ")) return set_text(&login->host, value);
    return silt_fail_cure(err, SILT_EUSAGE,
                          "give the port, the username and the password as options of their own",
                          "it holds more than a host's name or address");
}

/* They tune Flink, Debezium or the JDBC driver, or ask for what Silt does anyway. */
static const char *const idle_options[] = {
    "chunk-key.even-distribution.factor.lower-bound",
    "chunk-key.even-distribution.factor.upper-bound",
    "chunk-meta.group.size",
    "connect.max-retries",
    "connection.pool.size",
    "debezium.binlog.buffer.size",
    "debezium.connect.*",
    "debezium.database.history*",
    "debezium.heartbeat.interval.ms",
    "debezium.include.schema.*",
    "debezium.max.*",
    "debezium.min.row.count.to.stream.results",
    "debezium.poll.interval.ms",
    "debezium.snapshot.fetch.size",
    "debezium.snapshot.lock*",
    "heartbeat.interval",
    "jdbc.properties.*Timeout",
    "jdbc.properties.autoReconnect",
    "jdbc.properties.characterEncoding",
    "jdbc.properties.characterSetResults",
    "jdbc.properties.tcpKeepAlive",
    "jdbc.properties.useCompression",
    "jdbc.properties.useInformationSchema",
    "jdbc.properties.useUnicode",
    "jdbc.properties.zeroDateTimeBehavior",
    "scan.incremental.close-idle-reader.enabled",
    "scan.incremental.snapshot.backfill.skip",
    "scan.incremental.snapshot.chunk.key-column",
    "scan.incremental.snapshot.enabled",
    "scan.incremental.snapshot.unbounded-chunk-first.enabled",
    "scan.newly-added-table.enabled",
    "scan.parse.online.schema.changes.enabled",
    "scan.snapshot.fetch.size",
    "use.legacy.json.format",
};

static bool is_idle(const char *key) {
    for (size_t i = 0; i < SILT_COUNT(idle_options); i++) {
        if (fnmatch(idle_options[i], key, 0) == 0) return true;
    }
    return false;
}

static silt_status refuse_option(const char *key, silt_error *err) {
    static const char *const known[] = {"hostname",
                                        "port",
                                        "username",
                                        "password",
                                        "database-name",
                                        "table-name",
                                        "server-id",
                                        "server-time-zone",
                                        "connect.timeout",
                                        "read-timeout",
                                        "ssl-mode",
                                        "ssl-ca",
                                        "ssl-cert",
                                        "ssl-key",
                                        "scan.incremental.snapshot.chunk.size",
                                        "scan.snapshot.rows-per-second"};
    silt_suggestion near = {.typed = key};
    for (size_t i = 0; i < SILT_COUNT(known); i++) silt_suggestion_offer(&near, known[i]);
    for (const char *const *name = silt_mysql_startup_keys; *name; name++)
        silt_suggestion_offer(&near, *name);
    for (size_t i = 0; i < SILT_COUNT(idle_options); i++) {
        if (!strchr(idle_options[i], '*')) silt_suggestion_offer(&near, idle_options[i]);
    }
    silt_error_format(err, SILT_EUSAGE, "Silt does not support this option");
    if (near.best) {
        silt_error_cure(err, "did you mean %s?", near.best);
    } else {
        silt_error_cure(err, "leave it out");
    }
    return SILT_EUSAGE;
}

static silt_status set_option(silt_mysql_config *config, const char *key, const char *value,
                              silt_error *err) {
    int64_t number = 0;
    if (strcmp(key, "hostname") == 0) return set_host(&config->login, value, err);
    if (strcmp(key, "username") == 0) return set_text(&config->login.user, value);
    if (strcmp(key, "password") == 0) return set_text(&config->login.password, value);
    if (strcmp(key, "database-name") == 0) return set_text(&config->database, value);
    if (strcmp(key, "table-name") == 0) return set_text(&config->tables, value);
    if (strcmp(key, "port") == 0) {
        SILT_TRY(parse_option_count(value, UINT16_MAX, &number, err));
        config->login.port = (uint16_t)number;
        return SILT_OK;
    }
    if (strcmp(key, "server-id") == 0) {
        /* Flink takes a range, one id for each reader. A source of Silt's has one reader. */
        SILT_AUTO_FREE char *first = silt_strndup(value, strcspn(value, "-"));
        SILT_TRY(parse_option_count(first, UINT32_MAX, &number, err));
        config->server_id = config->last_server_id = (uint32_t)number;
        const char *last = strchr(value, '-');
        if (last && parse_count(last + 1, UINT32_MAX, &number) && number > config->server_id)
            config->last_server_id = (uint32_t)number;
        return SILT_OK;
    }
    if (strcmp(key, "server-time-zone") == 0) {
        config->has_zone = true;
        return silt_zone_find(value, &config->mapping.zone, err);
    }
    if (silt_mysql_login_takes(key)) return silt_mysql_login_set(&config->login, key, value, err);
    if (strcmp(key, "scan.snapshot.rows-per-second") == 0)
        return parse_option_count(value, INT32_MAX, &config->copy_rate, err);
    if (strcmp(key, "scan.incremental.snapshot.chunk.size") == 0) {
        return parse_option_count(value, INT32_MAX, &config->chunk_rows, err);
    }
    for (const char *const *known = silt_mysql_startup_keys; *known; known++) {
        if (strcmp(key, *known) == 0) return SILT_OK;
    }
    if (strcmp(key, "jdbc.properties.tinyInt1isBit") == 0) {
        bool is_boolean = true;
        SILT_TRY(silt_parse_bool(value, &is_boolean, err));
        if (!is_boolean) config->mapping.flags |= SILT_MAP_TINYINT1_NOT_BOOL;
        return SILT_OK;
    }
    if (!is_idle(key)) return refuse_option(key, err);
    silt_log(SILT_LOG_WARN, "the MySQL option %s has no effect in Silt", key);
    return SILT_OK;
}

silt_status silt_mysql_config_of_options(const silt_options *options, silt_mysql_config *out,
                                         silt_error *err) {
    *out = defaults();
    out->database_is_pattern = true;
    SILT_EACH(option, options) {
        if (set_option(out, option->key, option->value, err) == SILT_OK) continue;
        silt_error_wrap(err, "MySQL option %s", option->key);
        return err->status = SILT_EUSAGE;
    }
    static const char *const required[] = {"hostname", "username", "database-name"};
    for (size_t i = 0; i < SILT_COUNT(required); i++) {
        const char *value = silt_options_get(options, required[i]);
        if (value && *value) continue;
        silt_error_format(err, SILT_EUSAGE, "the MySQL option %s is missing", required[i]);
        silt_error_cure(err, "give %s a value among the MySQL options", required[i]);
        return SILT_EUSAGE;
    }
    SILT_TRY(silt_mysql_startup_of_options(options, &out->startup, err));
    return silt_mysql_login_finish(&out->login, err);
}
