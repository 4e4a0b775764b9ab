#include "base/paths.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <unistd.h>

#include "base/buf.h"

static char prefix[PATH_MAX];

/* The program is PREFIX/bin/silt and the library PREFIX/lib/libsilt.so. This runs before the other
 * constructors, and before a program can leave the directory from which it named the library. */
__attribute__((constructor(101))) static void find_prefix(void) {
    Dl_info info;
    struct link_map *self = NULL;
    SILT_ASSERT(dladdr1(prefix, &info, (void **)&self, RTLD_DL_LINKMAP));
    if (!realpath(*self->l_name ? self->l_name : "/proc/self/exe", prefix)) *prefix = '\0';
    for (int level = 0; level < 2; level++) {
        char *slash = strrchr(prefix, '/');
        if (slash) *slash = '\0';
    }
}

char *silt_private_path(const char *name) {
    return silt_sprintf("%s/lib/silt/%s", prefix, name);
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The OpenSSL and libcurl that come with Silt were built for no distribution in particular. */
silt_authorities silt_system_authorities(void) {
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Arch */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Red Hat, Fedora, Amazon */
        "/etc/ssl/ca-bundle.pem",                            /* SUSE */
        "/etc/ssl/cert.pem",
    };
    silt_authorities found = {setting("SSL_CERT_FILE"), setting("SSL_CERT_DIR")};
    for (size_t i = 0; !found.file && i < SILT_COUNT(bundles); i++) {
        if (access(bundles[i], R_OK) == 0) found.file = bundles[i];
    }
    return found;
}
