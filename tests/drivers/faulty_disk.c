/* A library to preload beneath the unchanged program. It watches the file calls under one
 * directory, SILT_DISK_ROOT: it fails those that the file SILT_DISK_CONTROL asks for, and appends
 * each to the file SILT_DISK_JOURNAL, if that is set. tests/faulty_disk.py is its other half.
 *
 * A record is the line "CALL PID FD SIZE SIZE", and then two strings of those sizes. Watched calls
 * take turns, so the journal has their true order. Syncs are recorded and not carried out. */
#undef _FORTIFY_SOURCE

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* The C library gives its parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

#define EXPORT __attribute__((visibility("default")))
#define REAL(name)                                                                                 \
    ({                                                                                             \
        static void *_Atomic found;                                                                \
        if (!found) found = dlsym(RTLD_NEXT, #name);                                               \
        (__typeof__(&(name)))found;                                                                \
    })

/* Shared with the test, which changes it while programs run. */
static struct {
    _Atomic int64_t calls;                     /* so far */
    _Atomic int64_t fail_from, fail_to, error; /* these calls fail, counting from 1 */
    _Atomic int64_t free_bytes;                /* negative for no limit */
    _Atomic int64_t failures;                  /* so far */
} *control;

enum { MAX_FD = 1 << 16 };

static const char *root;
static int journal = -1;
static atomic_bool is_watched[MAX_FD];
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

__attribute__((constructor)) static void set_up(void) {
    const char *control_path = getenv("SILT_DISK_CONTROL"), *path = getenv("SILT_DISK_JOURNAL");
    if (!control_path) return;
    int fd = openat(AT_FDCWD, control_path, O_RDWR | O_CLOEXEC);
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (path) journal = openat(AT_FDCWD, path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (control == MAP_FAILED || (path && journal < 0)) abort();
    close(fd);
    root = getenv("SILT_DISK_ROOT");
}

/* What follows the root in a path under it, or NULL. */
static const char *inside(const char *path) {
    if (!root || strncmp(path, root, strlen(root)) != 0) return NULL;
    const char *rest = path + strlen(root);
    return *rest == '/' || !*rest ? rest : NULL;
}

static bool watches(int fd) {
    return fd >= 0 && fd < MAX_FD && is_watched[fd];
}

static void record(const char *call, int fd, const char *first, const void *second, size_t size) {
    if (journal < 0) return;
    char head[96];
    int used =
        snprintf(head, sizeof head, "%s %d %d %zu %zu\n", call, getpid(), fd, strlen(first), size);
    struct iovec parts[] = {
        {head, (size_t)used}, {(void *)first, strlen(first)}, {(void *)second, size}};
    if (writev(journal, parts, 3) != (ssize_t)((size_t)used + strlen(first) + size)) abort();
}

/* Takes the turn, and says whether the call may go ahead. `end` must follow. */
static bool begin(const char *call, int fd, const char *path, bool needs_space) {
    pthread_mutex_lock(&turn);
    int64_t number = ++control->calls;
    bool is_chosen = number >= control->fail_from && number <= control->fail_to;
    if (!is_chosen && !(needs_space && control->free_bytes == 0)) return true;
    control->failures++;
    record("failed", fd, path, call, strlen(call));
    errno = is_chosen ? (int)control->error : ENOSPC;
    return false;
}

static void end(void) {
    pthread_mutex_unlock(&turn);
}

static void watch(int fd, const char *call, const char *path) {
    if (fd >= MAX_FD) abort();
    is_watched[fd] = true;
    record(call, fd, path, "", 0);
}

EXPORT int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    const char *name = inside(path), *call = flags & O_CREAT ? "create" : "open";
    if (!name) return REAL(open)(path, flags, mode);
    int fd = begin(call, -1, name, flags & O_CREAT) ? REAL(open)(path, flags, mode) : -1;
    if (fd >= 0) watch(fd, call, name);
    end();
    return fd;
}

EXPORT int mkstemp(char *pattern) {
    const char *name = inside(pattern);
    if (!name) return REAL(mkstemp)(pattern);
    int fd = begin("create", -1, name, true) ? REAL(mkstemp)(pattern) : -1;
    if (fd >= 0) watch(fd, "create", name);
    end();
    return fd;
}

EXPORT int close(int fd) {
    if (watches(fd)) is_watched[fd] = false;
    return REAL(close)(fd);
}

/* The write that fills the disk is cut short, as a real one is. */
EXPORT ssize_t write(int fd, const void *bytes, size_t size) {
    if (!watches(fd)) return REAL(write)(fd, bytes, size);
    ssize_t put = -1;
    if (begin("write", fd, "", true)) {
        int64_t room = control->free_bytes;
        put = REAL(write)(fd, bytes, room > 0 && (size_t)room < size ? (size_t)room : size);
        if (put > 0 && room > 0)
            atomic_compare_exchange_strong(&control->free_bytes, &room, room - put);
        if (put > 0) record("write", fd, "", bytes, (size_t)put);
    }
    end();
    return put;
}

static int sync_watched(int fd) {
    bool works = begin("sync", fd, "", false);
    if (works) record("sync", fd, "", "", 0);
    end();
    return works ? 0 : -1;
}

EXPORT int fsync(int fd) {
    return watches(fd) ? sync_watched(fd) : REAL(fsync)(fd);
}

EXPORT int fdatasync(int fd) {
    return watches(fd) ? sync_watched(fd) : REAL(fdatasync)(fd);
}

/* The result of `action`, which changes the entry `path` and perhaps `other`. */
#define CHANGE(call, path, other, needs_space, action)                                             \
    ({                                                                                             \
        const char *name = inside(path), *second = inside(other) ? inside(other) : "";             \
        int result = !name || begin(call, -1, name, needs_space) ? (action) : -1;                  \
        if (name && result == 0) record(call, -1, name, second, strlen(second));                   \
        if (name) end();                                                                           \
        result;                                                                                    \
    })

EXPORT int mkdir(const char *path, mode_t mode) {
    return CHANGE("mkdir", path, "", access(path, F_OK) != 0, REAL(mkdir)(path, mode));
}

EXPORT int rename(const char *from, const char *to) {
    return CHANGE("rename", from, to, false, REAL(rename)(from, to));
}

EXPORT int renameat2(int from_fd, const char *from, int to_fd, const char *to, unsigned flags) {
    return CHANGE("rename", from, to, false, REAL(renameat2)(from_fd, from, to_fd, to, flags));
}

EXPORT int link(const char *from, const char *to) {
    return CHANGE("link", from, to, false, REAL(link)(from, to));
}

EXPORT int unlink(const char *path) {
    return CHANGE("remove", path, "", false, REAL(unlink)(path));
}

EXPORT int rmdir(const char *path) {
    return CHANGE("remove", path, "", false, REAL(rmdir)(path));
}

EXPORT int remove(const char *path) {
    return CHANGE("remove", path, "", false, REAL(remove)(path));
}

/* For the calls that change nothing. */
static bool may_look(const char *call, int fd, const char *name) {
    if (!name) return true;
    bool works = begin(call, fd, name, false);
    end();
    return works;
}

EXPORT ssize_t pread(int fd, void *bytes, size_t size, off_t offset) {
    return may_look("read", fd, watches(fd) ? "" : NULL) ? REAL(pread)(fd, bytes, size, offset)
                                                         : -1;
}

EXPORT DIR *opendir(const char *path) {
    return may_look("list", -1, inside(path)) ? REAL(opendir)(path) : NULL;
}

#if __GLIBC_PREREQ(2, 33)
EXPORT int stat(const char *path, struct stat *out) {
#else
EXPORT int __xstat(int version, const char *path, struct stat *out) { /* NOLINT: libc's name */
    (void)version;
#endif
    return may_look("stat", -1, inside(path)) ? fstatat(AT_FDCWD, path, out, 0) : -1;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
