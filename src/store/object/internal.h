/* The parts of an object store. They name objects by their whole keys. */
#pragma once

#include "store/object/bucket.h"
#include "store/store.h"

/* Takes the bucket. `prefix` has no '/' at either end, and may be empty. */
SILT_FRESH silt_store *silt_object_store_new(silt_bucket_client *bucket, const char *prefix);
silt_bucket_client *silt_bucket_of(silt_store *store);

SILT_FRESH char *silt_object_location(const silt_bucket_client *bucket, const char *key);

/* input.c */

SILT_CHECKED silt_status silt_object_open(silt_bucket_client *bucket, const char *key,
                                          silt_input **out, silt_error *err);

/* `headers` may be NULL. */
SILT_CHECKED silt_status silt_object_describe(silt_bucket_client *bucket, const char *key,
                                              silt_file_info *out, silt_options *headers,
                                              silt_error *err);

/* output.c */

SILT_FRESH silt_output *silt_object_create(silt_bucket_client *bucket, const char *key);

/* Inside the server. */
SILT_CHECKED silt_status silt_object_copy(silt_bucket_client *bucket, const char *from,
                                          int64_t size, const char *to, silt_error *err);

/* put.c */

SILT_CHECKED silt_status silt_object_put(silt_bucket_client *bucket, const char *key,
                                         silt_slice bytes, silt_error *err);

/* SILT_EEXISTS if another call has put the object. */
SILT_CHECKED silt_status silt_object_put_new(silt_bucket_client *bucket, const char *key,
                                             silt_slice bytes, silt_error *err);

/* These try with an object of their own under `prefix`, which they remove. */
SILT_CHECKED silt_status silt_object_try_writing(silt_bucket_client *bucket, const char *prefix,
                                                 silt_error *err);
SILT_CHECKED silt_status silt_object_try_condition(silt_bucket_client *bucket, const char *prefix,
                                                   silt_error *err);

/* listing.c */

typedef struct {
    const char *key; /* a directory's ends in '/' */
    int64_t size;
} silt_listed_object;

typedef struct {
    SILT_VEC(silt_listed_object) found;
    silt_arena keys;
} silt_objects;

void silt_objects_clear(silt_objects *objects);

typedef enum { SILT_LIST_FIRST, SILT_LIST_LEVEL, SILT_LIST_ALL } silt_list_extent;

SILT_CHECKED silt_status silt_object_list(silt_bucket_client *bucket, const char *prefix,
                                          silt_list_extent extent, silt_objects *out,
                                          silt_error *err);

/* removal.c */

SILT_CHECKED silt_status silt_object_remove(silt_bucket_client *bucket, const char *key,
                                            silt_error *err);
SILT_CHECKED silt_status silt_objects_remove(silt_bucket_client *bucket,
                                             const silt_objects *objects, silt_error *err);
