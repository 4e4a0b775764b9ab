/* The connector `blackhole`, which takes every change and keeps nothing. */
#include "sql/connector/builtin.h"
#include "sql/connector/settings.h"

static silt_status write_rows(silt_outlet *self, const silt_batch *rows, silt_error *err) {
    (void)self, (void)rows, (void)err;
    return SILT_OK;
}

static silt_status commit(silt_outlet *self, const char *state, silt_sequel sequel,
                          silt_error *err) {
    (void)self, (void)state, (void)sequel, (void)err;
    return SILT_OK;
}

static void destroy(silt_outlet *self) {
    free(self);
}

static silt_status open_outlet(const silt_endpoint *endpoint, silt_insertion insertion,
                               silt_outlet **out, silt_error *err) {
    SILT_LOCAL(silt_settings) settings = {.endpoint = endpoint};
    silt_settings_pass_over(&settings, (const char *[]){"sink.parallelism", NULL});
    SILT_TRY(silt_settings_finish(&settings, err));
    SILT_TRY(silt_refuse_metadata(endpoint, err));
    SILT_TRY(silt_refuse_overwrite(endpoint, insertion, err));
    *out = SILT_NEW(silt_outlet);
    **out = (silt_outlet){
        .write = write_rows, .commit = commit, .destroy = destroy, .takes_retractions = true};
    return SILT_OK;
}

const silt_connector silt_blackhole_connector = {.name = "blackhole", .open_outlet = open_outlet};
