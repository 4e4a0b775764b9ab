#include "store/hdfs/site.h"

#include <errno.h>
#include <expat.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_INCLUDE_DEPTH = 16, MAX_SUBSTITUTIONS = 20 };

#define XINCLUDE "http://www.w3.org/2001/XInclude "

static const char *current_name(const char *key) {
    static const char *const renamed[][2] = {
        {"fs.default.name", "fs.defaultFS"},
        {"dfs.http.address", "dfs.namenode.http-address"},
        {"dfs.https.address", "dfs.namenode.https-address"},
        {"dfs.federation.nameservices", "dfs.nameservices"},
        {"dfs.block.size", "dfs.blocksize"},
        {"dfs.umaskmode", "fs.permissions.umask-mode"},
    };
    for (size_t i = 0; i < SILT_COUNT(renamed); i++) {
        if (strcmp(key, renamed[i][0]) == 0) return renamed[i][1];
    }
    return key;
}

const char *silt_hadoop_key(const char *option) {
    if (silt_starts_with(option, "hadoop.")) return current_name(option + strlen("hadoop."));
    return silt_starts_with(option, "dfs.") ? current_name(option) : NULL;
}

char *silt_account_name(void) {
    struct passwd entry, *found = NULL;
    char texts[4096];
    getpwuid_r(geteuid(), &entry, texts, sizeof texts, &found);
    return found ? silt_strdup(found->pw_name) : NULL;
}

static char *trimmed(silt_slice text) {
    text = silt_slice_trim(text);
    return silt_strndup(text.data, text.size);
}

static const char *without_file_scheme(const char *location) {
    return silt_starts_with(location, "file:/") ? location + strlen("file:") : location;
}

/* The files */

enum { NAME, VALUE, FINAL, FIELDS };
static const char *const field_names[FIELDS] = {"name", "value", "final"};

typedef struct {
    silt_options *settings;
    silt_strings finals;
    silt_buf fields[FIELDS], *field; /* of the property that is being read */
    const char *path;
    int depth;
    int skipped;     /* how deep inside an include whose fallback is not needed */
    char *unmatched; /* the file of an include that needs its fallback */
    silt_status status;
    silt_error *err;
} reader;

static void reader_clear(reader *self) {
    silt_strings_clear(&self->finals);
    for (int i = 0; i < FIELDS; i++) silt_buf_clear(&self->fields[i]);
    free(self->unmatched);
}

static void read_file(reader *self, const char *path, XML_Parser parser);

static const char *attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], name) == 0) return attributes[1];
    }
    return "";
}

static char *beside(const char *path, const char *reference) {
    reference = without_file_scheme(reference);
    const char *slash = strrchr(path, '/');
    int kept = reference[0] == '/' || !slash ? 0 : (int)(slash + 1 - path);
    return silt_sprintf("%.*s%s", kept, path, reference);
}

static void include(reader *self, const char *reference) {
    SILT_AUTO_FREE char *path = beside(self->path, reference);
    if (access(path, F_OK) == 0) {
        read_file(self, path, NULL);
        self->skipped = 1;
    } else {
        free(self->unmatched);
        self->unmatched = SILT_TAKE(path);
    }
}

static void on_start(void *parser, const char *element, const char **attributes) {
    reader *self = XML_GetUserData((XML_Parser)parser);
    if (self->skipped) {
        self->skipped++;
    } else if (strcmp(element, XINCLUDE "include") == 0) {
        include(self, attribute(attributes, "href"));
    } else if (strcmp(element, XINCLUDE "fallback") == 0) {
        free(SILT_TAKE(self->unmatched));
    } else {
        const char *space = strrchr(element, ' '), *name = space ? space + 1 : element;
        for (int i = 0; i < FIELDS; i++) {
            bool is_field = strcmp(name, field_names[i]) == 0;
            if (!is_field && strcmp(name, "property") != 0) continue;
            if (is_field) self->field = &self->fields[i];
            self->fields[i].size = 0;
            silt_buf_add_text(&self->fields[i], attribute(attributes, field_names[i]));
        }
    }
}

