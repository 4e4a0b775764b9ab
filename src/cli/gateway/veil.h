/* The secrets that have gone to a gateway, kept to hide them in what comes back. */
#pragma once

#include "base/options.h"
#include "base/thread.h"

/* Any thread may use it. */
typedef struct {
    pthread_mutex_t lock;
    silt_options stand_ins; /* by the text that they hide */
} silt_veil;

#define SILT_VEIL_INIT ((silt_veil){.lock = PTHREAD_MUTEX_INITIALIZER})

void silt_veil_clear(silt_veil *veil);

/* Fills in the ${secret_values.NAME} of an option's value, and remembers them. */
SILT_CHECKED silt_status silt_veil_fill(silt_veil *veil, const char *key, const char *written,
                                        silt_buf *out, silt_error *err);

/* Copies a text with those values as they were written, and stars for other passwords. */
void silt_veil_hide(silt_veil *veil, silt_slice text, silt_buf *out);

/* The same for the value of an option. The caller frees it. */
SILT_FRESH char *silt_veil_option(silt_veil *veil, const char *key, silt_slice value);
