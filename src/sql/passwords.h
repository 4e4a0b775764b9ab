/* Finds the passwords that are written out in SQL, so that it can be stored without them. */
#pragma once

#include "base/buf.h"

/* Whether an option's value is one. A reference to a secret is not. */
bool silt_option_is_password(const char *key, const char *value);

typedef struct {
    /* Keeps a password, and gives the ${secret_values.NAME} that stands for it. */
    silt_status (*keep)(void *context, const char *key, const char *value, char **reference,
                        silt_error *err);
    void *context;
} silt_password_keeper;

/* Copies a script with a reference in place of each. It need not be valid, but a password in a
 * comment, or one whose own quote is not closed, stays. */
SILT_CHECKED silt_status silt_sql_remove_passwords(silt_slice script, silt_password_keeper keeper,
                                                   silt_buf *out, silt_error *err);
