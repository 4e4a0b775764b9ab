#include "store/notices.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"

#define FILE_CLOCK_LAG_MS 2000 /* file systems round the time of a change down */

typedef struct local_notice {
    silt_notice notice;
    int fd;
    int64_t since_ms;
    LIST_ENTRY(local_notice) link;
} local_notice;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, local_notice) notices;
static atomic_int_least64_t latest_since_ms; /* none of them begins later */

static bool reach_back(local_notice *self, int64_t time_ms) {
    self->since_ms = SILT_MAX(time_ms - FILE_CLOCK_LAG_MS, 0);
    return fcntl(self->fd, F_OFD_SETLK,
                 &(struct flock){.l_type = F_RDLCK, .l_start = self->since_ms}) == 0;
}

static void notice_destroy(silt_notice *notice) {
    local_notice *self = (local_notice *)notice;
    SILT_LOCK(&lock);
    LIST_REMOVE(self, link);
    close(self->fd);
    free(self);
}

static int open_directory(const char *directory) {
    return open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

silt_notice *silt_local_notice_give(const char *directory) {
    local_notice given = {.notice = {notice_destroy}, .fd = open_directory(directory)};
    if (given.fd < 0) return NULL;
    /* The notices of a job with very many tables must leave descriptors for its files. */
    if (given.fd > sysconf(_SC_OPEN_MAX) / 2 || !reach_back(&given, silt_wall_ms())) {
        close(given.fd);
        return NULL;
    }
    local_notice *self = SILT_NEW(local_notice);
    *self = given;
    SILT_LOCK(&lock);
    LIST_INSERT_HEAD(&notices, self, link);
    if (self->since_ms > latest_since_ms) latest_since_ms = self->since_ms;
    return &self->notice;
}

void silt_local_notices_cover(int fd) {
    struct stat info;
    if (fstat(fd, &info) != 0) return;
    int64_t time_ms = info.st_mtim.tv_sec * 1000 + info.st_mtim.tv_nsec / 1000000;
    if (time_ms >= latest_since_ms) return;
    SILT_LOCK(&lock);
    local_notice *each = NULL;
    LIST_FOREACH(each, &notices, link) {
        if (each->since_ms > time_ms) reach_back(each, time_ms);
    }
    latest_since_ms = time_ms;
}

int64_t silt_local_noticed_since_ms(const char *directory) {
    int64_t since_ms = INT64_MAX;
    int fd = open_directory(directory);
    if (fd < 0) return since_ms;
    while (since_ms > 0) { /* each answer is any one of the locks that start earlier */
        struct flock span = {.l_type = F_WRLCK, .l_len = since_ms};
        if (fcntl(fd, F_OFD_GETLK, &span) != 0 || span.l_type == F_UNLCK) break;
        since_ms = span.l_start;
    }
    close(fd);
    return since_ms;
}
