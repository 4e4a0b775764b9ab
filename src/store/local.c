/* A file is durable once its contents, its directory and every directory above it are synced. One
 * that exists may be from a process that died before that, so a store syncs each of them once.
 * An atomic put writes a hidden file beside its target and then links or renames it. */
#include "store/local.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "base/random.h"
#include "base/thread.h"
#include "store/notices.h"

enum { MAX_ANCHORED = 1 << 14 };

typedef struct {
    silt_store store;
    pthread_mutex_t lock;
    silt_map anchored; /* the directories whose own entries are durable, as "INODE PATH" */
} local_store;

static char *full_path(const silt_store *store, const char *path) {
    return silt_sprintf("%s%s%s", store->root, *path || !*store->root ? "/" : "", path);
}

static char *parent_of(const char *path) {
    size_t size = (size_t)(strrchr(path, '/') - path);
    return silt_strndup(path, SILT_MAX(size, 1));
}

static silt_status sync_directory(const char *path, silt_error *err) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* EINVAL: the file system has no such thing to sync. */
    int code = fd < 0 || (fsync(fd) != 0 && errno != EINVAL) ? errno : 0;
    if (fd >= 0) close(fd);
    return code ? silt_fail_errno(err, code, "cannot sync the directory %s", path) : SILT_OK;
}

static bool is_anchored(local_store *self, const char *key) {
    SILT_LOCK(&self->lock);
    return silt_map_has(&self->anchored, key);
}

static void note_anchored(local_store *self, const char *key, bool is_so) {
    SILT_LOCK(&self->lock);
    if (self->anchored.entries.count >= MAX_ANCHORED) silt_map_clear(&self->anchored);
    silt_map_put(&self->anchored, silt_slice_of(key), is_so ? self : NULL);
}

/* Makes the way to a directory durable. A new one may have the inode of one that was removed. */
static silt_status anchor(silt_store *store, const char *path, bool is_new, silt_error *err) {
    local_store *self = (local_store *)store;
    struct stat own, above;
    if (stat(path, &own) != 0) return silt_fail_errno(err, errno, "cannot look at %s", path);
    SILT_AUTO_FREE char *key = silt_sprintf("%ju %s", (uintmax_t)own.st_ino, path);
    if (is_new) note_anchored(self, key, false);
    if (is_anchored(self, key) || strcmp(path, "/") == 0) return SILT_OK;
    SILT_AUTO_FREE char *parent = parent_of(path);
    if (stat(parent, &above) != 0) return silt_fail_errno(err, errno, "cannot look at %s", parent);
    /* Silt has made neither a mount point, nor anything where it may not write. */
    if (above.st_dev == own.st_dev && access(parent, R_OK | W_OK) == 0) {
        SILT_TRY(anchor(store, parent, false, err));
        SILT_TRY(sync_directory(parent, err));
    }
    note_anchored(self, key, true);
    return SILT_OK;
}

static silt_status make_directories(silt_store *store, const char *path, silt_error *err) {
    int code = mkdir(path, 0777) == 0 ? 0 : errno;
    if (code == ENOENT) {
        SILT_AUTO_FREE char *parent = parent_of(path);
        SILT_TRY(make_directories(store, parent, err));
        code = mkdir(path, 0777) == 0 ? 0 : errno;
    }
    if (code && code != EEXIST) {
        return silt_fail_errno(err, code, "cannot create the directory %s", path);
    }
    silt_status status = anchor(store, path, true, err);
    return status == SILT_ENOTFOUND ? SILT_OK : status; /* it was empty, and expiry has taken it */
}

typedef struct {
    silt_input input;
    int fd;
} local_input;

static silt_status input_read(silt_input *input, int64_t offset, void *bytes, size_t size,
                              silt_error *err) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(((local_input *)input)->fd, (char *)bytes + done, size - done,
                            offset + (int64_t)done);
        if (got == 0) return silt_fail(err, SILT_ECORRUPT, "%s is cut short", input->location);
        if (got < 0 && errno != EINTR) {
            return silt_fail_errno(err, errno, "cannot read %s", input->location);
        }
        if (got > 0) done += (size_t)got;
    }
    return SILT_OK;
}

