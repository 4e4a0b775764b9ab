#include "sql/duck/database.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/scratch.h"

enum { MAX_QUERIES = 100 };

void silt_duck_database_free(silt_duck_database *database) {
    if (!database) return;
    silt_duck.close(&database->handle);
    if (database->spill_directory) rmdir(database->spill_directory);
    free(database->spill_directory);
    free(database);
}
SILT_DEFINE_AUTO(silt_duck_database);

/* Without one a query still runs, as long as it fits in memory. */
static char *make_spill_directory(void) {
    SILT_AUTO_FREE char *path = silt_sprintf("%s/silt-XXXXXX", silt_scratch_directory());
    return mkdtemp(path) ? SILT_TAKE(path) : NULL;
}

static silt_status fail(const char *message, silt_error *err) {
    return silt_fail(err, SILT_EIO, "cannot start DuckDB: %s", message ? message : "unknown error");
}

/* Its threads inherit the blocked signals, which so reach the program's own. */
static silt_status start(silt_duck_database *database, duck_config config, silt_error *err) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    char *message = NULL;
    duck_state state = silt_duck.open_ext(NULL, &database->handle, config, &message);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    silt_status status = state == DUCK_SUCCESS ? SILT_OK : fail(message, err);
    silt_duck.free(message);
    return status;
}

static silt_status open_database(silt_duck_database *database, bool keeps_order, silt_error *err) {
    SILT_AUTO_FREE char *threads = silt_sprintf("%zu", database->threads);
    SILT_AUTO_FREE char *memory = silt_sprintf("%" PRId64 "B", database->memory_bytes);
    const char *options[][2] = {
        {"temp_directory", database->spill_directory ? database->spill_directory : ""},
        {"threads", threads},
        {"memory_limit", database->memory_bytes ? memory : NULL},
        /* Otherwise one thread would read all splits of a query that only filters. */
        {"preserve_insertion_order", keeps_order ? "true" : "false"},
        {"autoinstall_known_extensions", "false"},
        {"autoload_known_extensions", "false"},
    };
    duck_config config = NULL;
    SILT_ASSERT(silt_duck.create_config(&config) == DUCK_SUCCESS);
    const char *refused = NULL;
    for (size_t i = 0; i < SILT_COUNT(options); i++) {
        if (!options[i][1]) continue;
        if (silt_duck.set_config(config, options[i][0], options[i][1])) refused = options[i][0];
    }
    silt_status status = refused
                             ? silt_fail(err, SILT_EIO, "DuckDB refused its setting %s", refused)
                             : start(database, config, err);
    silt_duck.destroy_config(&config);
    return status;
}

/* Only a running database keeps its spill directory within reach when files are shut off. */
static silt_status confine(const silt_duck_database *database, silt_error *err) {
    duck_connection connection = NULL;
    if (silt_duck.connect(database->handle, &connection) != DUCK_SUCCESS) return fail(NULL, err);
    duck_result result = {0};
    silt_status status = SILT_OK;
    if (silt_duck.query(connection, "SET enable_external_access = false", &result) !=
        DUCK_SUCCESS) {
        status = fail(silt_duck.result_error(&result), err);
    }
    silt_duck.destroy_result(&result);
    silt_duck.disconnect(&connection);
    return status;
}

static silt_duck_database *take_spare(silt_query_settings settings) {
    SILT_AUTO(silt_duck_database) spare = atomic_exchange(settings.spare, NULL);
    bool fits =
        spare && spare->threads == settings.threads && spare->memory_bytes == settings.memory_bytes;
    return fits && mkdir(spare->spill_directory, 0700) == 0 ? SILT_TAKE(spare) : NULL;
}

silt_status silt_duck_database_take(silt_query_settings settings, silt_duck_database **out,
                                    silt_error *err) {
    if (settings.spare && (*out = take_spare(settings))) return SILT_OK;
    SILT_AUTO(silt_duck_database) database = SILT_NEW(silt_duck_database);
    database->threads = settings.threads;
    database->memory_bytes = settings.memory_bytes;
    if (settings.spare) database->spill_directory = make_spill_directory();
    SILT_TRY(open_database(database, !settings.spare, err));
    SILT_TRY(confine(database, err));
    *out = SILT_TAKE(database);
    return SILT_OK;
}

void silt_duck_database_return(silt_duck_database *database, silt_spare_database *spare) {
    bool is_kept = spare && ++database->queries < MAX_QUERIES && database->spill_directory &&
                   rmdir(database->spill_directory) == 0;
    silt_duck_database_free(is_kept ? atomic_exchange(spare, database) : database);
}
