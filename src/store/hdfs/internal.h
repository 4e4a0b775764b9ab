/* What the parts of the HDFS store share. */
#pragma once

#include "store/hdfs/client.h"
#include "store/store.h"

typedef struct {
    silt_store store;
    silt_webhdfs *client;
    char *directory;                              /* the root's path in HDFS; empty for "/" */
    char *file_parameters, *directory_parameters; /* of CREATE and MKDIRS */
} silt_hdfs;

typedef struct {
    silt_file_info info;
    int64_t id; /* stays with a file through renames, and is never used again */
} silt_hdfs_file;

/* Paths are relative to the root, here as everywhere. */
SILT_FRESH char *silt_hdfs_path(const silt_hdfs *self, const char *path);
SILT_CHECKED silt_status silt_hdfs_ask(silt_hdfs *self, const char *method, const char *op,
                                       const char *path, const char *parameters, json_t **out,
                                       silt_error *err);
SILT_CHECKED silt_status silt_hdfs_look(silt_hdfs *self, const char *path, silt_hdfs_file *out,
                                        silt_error *err);

/* What an operation of the store returns. An error gets "cannot VERB LOCATION" before it. */
silt_status silt_hdfs_outcome(const silt_hdfs *self, silt_status status, const char *verb,
                              const char *path, silt_error *err);

silt_status silt_hdfs_open(silt_store *store, const char *path, silt_input **out, silt_error *err);
silt_status silt_hdfs_create(silt_store *store, const char *path, silt_output **out,
                             silt_error *err);
silt_status silt_hdfs_put(silt_store *store, const char *path, silt_slice bytes, silt_put_mode mode,
                          silt_error *err);
silt_status silt_hdfs_rename(silt_store *store, const char *from, const char *to, silt_error *err);
