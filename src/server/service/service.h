/* The service of `silt serve`: the jobs, catalogs, drafts and secrets of one warehouse. */
#pragma once

#include "server/monitor.h"
#include "sql/host.h"

#define SILT_SERVICE_CATALOG "paimon" /* the warehouse's own */

typedef struct silt_service silt_service;

typedef struct {
    const char *warehouse;
    const silt_options *options; /* of its catalog */
    const char *secrets;         /* their directory; NULL for one in the user's own state */
} silt_service_config;

/* Resumes the jobs that were running. */
SILT_CHECKED silt_status silt_service_open(silt_service_config config, silt_service **out,
                                           silt_error *err);

/* Has every job commit and end, and waits. They resume with the next service; none starts now. */
void silt_service_close(silt_service *service);

void silt_service_free(silt_service *service); /* after its sessions */
SILT_DEFINE_AUTO(silt_service);

silt_host *silt_service_host(silt_service *service); /* for any number of users' sessions */
silt_monitor silt_service_monitor(silt_service *service);

/* The routes under /api, whose context is the service. */
extern const silt_route silt_job_routes[], silt_script_routes[], silt_record_routes[];
