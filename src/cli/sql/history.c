/* After a line with the version, an entry is a line, with \n for a line's end and \\ for \. */
#include "cli/sql/history.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"

#define HEADER "-- silt history 1\n"
#define CHUNK_BYTES (64 * SILT_KIB)

static char *history_path(void) {
    const char *chosen = getenv("SILT_HISTORY"), *home = getenv("HOME");
    if (chosen) return *chosen ? silt_strdup(chosen) : NULL;
    return home ? silt_sprintf("%s/.silt_history", home) : NULL;
}

static void encode(const char *entry, silt_buf *out) {
    for (; *entry; entry++) {
        if (*entry == '\n' || *entry == '\\') silt_buf_add_char(out, '\\');
        silt_buf_add_char(out, (char)(*entry == '\n' ? 'n' : *entry));
    }
    silt_buf_add_char(out, '\n');
}

static char *decode(const char *line) {
    silt_buf entry = {0};
    for (; *line && *line != '\n'; line++) {
        bool is_escape = *line == '\\' && (line[1] == 'n' || line[1] == '\\');
        line += is_escape;
        silt_buf_add_char(&entry, (char)(is_escape && *line == 'n' ? '\n' : *line));
    }
    return silt_buf_take(&entry);
}

static bool write_all(int file, const silt_buf *text) {
    return write(file, text->data, text->size) == (ssize_t)text->size;
}

/* Gives what is wrong, or NULL. The file is cut back when it has twice the entries that count. */
static const char *load(int file, silt_strings *entries) {
    SILT_LOCAL(silt_buf) text = {0};
    for (ssize_t size = 1; size; text.size += (size_t)size) {
        size = read(file, silt_buf_reserve(&text, CHUNK_BYTES), CHUNK_BYTES);
        if (size < 0) return strerror(errno);
        if (size && !text.size &&
            strncmp(text.data, HEADER, SILT_MIN((size_t)size, strlen(HEADER))) != 0) {
            return "it holds something else";
        }
    }
    if (fchmod(file, S_IRUSR | S_IWUSR) != 0) return strerror(errno);
    SILT_LOCAL(silt_strings) all = {0};
    for (const char *end = silt_buf_text(&text); (end = strchr(end, '\n')) && end[1]; end++) {
        SILT_PUSH(&all, decode(end + 1));
    }

    SILT_LOCAL(silt_buf) kept = {0};
    silt_buf_add_text(&kept, HEADER);
    for (size_t i = all.count - SILT_MIN(all.count, SILT_HISTORY_SIZE); i < all.count; i++) {
        silt_strings_add(entries, all.items[i]);
        encode(all.items[i], &kept);
    }
    if (text.size && all.count < 2 * (size_t)SILT_HISTORY_SIZE) return NULL;
    return ftruncate(file, 0) == 0 && write_all(file, &kept) ? NULL : strerror(errno);
}

int silt_history_open(silt_strings *entries) {
    SILT_AUTO_FREE char *path = history_path();
    struct stat about;
    if (!path || (stat(path, &about) == 0 && S_ISCHR(about.st_mode))) return -1; /* /dev/null */
    int file = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    const char *flaw =
        file < 0 || flock(file, LOCK_EX) != 0 ? strerror(errno) : load(file, entries);
    if (!flaw) {
        flock(file, LOCK_UN);
        return file;
    }
    silt_log(SILT_LOG_WARN, "the history is not kept in %s: %s", path, flaw);
    if (file >= 0) close(file);
    return -1;
}

void silt_history_append(int file, const char *entry) {
    if (file < 0) return;
    SILT_LOCAL(silt_buf) line = {0};
    encode(entry, &line);
    flock(file, LOCK_EX);
    if (!write_all(file, &line)) silt_log(SILT_LOG_WARN, "cannot add to the history");
    flock(file, LOCK_UN);
}