static void input_destroy(silt_input *input) {
    if (((local_input *)input)->fd >= 0) close(((local_input *)input)->fd);
    free(input->location);
    free(input);
}

static silt_status local_open(silt_store *store, const char *path, silt_input **out,
                              silt_error *err) {
    local_input *self = SILT_NEW(local_input);
    SILT_AUTO(silt_input) input = &self->input;
    *input = (silt_input){input_read, input_destroy, 0, full_path(store, path), false};
    self->fd = open(input->location, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat info;
    if (self->fd < 0 || fstat(self->fd, &info) != 0) {
        return silt_fail_errno(err, errno, "cannot open %s", input->location);
    }
    if (!S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode)) {
        return silt_fail_cure(err, SILT_EINVALID, "save its contents in a file first",
                              "%s is a pipe or a device, not a file", input->location);
    }
    input->size = info.st_size;
    *out = SILT_TAKE(input);
    return SILT_OK;
}

typedef struct {
    silt_output output;
    char *path;
    int fd;
    bool keep;
    silt_buf pending;
    int64_t started; /* the size when the disk was last set to work */
} local_output;

#define WRITE_SIZE (256 * SILT_KIB)
#define WRITEBACK_SIZE (4 * SILT_MIB)

static silt_status write_through(local_output *self, const char *bytes, size_t size,
                                 silt_error *err) {
    for (size_t done = 0; done < size;) {
        ssize_t put = write(self->fd, bytes + done, size - done);
        if (put < 0 && errno != EINTR) {
            return silt_fail_errno(err, errno, "cannot write %s", self->path);
        }
        if (put > 0) done += (size_t)put;
    }
    silt_local_notices_cover(self->fd);
    return SILT_OK;
}

static silt_status write_pending(local_output *self, silt_error *err) {
    size_t size = self->pending.size;
    self->pending.size = 0;
    return write_through(self, self->pending.data, size, err);
}

