/* HDFS, through WebHDFS. */
#pragma once

#include "store/store.h"

SILT_CHECKED silt_status silt_hdfs_store_open(const char *location, const silt_options *options,
                                              silt_store **out, silt_error *err);
