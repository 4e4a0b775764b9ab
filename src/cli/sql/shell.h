/* The interactive shell. */
#pragma once

#include "cli/sql/client.h"

/* Reads and runs statements until the user leaves. Its errors are shown, and end nothing. */
void silt_shell_run(silt_client *client);
