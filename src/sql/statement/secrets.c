/* ${secret_values.NAME} in options, and keeping passwords out of what is shown and stored. */
#include "sql/statement/secrets.h"

#include <ctype.h>
#include <stdio.h>

#include "sql/statement/statement.h"

#define REFERENCE "${secret_values."
#define STARS "******"

/* A shorter value would match by chance, and the place of the stars would give it away. */
enum { MIN_HIDDEN_BYTES = 4 };

/* The name of a column, which may be any word, is a part of these keys. */
static bool is_about_column(const char *key) {
    return silt_starts_with(key, "fields.") || strstr(key, ".fields.") ||
           silt_starts_with(key, "file-index.");
}

static bool names_secret(const char *key) {
    static const char *const signs[] = {"password", "passwd",     "pwd", "secret",
                                        "token",    "credential", "jaas"};
    if (is_about_column(key)) return false;
    for (size_t i = 0; i < SILT_COUNT(signs); i++) {
        if (strcasestr(key, signs[i])) return true;
    }
    return false;
}

static bool is_secret_key(const char *key) {
    if (is_about_column(key)) return false;
    if (names_secret(key)) return true;
    bool names_columns = silt_option_matters(key) || silt_starts_with(key, "key.") ||
                         silt_ends_with(key, "key-column") || silt_ends_with(key, "bucket-key") ||
                         silt_ends_with(key, "primary-key");
    return strcasestr(key, "key") && !names_columns;
}

/* As in a URL: user:password@host, or ?password=... */
static bool holds_password(const char *value) {
    const char *scheme = strstr(value, "://");
    if (!scheme) return false;
    const char *user = scheme + 3, *sign = memchr(user, '@', strcspn(user, "/"));
    return (sign && memchr(user, ':', (size_t)(sign - user))) || strcasestr(user, "password=");
}

const char *silt_option_shown(const char *key, const char *value) {
    const char *end = strchr(value, '}');
    if (silt_starts_with(value, REFERENCE) && end && !end[1]) return value;
    return is_secret_key(key) || holds_password(value) ? STARS : value;
}

static void remember(silt_strings *secrets, const char *value) {
    if (strlen(value) >= MIN_HIDDEN_BYTES && silt_strings_find(secrets, value) < 0) {
        silt_strings_add(secrets, value);
    }
}

static silt_status add_secret(silt_host *host, silt_strings *secrets, silt_slice name,
                              silt_buf *out, silt_error *err) {
    SILT_AUTO_FREE char *variable = silt_sprintf("SILT_SECRET_%.*s", SILT_SLICE_ARGS(name));
    for (char *c = variable; *c; c++) *c = (char)toupper((unsigned char)*c);
    SILT_AUTO_FREE char *kept =
        host ? host->find_secret(host, variable + strlen("SILT_SECRET_")) : NULL;
    const char *value = kept ? kept : getenv(variable);
    if (!value) {
        silt_error_format(err, SILT_EINVALID, "the secret `%.*s` is not set",
                          SILT_SLICE_ARGS(name));
        silt_error_cure(err, "%sset the environment variable %s before Silt starts",
                        host ? "add it to the service's secrets, or " : "", variable);
        return SILT_EINVALID;
    }
    remember(secrets, value);
    silt_buf_add_text(out, value);
    return SILT_OK;
}

static silt_status fill(silt_host *host, const char *text, silt_strings *secrets, silt_buf *out,
                        silt_error *err) {
    for (const char *start = NULL; (start = strstr(text, REFERENCE));) {
        silt_buf_add(out, text, (size_t)(start - text));
        silt_slice name = {start + strlen(REFERENCE), 0};
        name.size = strcspn(name.data, "}= ");
        if (!name.size || name.data[name.size] != '}') {
            return silt_fail(err, SILT_EINVALID, "a secret is written as " REFERENCE "NAME}");
        }
        SILT_TRY(add_secret(host, secrets, name, out, err));
        text = name.data + name.size + 1;
    }
    silt_buf_add_text(out, text);
    return SILT_OK;
}

silt_status silt_fill_secrets(const char *text, silt_strings *secrets, silt_buf *out,
                              silt_error *err) {
    return fill(NULL, text, secrets, out, err);
}

silt_status silt_session_fill_secrets(silt_session *session, const silt_options *written,
                                      silt_options *out, silt_error *err) {
    SILT_EACH(option, written) {
        SILT_LOCAL(silt_buf) value = {0};
        SILT_TRY_CTX(fill(session->host, option->value, &session->secrets, &value, err), err,
                     "the option '%s'", option->key);
        silt_options_set(out, option->key, silt_buf_text(&value));
    }
    return SILT_OK;
}

silt_status silt_option_check_storable(const char *key, const char *value, silt_error *err) {
    /* A tokenizer is a choice of an index, and no token. */
    bool is_password =
        (names_secret(key) && !strcasestr(key, "tokenizer")) ||
        (holds_password(value) && !silt_starts_with(key, "schema.") && strcmp(key, "comment") != 0);
    if (!strstr(value, REFERENCE) && !is_password) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID,
                          "leave it out, or give it to the catalog or a TEMPORARY table",
                          "the option '%s' holds a secret, which a Paimon table would store", key);
}

static void hide(const char *secret, char *text, size_t room) {
    SILT_LOCAL(silt_buf) hidden = {0};
    const char *rest = text;
    for (const char *found = NULL; (found = strstr(rest, secret)); rest = found + strlen(secret)) {
        silt_buf_printf(&hidden, "%.*s" STARS, (int)(found - rest), rest);
    }
    silt_buf_add_text(&hidden, rest);
    snprintf(text, room, "%s", silt_buf_text(&hidden));
}

void silt_session_hide_secrets(const silt_session *session, silt_error *err) {
    SILT_EACH(secret, &session->secrets) {
        hide(*secret, err->message, sizeof err->message);
        hide(*secret, err->cure, sizeof err->cure);
    }
}

silt_status silt_execution_check_storable(silt_execution *x, const silt_ast_options *options,
                                          silt_error *err) {
    SILT_EACH(option, options) {
        if (silt_option_check_storable(option->key, option->value, err) == SILT_OK) continue;
        if (option->at) x->at = option->at;
        return SILT_EINVALID;
    }
    return SILT_OK;
}
