/* The file-store seam. A store is a tree of immutable files under a root; paths are relative to it
 * and separated by '/'. Directories appear as files are put in them. Stores are safe to share
 * between threads, and errors name the file. */
#pragma once

#include "base/options.h"

typedef struct silt_store silt_store;
typedef struct silt_input silt_input;
typedef struct silt_output silt_output;
typedef struct silt_notice silt_notice;

typedef struct {
    char *name;
    bool is_directory;
} silt_dirent;

typedef SILT_VEC(silt_dirent) silt_listing;
void silt_listing_clear(silt_listing *listing);

typedef struct {
    int64_t size, modified_ms;
    bool is_directory;
} silt_file_info;

typedef enum {
    SILT_PUT_NEW,     /* durable; SILT_EEXISTS if the name is taken. Of racing calls, one wins. */
    SILT_PUT_REPLACE, /* durable */
    SILT_PUT_HINT,    /* replaces, and may be lost or left empty by a power cut */
} silt_put_mode;

struct silt_input {
    silt_status (*read)(silt_input *self, int64_t offset, void *bytes, size_t size,
                        silt_error *err); /* all of them, from any thread */
    void (*destroy)(silt_input *self);
    int64_t size;
    char *location; /* for messages */
    bool is_remote; /* each read is a round trip, so a few large ones are best */
};

struct silt_output {
    silt_status (*write)(silt_output *self, const void *bytes, size_t size, silt_error *err);
    silt_status (*finish)(silt_output *self, silt_error *err); /* makes the contents durable */
    void (*destroy)(silt_output *self);                        /* unfinished, the file is removed */
    int64_t size;
    /* Or NULL. Starts what `finish` waits for, so that several files can share the wait. */
    silt_status (*start_finish)(silt_output *self, silt_error *err);
};

/* Tells other processes that files in a directory may be about to be committed. It ends when it is
 * freed or its process dies. */
struct silt_notice {
    void (*destroy)(silt_notice *self);
};

typedef struct {
    silt_status (*open)(silt_store *, const char *path, silt_input **out, silt_error *);
    /* For a name that nobody else uses. The name is durable after `sync` of its directory. */
    silt_status (*create)(silt_store *, const char *path, silt_output **out, silt_error *);
    silt_status (*sync)(silt_store *, const char *directory, silt_error *);
    /* Readers see all of the file or none of it. */
    silt_status (*put)(silt_store *, const char *path, silt_slice bytes, silt_put_mode,
                       silt_error *);
    silt_status (*stat)(silt_store *, const char *path, silt_file_info *out, silt_error *);
    /* A directory that does not exist is empty. */
    silt_status (*list)(silt_store *, const char *directory, silt_listing *out, silt_error *);
    /* A file or an empty directory. One that does not exist is no error. */
    silt_status (*remove)(silt_store *, const char *path, silt_error *);
    /* A directory with all that it holds. NULL where there is no quicker way than one by one. */
    silt_status (*remove_tree)(silt_store *, const char *path, silt_error *);
    silt_status (*make_directory)(silt_store *, const char *path, silt_error *);
    /* A file or a directory; SILT_EEXISTS if the new name is taken. */
    silt_status (*rename)(silt_store *, const char *from, const char *to, silt_error *);
    /* The same, over what has the new name. Only for a store that `renames_by_copying`. */
    silt_status (*copy)(silt_store *, const char *from, const char *to, silt_error *);
    /* Whether files could be put under `directory`, without leaving anything behind. */
    silt_status (*check_writable)(silt_store *, const char *directory, silt_error *);
    /* Both are NULL where the store has no locks. */
    silt_notice *(*give_notice)(silt_store *, const char *directory);
    int64_t (*noticed_since_ms)(silt_store *, const char *directory);
    void (*destroy)(silt_store *);
} silt_store_ops;

struct silt_store {
    const silt_store_ops *ops;
    char *root; /* an absolute path or a URI, without a trailing '/' */
    bool is_remote;
    bool renames_by_copying; /* file by file, so that a crash can leave some under each name */
};

/* Whether a catalog's or table's option is one for its store, such as "s3.endpoint". */
bool silt_store_takes_option(const char *key);

/* `location` is a path or a URI. `options` may be NULL. Nothing is created, or asked of a server.
 */
SILT_CHECKED silt_status silt_store_open(const char *location, const silt_options *options,
                                         silt_store **out, silt_error *err);
void silt_store_free(silt_store *store);
SILT_DEFINE_AUTO(silt_store);

/* A path with the store's root before it. */
SILT_FRESH char *silt_store_location(const silt_store *store, const char *path);

void silt_input_free(silt_input *input);
SILT_DEFINE_AUTO(silt_input);
void silt_output_free(silt_output *output);
SILT_DEFINE_AUTO(silt_output);
void silt_notice_free(silt_notice *notice);
SILT_DEFINE_AUTO(silt_notice);

/* For the files that are written from now on. NULL where the store has no means for that. */
silt_notice *silt_store_give_notice(silt_store *store, const char *directory);

/* A time before every file that is under notice; INT64_MAX if there is no notice. */
int64_t silt_store_noticed_since_ms(silt_store *store, const char *directory);

/* Whole files. Reading adds to `out`, and fails with SILT_ENOTFOUND for a missing file. */
SILT_CHECKED silt_status silt_store_read(silt_store *store, const char *path, silt_buf *out,
                                         silt_error *err);
SILT_CHECKED silt_status silt_store_write(silt_store *store, const char *path, silt_slice bytes,
                                          silt_error *err); /* create, write, finish */
SILT_CHECKED silt_status silt_store_put(silt_store *store, const char *path, silt_slice bytes,
                                        silt_put_mode mode, silt_error *err);
SILT_CHECKED silt_status silt_store_exists(silt_store *store, const char *path, bool *out,
                                           silt_error *err);
SILT_CHECKED silt_status silt_store_remove_tree(silt_store *store, const char *path,
                                                silt_error *err);

/* Only a hint: these small files, which never change, are about to be read one after the other. */
void silt_store_prefetch(silt_store *store, const silt_strings *paths);

/* Removes a file that nothing refers to; failing leaves an orphan, which does no harm. */
void silt_store_discard(silt_store *store, const char *path);

/* The numbers N of the files named `prefix`N in a directory, ascending. */
typedef SILT_VEC(int64_t) silt_ids;
SILT_CHECKED silt_status silt_store_list_ids(silt_store *store, const char *directory,
                                             const char *prefix, silt_ids *out, silt_error *err);
