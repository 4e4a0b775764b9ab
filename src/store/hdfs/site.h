/* Hadoop's settings, from core-site.xml, hdfs-site.xml and a catalog's options. */
#pragma once

#include "base/options.h"

/* Looks where Paimon does, each place overriding those before it: HADOOP_HOME, HADOOP_CONF_DIR,
 * 'hadoop-conf-dir', and the options themselves. Keys have their current names, and values are
 * trimmed and have their ${variables} filled in. */
SILT_CHECKED silt_status silt_hadoop_settings(const silt_options *options, silt_options *out,
                                              silt_error *err);

/* The setting that a catalog's option stands for, or NULL. */
const char *silt_hadoop_key(const char *option);

/* The name of the account that runs this process; NULL if it has none. */
char *silt_account_name(void);
