/* From the authority of an hdfs: URI, which names an RPC port or a name service, to WebHDFS. */
#pragma once

#include "base/options.h"

#define SILT_WEBHDFS_ADDRESS "webhdfs.address"
#define SILT_WEBHDFS_PREFIX "/webhdfs/v1"

/* Gives a URL that ends in the prefix for each name node that may be the active one. `authority` is
 * empty for the default file system. `addresses` is the option above, or NULL. */
SILT_CHECKED silt_status silt_hdfs_locate(const char *authority, const char *addresses,
                                          const silt_options *settings, silt_strings *out,
                                          silt_error *err);
