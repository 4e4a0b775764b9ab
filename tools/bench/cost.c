/* cost.c: runs a command, and writes its wall seconds, CPU seconds and peak KiB to a file.
 *
 *     bench_cost FILE COMMAND [ARGUMENT]...
 *
 * Linux counts the memory of the process that forked in a child's peak. This one has next to none,
 * whereas Python would add its own. */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static int fail(const char *subject) {
    perror(subject);
    return 127;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: bench_cost FILE COMMAND [ARGUMENT]...\n", stderr);
        return 2;
    }
    double start = now();
    pid_t child = fork();
    if (child < 0) return fail("fork");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execvp(argv[2], argv + 2);
        _exit(fail(argv[2]));
    }
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0) return fail("wait");
    double wall = now() - start, cpu = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    FILE *file = fopen(argv[1], "w");
    if (!file) return fail(argv[1]);
    fprintf(file, "%f %f %ld\n", wall, cpu, usage.ru_maxrss);
    if (fclose(file) != 0) return fail(argv[1]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
