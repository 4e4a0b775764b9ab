#include "base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

const char *silt_scratch_directory(void) {
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

static silt_status fail(silt_error *err) {
    silt_error_format_errno(err, errno, "cannot use a temporary file in %s",
                            silt_scratch_directory());
    silt_error_cure(err, "point TMPDIR at a writable directory with room");
    return err->status = SILT_EIO;
}

silt_status silt_scratch_open(FILE **out, silt_error *err) {
    SILT_AUTO_FREE char *path = silt_sprintf("%s/silt-XXXXXX", silt_scratch_directory());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0) return fail(err);
    unlink(path);
    *out = fdopen(descriptor, "w+");
    SILT_ASSERT(*out);
    return SILT_OK;
}

silt_status silt_scratch_write(FILE *file, silt_slice bytes, silt_error *err) {
    return fwrite(bytes.data, 1, bytes.size, file) == bytes.size ? SILT_OK : fail(err);
}

silt_status silt_scratch_map(FILE *file, silt_slice *out, silt_error *err) {
    if (fflush(file) != 0) return fail(err);
    size_t size = (size_t)ftello(file);
    void *memory = mmap(NULL, size, PROT_READ, MAP_SHARED, fileno(file), 0);
    if (memory == MAP_FAILED) return fail(err);
    *out = (silt_slice){memory, size};
    return SILT_OK;
}

void silt_scratch_unmap(silt_slice mapping) {
    if (mapping.size) munmap((void *)mapping.data, mapping.size);
}
