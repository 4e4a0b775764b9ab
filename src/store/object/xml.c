#include "store/object/xml.h"

#include <expat.h>

#include "base/utf8.h"

enum { MAX_PATH = 512 };

typedef struct {
    XML_Parser parser;
    silt_buf path, text;
    silt_options *out;
} flattening;

static void on_start(void *context, const char *name, const char **attributes) {
    (void)attributes;
    flattening *self = context;
    silt_buf_printf(&self->path, "%s%s", self->path.size ? "/" : "", name);
    self->text.size = 0;
    if (self->path.size > MAX_PATH) XML_StopParser(self->parser, XML_FALSE);
}

static void on_text(void *context, const char *text, int size) {
    silt_buf_add(&((flattening *)context)->text, text, (size_t)size);
}

static void on_end(void *context, const char *name) {
    flattening *self = context;
    SILT_PUSH(self->out, (silt_option){silt_strdup(silt_buf_text(&self->path)),
                                       silt_strdup(silt_buf_text(&self->text))});
    self->path.size -= SILT_MIN(self->path.size, strlen(name) + 1);
    self->text.size = 0;
}

void silt_xml_flatten(silt_slice document, silt_options *out) {
    /* A server that works long on a request keeps the connection alive with blanks. */
    document = silt_slice_trim(document);
    flattening self = {.parser = XML_ParserCreate(NULL), .out = out};
    SILT_ASSERT(self.parser && document.size <= INT32_MAX);
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_start, on_end);
    XML_SetCharacterDataHandler(self.parser, on_text);
    if (XML_Parse(self.parser, document.data, (int)document.size, XML_TRUE) != XML_STATUS_OK) {
        silt_options_clear(out);
    }
    XML_ParserFree(self.parser);
    silt_buf_clear(&self.path);
    silt_buf_clear(&self.text);
}

bool silt_xml_root_is(const silt_options *elements, const char *name) {
    return elements->count && strcmp(elements->items[elements->count - 1].key, name) == 0;
}

bool silt_xml_can_hold(const char *text) {
    for (const char *c = text; *c; c++) {
        if ((unsigned char)*c < ' ') return false;
    }
    return silt_utf8_is_valid(silt_slice_of(text)) && !strstr(text, "\xef\xbf\xbe") &&
           !strstr(text, "\xef\xbf\xbf");
}

void silt_xml_add_element(silt_buf *out, const char *name, const char *text) {
    silt_buf_printf(out, "<%s>", name);
    for (const char *c = text; *c; c++) {
        if (strchr("<>&", *c)) {
            silt_buf_printf(out, "&#%d;", *c);
        } else {
            silt_buf_add_char(out, *c);
        }
    }
    silt_buf_printf(out, "</%s>", name);
}
