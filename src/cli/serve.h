/* The commands that listen: `silt serve`, and a sync with --metrics. */
#pragma once

#include "cli/cli.h"
#include "server/monitor.h"

silt_status silt_cli_serve(int argc, char **argv, silt_error *err);

typedef struct {
    const char *address, *token_file;
    silt_strings hosts;
    char *token;
} silt_listen_flags;

void silt_listen_flags_clear(silt_listen_flags *flags);

// clang-format off
#define SILT_ACCESS_FLAGS(flags) \
    {"token-file", 0, "FILE", "Ask HTTP clients for the token in this file (or in SILT_TOKEN)", \
     .value = &(flags).token_file}, \
    {"allow-host", 0, "NAME", "A host name that HTTP clients may use; may repeat", \
     .values = &(flags).hosts}
// clang-format on

/* The flags outlive the server. */
SILT_CHECKED silt_status silt_cli_listen(silt_listen_flags *flags, silt_http_server **out,
                                         silt_error *err);
