#include "sql/duck/api.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>

#include "base/mem.h"
#include "base/paths.h"

silt_duck_api silt_duck;

static silt_error load_error;

static int binding_flags;

/* DuckDB must free with the same allocator as the libraries around it. */
void silt_duck_bind_to_itself(void) {
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    if (!libc) return;
    if (dlsym(libc, "malloc") == dlsym(RTLD_DEFAULT, "malloc")) binding_flags = RTLD_DEEPBIND;
    dlclose(libc);
}

static void load(void) {
    static const struct {
        const char *name;
        void *slot;
    } symbols[] = {
#define DUCK_SYMBOL(result, name, ...) {"duckdb_" #name, (void *)&silt_duck.name},
        DUCK_FUNCTIONS(DUCK_SYMBOL)
#undef DUCK_SYMBOL
    };
    SILT_AUTO_FREE char *path = silt_private_path("libduckdb.so");
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL | binding_flags);
    for (size_t i = 0; i < SILT_COUNT(symbols); i++) {
        void *address = library ? dlsym(library, symbols[i].name) : NULL;
        if (!address) {
            silt_error_format(&load_error, SILT_EIO, "cannot load DuckDB 1.5: %s", dlerror());
            silt_error_cure(&load_error,
                            "install Silt again, and link to it instead of copying it");
            return;
        }
        memcpy(symbols[i].slot, &address, sizeof address);
    }
}

silt_status silt_duck_load(silt_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return load_error.status == SILT_OK ? SILT_OK : silt_error_copy(err, &load_error);
}
