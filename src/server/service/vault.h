/* The values behind ${secret_values.NAME}. Many may read a warehouse, so these are kept apart from
 * it, in a directory that only this user can enter. Names ignore letter case. Safe from any thread.
 */
#pragma once

#include "base/json.h"
#include "sql/passwords.h"

typedef struct silt_vault silt_vault;

/* The directory is made when the first secret is kept. */
SILT_CHECKED silt_status silt_vault_open(const char *directory, silt_vault **out, silt_error *err);
void silt_vault_free(silt_vault *vault);

char *silt_vault_find(silt_vault *vault, const char *name); /* fresh, or NULL */
json_t *silt_vault_list(silt_vault *vault); /* [{"name", "updated_ms"}], and no values */

SILT_CHECKED silt_status silt_vault_set(silt_vault *vault, const char *name, const char *value,
                                        silt_error *err);
SILT_CHECKED silt_status silt_vault_remove(silt_vault *vault, const char *name, silt_error *err);

/* Keeps the passwords of a job, a draft or a catalog as secrets that are named after it. */
typedef struct {
    silt_vault *vault;
    const char *owner;
    silt_strings *names; /* or NULL; gains those of the secrets */
} silt_deposit;

silt_password_keeper silt_deposit_keeper(silt_deposit *deposit);
