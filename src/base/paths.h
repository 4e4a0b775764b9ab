/* Where Silt finds files at run time. No path is compiled in, so an installation can be moved. */
#pragma once

/* A file or folder in lib/silt of the installation, or of the build directory, that this code was
 * loaded from. The caller frees the path. */
char *silt_private_path(const char *name);

/* The certificate authorities that the system trusts. */
typedef struct {
    const char *file;      /* SSL_CERT_FILE, else the distribution's bundle, else NULL */
    const char *directory; /* SSL_CERT_DIR, else NULL */
} silt_authorities;

silt_authorities silt_system_authorities(void);