static void on_text(void *parser, const char *text, int size) {
    reader *self = XML_GetUserData((XML_Parser)parser);
    if (self->field) silt_buf_add(self->field, text, (size_t)size);
}

static void take_property(reader *self) {
    SILT_AUTO_FREE char *name = trimmed(silt_buf_slice(&self->fields[NAME]));
    SILT_AUTO_FREE char *value = trimmed(silt_buf_slice(&self->fields[VALUE]));
    const char *key = current_name(name);
    if (silt_strings_find(&self->finals, key) >= 0) return;
    if (*value) silt_options_set(self->settings, key, value);
    if (silt_slice_is_word(silt_slice_trim(silt_buf_slice(&self->fields[FINAL])), "true")) {
        silt_strings_add(&self->finals, key);
    }
}

static void on_end(void *parser, const char *element) {
    reader *self = XML_GetUserData((XML_Parser)parser);
    self->field = NULL;
    if (self->skipped) {
        self->skipped--;
    } else if (strcmp(element, "property") == 0 || silt_ends_with(element, " property")) {
        take_property(self);
    } else if (self->unmatched && self->status == SILT_OK) {
        self->status =
            silt_fail_cure(self->err, SILT_EINVALID, "copy that file to this machine too",
                           "%s includes %s, which is not there", self->path, self->unmatched);
    }
}

static int on_entity(XML_Parser parser, const char *context, const char *base, const char *system,
                     const char *public) {
    (void)base, (void)public;
    reader *self = XML_GetUserData(parser);
    SILT_AUTO_FREE char *path = beside(self->path, system);
    read_file(self, path, XML_ExternalEntityParserCreate(parser, context, NULL));
    return XML_STATUS_OK;
}

/* Such as GBK. The settings that matter here are ASCII, so other bytes may stand for anything. */
static int on_encoding(void *unused, const char *name, XML_Encoding *out) {
    (void)unused, (void)name;
    for (int i = 0; i < 256; i++) out->map[i] = i;
    return XML_STATUS_OK;
}

static XML_Parser new_parser(reader *self) {
    XML_Parser parser = XML_ParserCreateNS(NULL, ' ');
    XML_SetUserData(parser, self);
    XML_UseParserAsHandlerArg(parser);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetExternalEntityRefHandler(parser, on_entity);
    XML_SetUnknownEncodingHandler(parser, on_encoding, NULL);
    return parser;
}

static silt_status parse(reader *self, XML_Parser parser, FILE *file, silt_error *err) {
    if (self->depth > MAX_INCLUDE_DEPTH) {
        return silt_fail(err, SILT_EINVALID, "%s includes itself", self->path);
    }
    for (bool is_last = false; file && !is_last;) {
        char bytes[4096];
        size_t size = fread(bytes, 1, sizeof bytes, file);
        if (ferror(file)) break;
        is_last = size < sizeof bytes;
        bool is_sound = XML_Parse(parser, bytes, (int)size, is_last) == XML_STATUS_OK;
        if (self->status != SILT_OK || (is_sound && is_last)) return self->status;
        if (!is_sound) {
            return silt_fail_cure(err, SILT_EINVALID, "mend the XML", "%s, line %lu: %s",
                                  self->path, XML_GetCurrentLineNumber(parser),
                                  XML_ErrorString(XML_GetErrorCode(parser)));
        }
    }
    silt_error_format_errno(err, errno, "cannot read %s", self->path);
    return err->status = SILT_EINVALID;
}

/* Takes the parser, which may be NULL. */
static void read_file(reader *self, const char *path, XML_Parser parser) {
    const char *outer = self->path;
    if (!parser) parser = new_parser(self);
    self->path = path;
    self->depth++;
    FILE *file = fopen(path, "re");
    if (self->status == SILT_OK) self->status = parse(self, parser, file, self->err);
    if (file) (void)fclose(file);
    self->depth--;
    self->path = outer;
    XML_ParserFree(parser);
}

