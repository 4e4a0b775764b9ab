#include <errno.h>

#include "cli/serve.h"

enum { MIN_TOKEN_BYTES = 16, MAX_TOKEN_BYTES = 1024 };

void silt_listen_flags_clear(silt_listen_flags *flags) {
    silt_strings_clear(&flags->hosts);
    free(flags->token);
}

static silt_status read_token(const char *path, char **out, silt_error *err) {
    FILE *file = fopen(path, "re");
    if (!file) return silt_fail_errno(err, errno, "cannot open %s", path);
    char text[MAX_TOKEN_BYTES + 8];
    silt_slice token = {text, fread(text, 1, sizeof text, file)};
    fclose(file);
    if (token.size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0)
        token = (silt_slice){text + 3, token.size - 3};
    token = silt_slice_trim(token);
    *out = silt_strndup(token.data, token.size);
    return SILT_OK;
}

static silt_status check_token(const char *token, silt_error *err) {
    size_t size = 0;
    while (token[size] > ' ' && token[size] <= '~') size++;
    if (!token[size] && size >= MIN_TOKEN_BYTES && size <= MAX_TOKEN_BYTES) return SILT_OK;
    return silt_fail_cure(err, SILT_EUSAGE, "make one with: openssl rand -hex 32",
                          "a token must be %d to %d characters of ASCII, without spaces",
                          MIN_TOKEN_BYTES, MAX_TOKEN_BYTES);
}

silt_status silt_cli_listen(silt_listen_flags *flags, silt_http_server **out, silt_error *err) {
    if (flags->token_file) SILT_TRY(read_token(flags->token_file, &flags->token, err));
    if (!flags->token) flags->token = silt_strdup(getenv("SILT_TOKEN"));
    if (flags->token) SILT_TRY(check_token(flags->token, err));
    SILT_EACH(host, &flags->hosts) {
        if (**host && !strpbrk(*host, ":/")) continue;
        return silt_fail(err, SILT_EUSAGE, "--allow-host takes a name, without a scheme or a port");
    }
    return silt_http_server_open((silt_access){flags->address, flags->token, &flags->hosts}, out,
                                 err);
}
