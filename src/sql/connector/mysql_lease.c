/* The connector's options. MySQL drops a reader when another comes with its id, and one statement
 * may read a table twice, so the ids in use are kept here. */
#include <inttypes.h>

#include "base/log.h"
#include "base/thread.h"
#include "sql/connector/mysql.h"

#define APPEND_ONLY_KEY "scan.read-changelog-as-append-only.enabled"

static pthread_mutex_t ids_lock = PTHREAD_MUTEX_INITIALIZER;
static SILT_VEC(uint32_t) taken_ids;

static uint32_t *find_id(uint32_t id) {
    SILT_EACH(taken, &taken_ids) {
        if (*taken == id) return taken;
    }
    return NULL;
}

static void take_id(silt_mysql_lease *lease) {
    silt_mysql_config *config = &lease->config;
    SILT_LOCK(&ids_lock);
    while (config->server_id < config->last_server_id && find_id(config->server_id))
        config->server_id++;
    if (config->last_server_id && find_id(config->server_id)) {
        silt_log(SILT_LOG_WARN,
                 "another reader here has the 'server-id' %" PRIu32
                 ", so this one takes a random id; give a range to avoid that",
                 config->server_id);
    }
    while (find_id(config->server_id)) config->server_id = silt_mysql_random_server_id();
    SILT_PUSH(&taken_ids, config->server_id);
    lease->holds_id = true;
}

void silt_mysql_lease_clear(silt_mysql_lease *lease) {
    SILT_LOCK(&ids_lock);
    uint32_t *id = lease->holds_id ? find_id(lease->config.server_id) : NULL;
    if (id) *id = taken_ids.items[--taken_ids.count];
    if (!taken_ids.count) SILT_VEC_CLEAR(&taken_ids);
    silt_mysql_config_clear(&lease->config);
    lease->holds_id = false;
}

silt_status silt_mysql_lease_take(const silt_options *options, const silt_declaration *declared,
                                  silt_mysql_lease *out, silt_error *err) {
    silt_mysql_config *config = &out->config;
    SILT_LOCAL(silt_options) own = {0};
    silt_options_set_all(&own, options);
    const char *appends = silt_options_get(options, APPEND_ONLY_KEY);
    if (appends) {
        SILT_TRY_CTX(silt_parse_bool(appends, &out->changes_are_rows, err), err,
                     "MySQL option " APPEND_ONLY_KEY);
    }
    silt_options_remove(&own, APPEND_ONLY_KEY);
    if (silt_mysql_config_of_options(&own, config, err) != SILT_OK)
        return err->status = SILT_EINVALID;
    if (declared && !config->tables) {
        return silt_fail_cure(err, SILT_EINVALID, "give it a table's name, or a pattern",
                              "the MySQL option table-name is missing");
    }
    config->allows_keyless = true;
    config->mapping.flags = SILT_MAP_LOSSLESS | (declared ? SILT_MAP_BITS_TO_BYTES : 0);
    if (!declared) {
        config->has_zone = true;
        config->mapping.zone = NULL;
    }
    for (size_t i = 0; declared && i < declared->row->field_count; i++)
        config->stamps_rows |= silt_declared_metadata(declared, i) == SILT_CHANGE_TIME;
    take_id(out);
    return SILT_OK;
}