/* Whether it holds any of the files. */
static bool read_directory(reader *self, const char *directory, const char *below) {
    static const char *const names[] = {"core-site.xml", "hdfs-site.xml"};
    bool is_found = false;
    for (size_t i = 0; directory && *directory && i < SILT_COUNT(names); i++) {
        SILT_AUTO_FREE char *path =
            silt_sprintf("%s%s/%s", without_file_scheme(directory), below, names[i]);
        if (access(path, F_OK) != 0 && errno != EACCES) continue;
        read_file(self, path, NULL);
        is_found = true;
    }
    return is_found;
}

static silt_status read_files(const silt_options *options, silt_options *out, silt_error *err) {
    const char *loader = silt_options_get(options, "hadoop-conf-loader");
    silt_slice from = silt_slice_of(loader ? loader : "all");
    bool only_env = silt_slice_is_word(from, "env");
    bool only_option = silt_slice_is_word(from, "option");
    if (!only_env && !only_option && !silt_slice_is_word(from, "all")) {
        return silt_fail_cure(err, SILT_EINVALID, "use all, env or option",
                              "'hadoop-conf-loader' is '%s'", loader);
    }
    SILT_LOCAL(reader) files = {.settings = out, .err = err};
    if (!only_option) {
        read_directory(&files, getenv("HADOOP_HOME"), "/conf");
        read_directory(&files, getenv("HADOOP_HOME"), "/etc/hadoop");
        read_directory(&files, getenv("HADOOP_CONF_DIR"), "");
    }
    const char *directory = only_env ? NULL : silt_options_get(options, "hadoop-conf-dir");
    if (directory && *directory && !read_directory(&files, directory, "")) {
        return silt_fail_cure(err, SILT_EINVALID, "name a local directory that holds them",
                              "'hadoop-conf-dir' is %s, which has no core-site.xml or "
                              "hdfs-site.xml",
                              directory);
    }
    return files.status;
}

/* Variables */

/* NAME, NAME-fallback (if it is not set) or NAME:-fallback (if it is empty too). */
static const char *from_environment(const char *variable) {
    size_t size = strcspn(variable, ":-");
    SILT_AUTO_FREE char *name = silt_strndup(variable, size);
    const char *value = getenv(name), *rest = variable + size;
    if (silt_starts_with(rest, ":-")) return value && *value ? value : rest + 2;
    return !value && *rest == '-' ? rest + 1 : value;
}

static char *value_of(const silt_options *settings, const char *variable) {
    if (strcmp(variable, "user.name") == 0) return silt_account_name();
    if (silt_starts_with(variable, "env.")) return silt_strdup(from_environment(variable + 4));
    return silt_strdup(silt_options_get(settings, current_name(variable)));
}

/* Innermost first. As in Hadoop, a variable without a value stays as it is written. */
static void fill_in(const silt_options *settings, char **text) {
    for (int i = 0; i < MAX_SUBSTITUTIONS; i++) {
        const char *start = strstr(*text, "${"), *end = start ? strchr(start, '}') : NULL;
        if (!end) return;
        for (const char *inner; (inner = strstr(start + 2, "${")) && inner < end;) start = inner;
        SILT_AUTO_FREE char *variable = silt_strndup(start + 2, (size_t)(end - start - 2));
        SILT_AUTO_FREE char *value = value_of(settings, variable);
        if (!value || strlen(*text) > 64 * SILT_KIB) return;
        SILT_AUTO_FREE char *before = *text;
        *text = silt_sprintf("%.*s%s%s", (int)(start - before), before, value, end + 1);
    }
}

silt_status silt_hadoop_settings(const silt_options *options, silt_options *out, silt_error *err) {
    SILT_TRY(read_files(options, out, err));
    SILT_EACH(option, options) {
        const char *key = silt_hadoop_key(option->key);
        SILT_AUTO_FREE char *value = trimmed(silt_slice_of(option->value));
        if (key) silt_options_set(out, key, value);
    }
    SILT_EACH(setting, out) fill_in(out, &setting->value);
    return SILT_OK;
}
