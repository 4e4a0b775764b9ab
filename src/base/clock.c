#include "base/clock.h"

#include <errno.h>
#include <time.h>

static int64_t read_ms(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t silt_wall_ms(void) {
    return read_ms(CLOCK_REALTIME);
}

int64_t silt_steady_ms(void) {
    return read_ms(CLOCK_MONOTONIC);
}

void silt_sleep_ms(int64_t duration_ms) {
    struct timespec left = {duration_ms / 1000, duration_ms % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {}
}

int64_t silt_next_pause_ms(int64_t last_ms) {
    enum { FIRST_MS = 20, LONGEST_MS = 100 };
    return last_ms < FIRST_MS ? FIRST_MS : last_ms + (last_ms < LONGEST_MS);
}
