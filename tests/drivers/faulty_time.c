/* Preloaded into one process, to set its wall clock and to pause it at a chosen call. A test steers
 * it through the file that SILT_TIME_CONTROL names; see tests/faulty_time.py. */
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

typedef struct {
    _Atomic int64_t offset_s;
    _Atomic int64_t opens_left; /* of paths that contain `pattern`, until the pause */
    char pattern[64];
} settings;

static settings unset, *control = &unset;

__attribute__((constructor)) static void attach(void) {
    const char *path = getenv("SILT_TIME_CONTROL");
    int fd = path ? openat(AT_FDCWD, path, O_RDWR | O_CLOEXEC) : -1;
    void *mapped = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapped == MAP_FAILED) abort();
    control = mapped;
    close(fd);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORT int clock_gettime(clockid_t clock, struct timespec *out) {
    int result = (int)syscall(SYS_clock_gettime, clock, out);
    if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) out->tv_sec += control->offset_s;
    return result;
}

static struct timespec now(void) {
    struct timespec reading;
    clock_gettime(CLOCK_REALTIME, &reading);
    return reading;
}

EXPORT int gettimeofday(struct timeval *restrict out, struct timezone *restrict zone) {
    (void)zone;
    struct timespec reading = now();
    *out = (struct timeval){reading.tv_sec, reading.tv_nsec / 1000};
    return 0;
}

EXPORT time_t time(time_t *out) {
    time_t seconds = now().tv_sec;
    if (out) *out = seconds;
    return seconds;
}

/* A machine's clock dates its files too. */
EXPORT int fdatasync(int fd) {
    futimens(fd, (struct timespec[]){now(), now()});
    return (int)syscall(SYS_fdatasync, fd);
}

EXPORT int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    bool counts = control->opens_left > 0 && strstr(path, control->pattern);
    if (counts && atomic_fetch_sub(&control->opens_left, 1) == 1) raise(SIGSTOP);
    return openat(AT_FDCWD, path, flags, mode);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
