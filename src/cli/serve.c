#include "cli/serve.h"

#include <sys/resource.h>

#include "base/clock.h"
#include "base/log.h"
#include "server/console.h"
#include "server/gateway/gateway.h"
#include "server/service/service.h"

#define DEFAULT_ADDRESS "127.0.0.1:8083"

enum { LOOK_EVERY_MS = 100 };

/* Connections and the files of many jobs need more than the usual 1,024. */
static void raise_file_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

/* Takes the server, which has to end before what its handlers use. */
static silt_status serve(silt_service *service, silt_http_server *taken, silt_error *err) {
    silt_monitor monitor = silt_service_monitor(service);
    SILT_AUTO(silt_sessions) sessions = silt_sessions_new(silt_service_host(service));
    SILT_AUTO(silt_http_server) server = taken;
    const silt_router routers[] = {
        {silt_gateway_routes, sessions}, {silt_job_routes, service},
        {silt_script_routes, service},   {silt_record_routes, service},
        {silt_monitor_routes, &monitor}, {silt_console_routes, NULL},
    };
    SILT_TRY(silt_http_server_start(server, routers, SILT_COUNT(routers), err));
    silt_log(SILT_LOG_INFO, "serving at %s", silt_http_server_url(server));
    while (!silt_cli_stop_requested()) silt_sleep_ms(LOOK_EVERY_MS);
    silt_sessions_close(sessions);
    silt_service_close(service);
    return SILT_OK;
}

silt_status silt_cli_serve(int argc, char **argv, silt_error *err) {
    SILT_LOCAL(silt_options) options = {0};
    SILT_LOCAL(silt_listen_flags) listen = {0};
    silt_service_config config = {.options = &options};
    const silt_flag flags[] = {
        {"warehouse", 0, "WAREHOUSE", "Where jobs, drafts and the catalog 'paimon' are kept",
         .value = &config.warehouse},
        SILT_CATALOG_FLAG(options),
        {"listen", 0, "HOST:PORT", "The address (default " DEFAULT_ADDRESS ")",
         .value = &listen.address},
        SILT_ACCESS_FLAGS(listen),
        {"secrets", 0, "DIRECTORY", "Where secrets are kept (default: in ~/.local/state/silt)",
         .value = &config.secrets},
    };
    silt_usage usage = {
        .usage = "serve --warehouse WAREHOUSE [OPTION]...",
        .about = "Runs SQL and sync jobs, which go on after a restart, behind Flink's SQL Gateway\n"
                 "protocol and a web console. Whoever reaches it can act as this user, so any\n"
                 "address but loopback needs a token.",
        .flags = flags,
        .flag_count = SILT_COUNT(flags),
    };
    SILT_TRY(silt_cli_parse(&usage, argc, argv, err));
    if (!config.warehouse) {
        return silt_fail_cure(err, SILT_EUSAGE, "silt serve --warehouse ./lake",
                              "--warehouse is missing");
    }
    if (!listen.address) listen.address = DEFAULT_ADDRESS;
    raise_file_limit();
    silt_cli_catch_signals();
    SILT_AUTO(silt_http_server) server = NULL;
    SILT_AUTO(silt_service) service = NULL;
    SILT_TRY(silt_cli_listen(&listen, &server, err));
    SILT_TRY(silt_service_open(config, &service, err));
    SILT_TRY(serve(service, SILT_TAKE(server), err));
    silt_log(SILT_LOG_INFO, "stopped; the jobs that were running resume with the same command");
    return SILT_OK;
}
