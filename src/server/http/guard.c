#include "server/http/guard.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <strings.h>

char *silt_address_host(const char *address, const char **port) {
    bool is_bracketed = *address == '[' && strchr(address, ']');
    const char *start = address + is_bracketed;
    size_t size = strcspn(start, is_bracketed ? "]" : ":");
    const char *rest = start + size + is_bracketed;
    if (port) *port = rest + (*rest == ':');
    return silt_strndup(start, size);
}

static bool is_listed(const silt_access *access, const char *name) {
    for (size_t i = 0; access->hosts && i < access->hosts->count; i++) {
        if (strcasecmp(access->hosts->items[i], name) == 0) return true;
    }
    return false;
}

/* No site can point a number, or "localhost", elsewhere. */
static bool is_own(const silt_access *access, const char *host) {
    SILT_AUTO_FREE char *name = silt_address_host(host, NULL);
    SILT_AUTO_FREE char *bound = silt_address_host(access->address, NULL);
    struct in6_addr number;
    return inet_pton(AF_INET, name, &number) == 1 || inet_pton(AF_INET6, name, &number) == 1 ||
           strcasecmp(name, "localhost") == 0 || strcasecmp(name, bound) == 0 ||
           is_listed(access, name);
}

silt_status silt_guard_check_site(const silt_access *access, const char *host, const char *origin,
                                  silt_error *err) {
    if (!host || !is_own(access, host)) {
        return silt_fail_cure(err, SILT_EINVALID, "start Silt with --allow-host NAME",
                              "Silt does not answer to the host name '%.100s'", host ? host : "");
    }
    if (!origin) return SILT_OK;
    const char *site = strstr(origin, "://");
    if (site && strcasecmp(site + 3, host) == 0) return SILT_OK;
    /* A proxy may have put its own Host. */
    SILT_AUTO_FREE char *name = silt_address_host(site ? site + 3 : "", NULL);
    if (is_listed(access, name)) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "behind a proxy, start Silt with --allow-host NAME",
                          "Silt does not answer pages of '%.100s'", origin);
}

/* In a time that tells nothing of the token. */
static bool is_token(const char *token, const char *given) {
    unsigned char ours[SHA256_DIGEST_LENGTH], theirs[SHA256_DIGEST_LENGTH];
    SHA256((const unsigned char *)token, strlen(token), ours);
    SHA256((const unsigned char *)given, strlen(given), theirs);
    return CRYPTO_memcmp(ours, theirs, sizeof ours) == 0;
}

static bool is_password(const char *token, const char *encoded) {
    size_t size = strlen(encoded);
    SILT_AUTO_FREE char *pair = silt_alloc(size + 1, 1);
    if (EVP_DecodeBlock((unsigned char *)pair, (const unsigned char *)encoded, (int)size) < 0)
        return false;
    const char *colon = strchr(pair, ':');
    return colon && is_token(token, colon + 1);
}

/* What follows the scheme; NULL if the header has another. */
static const char *credentials(const char *header, const char *scheme) {
    size_t size = strlen(scheme);
    if (!header || strncasecmp(header, scheme, size) != 0 || header[size] != ' ') return NULL;
    return header + size + strspn(header + size, " ");
}

silt_status silt_guard_check_token(const silt_access *access, const char *authorization,
                                   silt_error *err) {
    if (!access->token) return SILT_OK;
    const char *bearer = credentials(authorization, "Bearer");
    const char *basic = credentials(authorization, "Basic");
    if ((bearer && is_token(access->token, bearer)) || (basic && is_password(access->token, basic)))
        return SILT_OK;
    return silt_fail_cure(
        err, SILT_EINVALID,
        "send the header 'Authorization: Bearer TOKEN', or the token as a password", "%s",
        authorization ? "the token is wrong" : "this needs the service's token");
}
