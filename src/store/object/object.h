/* Stores in the buckets of Amazon S3, of servers that speak its protocol, and of Alibaba's OSS.
 * The arguments are as store/open.c describes them. */
#pragma once

#include "store/store.h"

SILT_CHECKED silt_status silt_s3_store_open(const char *location, const silt_options *options,
                                            silt_store **out, silt_error *err);
SILT_CHECKED silt_status silt_oss_store_open(const char *location, const silt_options *options,
                                             silt_store **out, silt_error *err);
