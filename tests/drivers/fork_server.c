/* A library to preload, which saves the time that the program takes to load its libraries.
 * tests/forks.py is its other half.
 *
 * A request on standard input is the words of a command line, each with a NUL after it, and then an
 * empty word. A child runs `main` with them, on the files 0, 1 and 2 in the directory
 * SILT_FORK_FILES. The answer is a line with its status from waitpid. SILT_FORK_LIBRARY is loaded
 * beforehand. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 64, PATIENCE_SECONDS = 600 };

typedef int main_fn(int count, char **words, char **environment);

static main_fn *real_main;
static char *request[MAX_WORDS + 1];

/* Not through stdin, whose buffer the child would inherit. */
static int read_request(FILE *input) {
    static size_t sizes[MAX_WORDS];
    for (int count = 0; count < MAX_WORDS; count++) {
        if (getdelim(&request[count], &sizes[count], '\0', input) < 0) return 0;
        if (!*request[count]) return count;
    }
    abort();
}

static void redirect(int target) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%d", getenv("SILT_FORK_FILES"), target);
    int fd = open(path, target ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY, 0600);
    if (fd < 0 || dup2(fd, target) < 0) abort();
    close(fd);
}

static int serve(int unused_count, char **unused_words, char **environment) {
    (void)unused_count, (void)unused_words;
    static FILE *input;
    int requests = dup(STDIN_FILENO);
    input = requests < 0 ? NULL : fdopen(requests, "r");
    if (!input || !dlopen(getenv("SILT_FORK_LIBRARY"), RTLD_LAZY | RTLD_LOCAL)) abort();
    for (int count; (count = read_request(input));) {
        pid_t child = fork();
        if (child == 0) {
            for (int fd = 0; fd < 3; fd++) redirect(fd);
            alarm(PATIENCE_SECONDS);
            free(request[count]);
            request[count] = NULL;
            return real_main(count, request, environment);
        }
        int status = 0;
        if (child < 0 || waitpid(child, &status, 0) < 0) abort();
        dprintf(STDOUT_FILENO, "%d\n", status);
    }
    _exit(0);
}

typedef int start_fn(main_fn *, int, char **, void *, void *, void *, void *);

/* NOLINTNEXTLINE: libc's name */
__attribute__((visibility("default"))) int __libc_start_main(main_fn *program, int count,
                                                             char **words, void *init, void *fini,
                                                             void *loader_fini, void *stack) {
    real_main = program;
    start_fn *start = (start_fn *)dlsym(RTLD_NEXT, "__libc_start_main");
    return start(serve, count, words, init, fini, loader_fini, stack);
}
