#pragma once

#include "store/object/bucket.h"

/* By version 4 of OSS's signature, or by version 1 if the bucket's region is unknown. */
void silt_oss_sign(const silt_bucket_client *bucket, const silt_object_request *request,
                   const silt_credentials *keys, silt_options *headers, silt_http_request *http);
