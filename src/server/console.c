#include "server/console.h"

/* Defines the handler `name`, which answers with a file that the assembler has copied in. */
#define EMBED(name, file, media)                                                                   \
    __asm__(".pushsection .rodata\n" #name "_start:\n.incbin \"" SILT_CONSOLE_DIR "/" file         \
            "\"\n" #name "_end:\n.popsection");                                                    \
    extern const char name##_start[] HIDDEN, name##_end[] HIDDEN;                                  \
    static silt_status name(void *context, const silt_inbound *request, silt_outbound *response,   \
                            silt_error *err) {                                                     \
        (void)context, (void)request, (void)err;                                                   \
        response->type = media "; charset=UTF-8";                                                  \
        silt_buf_add(&response->body, name##_start,                                                \
                     (uintptr_t)name##_end - (uintptr_t)name##_start);                             \
        return SILT_OK;                                                                            \
    }
#define HIDDEN __attribute__((visibility("hidden")))

EMBED(page, "index.html", "text/html")
EMBED(script, "console.js", "text/javascript")
EMBED(styles, "console.css", "text/css")
EMBED(icon, "icon.svg", "image/svg+xml")
EMBED(licences, "licences.txt", "text/plain")

const silt_route silt_console_routes[] = {
    {"GET", "/", page, true},
    {"GET", "/console.js", script, true},
    {"GET", "/console.css", styles, true},
    {"GET", "/icon.svg", icon, true},
    {"GET", "/licences.txt", licences, true},
    {0},
};