static silt_status output_write(silt_output *output, const void *bytes, size_t size,
                                silt_error *err) {
    local_output *self = (local_output *)output;
    output->size += (int64_t)size;
    if (self->pending.size + size > WRITE_SIZE) SILT_TRY(write_pending(self, err));
    if (size > WRITE_SIZE) {
        SILT_TRY(write_through(self, bytes, size, err));
    } else {
        silt_buf_add(&self->pending, bytes, size);
    }
    if (output->size - self->started >= (int64_t)WRITEBACK_SIZE) {
        /* Starts the disk now, so that the final sync has little to wait for. */
        sync_file_range(self->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
        self->started = output->size;
    }
    return SILT_OK;
}

static silt_status output_start_finish(silt_output *output, silt_error *err) {
    local_output *self = (local_output *)output;
    SILT_TRY(write_pending(self, err));
    sync_file_range(self->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    return SILT_OK;
}

static silt_status output_finish(silt_output *output, silt_error *err) {
    local_output *self = (local_output *)output;
    SILT_TRY(write_pending(self, err));
    if (fdatasync(self->fd) != 0) return silt_fail_errno(err, errno, "cannot sync %s", self->path);
    silt_local_notices_cover(self->fd);
    self->keep = true;
    return SILT_OK;
}

static void output_destroy(silt_output *output) {
    local_output *self = (local_output *)output;
    close(self->fd);
    if (!self->keep) unlink(self->path);
    free(self->path);
    silt_buf_clear(&self->pending);
    free(self);
}

static silt_status create_file(silt_store *store, const char *path, silt_output **out,
                               silt_error *err) {
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = open(path, flags, 0666);
    /* Expiry may remove the directory again while it is empty. */
    for (int tries = 0; fd < 0 && errno == ENOENT && tries < 3; tries++) {
        SILT_AUTO_FREE char *parent = parent_of(path);
        SILT_TRY(make_directories(store, parent, err));
        fd = open(path, flags, 0666);
    }
    if (fd < 0) return silt_fail_errno(err, errno, "cannot create %s", path);
    silt_local_notices_cover(fd);
    local_output *self = SILT_NEW(local_output);
    *self = (local_output){
        .output = {output_write, output_finish, output_destroy, 0, output_start_finish},
        .path = silt_strdup(path),
        .fd = fd};
    *out = &self->output;
    return SILT_OK;
}

static silt_status local_create(silt_store *store, const char *path, silt_output **out,
                                silt_error *err) {
    SILT_AUTO_FREE char *full = full_path(store, path);
    return create_file(store, full, out, err);
}

static silt_status local_sync(silt_store *store, const char *directory, silt_error *err) {
    SILT_AUTO_FREE char *full = full_path(store, directory);
    SILT_TRY(anchor(store, full, false, err));
    return sync_directory(full, err);
}

/* Network file systems may lack the one call and FAT-like ones the other. */
static int rename_if_absent(const char *from, const char *to) {
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return 0;
    if (errno != EINVAL && errno != ENOSYS) return -1;
    /* A directory cannot be linked, but a plain rename never replaces one that holds anything. */
    struct stat info;
    if (lstat(from, &info) == 0 && S_ISDIR(info.st_mode)) return rename(from, to);
    if (link(from, to) != 0) return -1;
    unlink(from);
    return 0;
}

static silt_status local_put(silt_store *store, const char *path, silt_slice bytes,
                             silt_put_mode mode, silt_error *err) {
    SILT_AUTO_FREE char *target = full_path(store, path);
    SILT_AUTO_FREE char *directory = parent_of(target);
    char uuid[SILT_UUID_SIZE];
    silt_uuid(uuid);
    SILT_AUTO_FREE char *staged =
        silt_sprintf("%s/.%.100s.%s.tmp", directory, strrchr(target, '/') + 1, uuid);

    SILT_AUTO(silt_output) output = NULL;
    SILT_TRY(create_file(store, staged, &output, err));
    if (mode != SILT_PUT_HINT) SILT_TRY(anchor(store, directory, false, err));
    local_output *file = (local_output *)output;
    SILT_TRY(write_through(file, bytes.data, bytes.size, err));
    SILT_TRY(output_finish(output, err)); /* also a hint, which is believed if it can be read */
    file->keep = (mode == SILT_PUT_NEW ? rename_if_absent : rename)(staged, target) == 0;
    if (!file->keep) return silt_fail_errno(err, errno, "cannot create %s", target);
    return mode == SILT_PUT_HINT ? SILT_OK : sync_directory(directory, err);
}

static silt_status local_stat(silt_store *store, const char *path, silt_file_info *out,
                              silt_error *err) {
    SILT_AUTO_FREE char *full = full_path(store, path);
    struct stat info;
    if (stat(full, &info) != 0) return silt_fail_errno(err, errno, "cannot look at %s", full);
    *out =
        (silt_file_info){info.st_size, info.st_mtim.tv_sec * 1000 + info.st_mtim.tv_nsec / 1000000,
                         S_ISDIR(info.st_mode)};
    return SILT_OK;
}

static bool is_directory(DIR *directory, const struct dirent *entry) {
    if (entry->d_type != DT_UNKNOWN && entry->d_type != DT_LNK) return entry->d_type == DT_DIR;
    struct stat info;
    int fd = dirfd(directory);
    return fd >= 0 && fstatat(fd, entry->d_name, &info, 0) == 0 && S_ISDIR(info.st_mode);
}

static silt_status local_list(silt_store *store, const char *path, silt_listing *out,
                              silt_error *err) {
    SILT_AUTO_FREE char *full = full_path(store, path);
    DIR *directory = opendir(full);
    if (!directory) {
        return errno == ENOENT ? SILT_OK : silt_fail_errno(err, errno, "cannot list %s", full);
    }
    for (struct dirent *entry; errno = 0, (entry = readdir(directory));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        SILT_PUSH(out, (silt_dirent){silt_strdup(entry->d_name), is_directory(directory, entry)});
    }
    int code = errno;
    closedir(directory);
    return code ? silt_fail_errno(err, code, "cannot list %s", full) : SILT_OK;
}

static silt_status local_remove(silt_store *store, const char *path, silt_error *err) {
    SILT_AUTO_FREE char *full = full_path(store, path);
    int code = remove(full) == 0 ? 0 : errno;
    if (!code || code == ENOENT) return SILT_OK;
    silt_error_format_errno(err, code, "cannot remove %s", full);
    if (code == ENOTEMPTY) err->status = SILT_EEXISTS;
    return silt_error_status(err);
}

static silt_status local_make_directory(silt_store *store, const char *path, silt_error *err) {
    SILT_AUTO_FREE char *full = full_path(store, path);
    return make_directories(store, full, err);
}

static silt_status local_rename(silt_store *store, const char *from, const char *to,
                                silt_error *err) {
    SILT_AUTO_FREE char *source = full_path(store, from), *target = full_path(store, to);
    SILT_AUTO_FREE char *source_parent = parent_of(source), *target_parent = parent_of(target);
    SILT_TRY(anchor(store, target_parent, false, err));
    if (rename_if_absent(source, target) != 0) {
        return silt_fail_errno(err, errno, "cannot rename %s to %s", source, target);
    }
    SILT_TRY(sync_directory(target_parent, err));
    return strcmp(source_parent, target_parent) == 0 ? SILT_OK : sync_directory(source_parent, err);
}

/* Tries for real, in the nearest directory that exists: permission bits do not tell of read-only
 * mounts, quotas or special file systems. */
static silt_status local_check_writable(silt_store *store, const char *directory, silt_error *err) {
    SILT_AUTO_FREE char *path = full_path(store, directory);
    while (access(path, F_OK) != 0 && strcmp(path, "/") != 0) {
        SILT_AUTO_FREE char *missing = path;
        path = parent_of(missing);
    }
    SILT_AUTO_FREE char *probe = silt_sprintf("%s/.silt-probe-XXXXXX", path);
    int fd = mkstemp(probe);
    if (fd < 0) {
        silt_error_format_errno(err, errno, "cannot write to %s", path);
        if (!err->cure[0]) silt_error_cure(err, "choose a directory that this user can write to");
        return err->status = SILT_EIO;
    }
    close(fd);
    unlink(probe);
    return SILT_OK;
}

static silt_notice *local_give_notice(silt_store *store, const char *directory) {
    SILT_AUTO_FREE char *full = full_path(store, directory);
    return silt_local_notice_give(full);
}

static int64_t local_noticed_since_ms(silt_store *store, const char *directory) {
    SILT_AUTO_FREE char *full = full_path(store, directory);
    return silt_local_noticed_since_ms(full);
}

static void local_destroy(silt_store *store) {
    local_store *self = (local_store *)store;
    silt_map_clear(&self->anchored);
    pthread_mutex_destroy(&self->lock);
    free(store->root);
    free(store);
}

silt_status silt_local_store_open(const char *path, silt_store **out, silt_error *err) {
    static const silt_store_ops ops = {
        .open = local_open,
        .create = local_create,
        .sync = local_sync,
        .put = local_put,
        .stat = local_stat,
        .list = local_list,
        .remove = local_remove,
        .make_directory = local_make_directory,
        .rename = local_rename,
        .check_writable = local_check_writable,
        .give_notice = local_give_notice,
        .noticed_since_ms = local_noticed_since_ms,
        .destroy = local_destroy,
    };
    if (!*path) return silt_fail(err, SILT_EINVALID, "the warehouse path is empty");
    SILT_AUTO_FREE char *current = path[0] == '/' ? silt_strdup("") : getcwd(NULL, 0);
    if (!current) return silt_fail_errno(err, errno, "cannot find the current directory");
    SILT_AUTO_FREE char *joined = silt_sprintf("%s/%s", current, path);
    SILT_LOCAL(silt_buf) root = {0};
    for (char *rest = joined, *part; (part = strsep(&rest, "/"));) {
        if (*part && strcmp(part, ".") != 0) silt_buf_printf(&root, "/%s", part);
    }
    local_store *self = SILT_NEW(local_store);
    self->store = (silt_store){.ops = &ops, .root = silt_buf_take(&root)};
    pthread_mutex_init(&self->lock, NULL);
    *out = &self->store;
    return SILT_OK;
}
