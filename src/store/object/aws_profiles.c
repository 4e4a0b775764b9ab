/* Reads ~/.aws/config and ~/.aws/credentials. Errors never quote a line, which may hold a key. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "store/object/aws.h"

#define MAX_FILE (4 * SILT_MIB)
#define BOM "\xef\xbb\xbf"

void silt_aws_profiles_clear(silt_aws_profiles *profiles) {
    silt_options_clear(&profiles->entries);
}

silt_status silt_aws_read_file(const char *path, silt_buf *out, silt_error *err) {
    FILE *file = fopen(path, "rbe");
    if (!file) return silt_fail_errno(err, errno, "cannot open %s", path);
    SILT_LOCAL(silt_buf) text = {0};
    text.size = fread(silt_buf_reserve(&text, MAX_FILE), 1, MAX_FILE, file);
    int code = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (code) return silt_fail_errno(err, code, "cannot read %s", path);
    if (text.size == MAX_FILE) return silt_fail(err, SILT_EINVALID, "%s is over 4 MB", path);
    if (memchr(text.data, '\0', text.size)) {
        return silt_fail_cure(err, SILT_EINVALID, "save it as UTF-8", "%s is not UTF-8 text", path);
    }
    const char *start = silt_buf_text(&text);
    silt_buf_add_text(out, start + (silt_starts_with(start, BOM) ? strlen(BOM) : 0));
    return SILT_OK;
}

static char *trim(char *text) {
    while (isspace((unsigned char)*text)) text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = 0;
    return text;
}

static char *unquote(char *text) {
    size_t size = strlen(text);
    if (size < 2 || !strchr("'\"", *text) || strchr(text + 1, *text) != text + size - 1)
        return text;
    text[size - 1] = '\0';
    return text + 1;
}

/* Inside a line, a comment starts after a blank. */
static void cut_comment(char *value) {
    for (char *c = value; *c; c++) {
        if (isblank((unsigned char)*c) && (c[1] == '#' || c[1] == ';')) *c = '\0';
        if (!*c) break;
    }
}

static char *section_of(char *header) {
    static const char *const kinds[] = {"profile", "services", "sso-session"};
    header = trim(header);
    for (size_t i = 0; i < SILT_COUNT(kinds); i++) {
        size_t size = strlen(kinds[i]);
        if (strncasecmp(header, kinds[i], size) != 0 || !isblank((unsigned char)header[size])) {
            continue;
        }
        return silt_sprintf("%s %s", kinds[i], unquote(trim(header + size)));
    }
    return silt_sprintf("profile %s", header);
}

static silt_status parse(char *text, const char *path, silt_options *out, silt_error *err) {
    SILT_AUTO_FREE char *section = NULL;
    const char *outer = NULL; /* a key without a value, under which lines are indented further */
    size_t outer_indent = 0;
    int number = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        size_t indent = strspn(line, " \t");
        line = trim(line);
        number++;
        if (!*line || *line == '#' || *line == ';') continue;
        char *end = strpbrk(line, *line == '[' ? "]" : "=:");
        if (!end && indent && *line != '[') continue; /* more of a long value */
        if (!end || (!section && *line != '[')) {
            return silt_fail_cure(err, SILT_EINVALID, "write [PROFILE], and below it KEY = VALUE",
                                  "line %d of %s is not understood", number, path);
        }
        *end = '\0';
        if (*line == '[') {
            free(section);
            section = section_of(line + 1);
            silt_options_set(out, section, "");
            outer = NULL;
            continue;
        }
        for (char *c = line; *c; c++) *c = (char)tolower((unsigned char)*c);
        const char *key = trim(line);
        bool is_command = strcmp(key, "credential_process") == 0;
        if (!is_command) cut_comment(end + 1);
        const char *value = is_command ? trim(end + 1) : unquote(trim(end + 1));
        if (indent <= outer_indent) outer = NULL;
        SILT_AUTO_FREE char *name =
            silt_sprintf("%s\n%s%s%s", section, outer ? outer : "", outer ? "." : "", key);
        silt_options_set(out, name, value);
        if (!outer && !*value) {
            outer = key;
            outer_indent = indent;
        }
    }
    return SILT_OK;
}

static silt_status read_file(const char *variable, const char *usual, silt_options *out,
                             silt_error *err) {
    const char *named = silt_variable(variable), *home = silt_variable("HOME");
    const char *given = named ? named : usual;
    bool is_at_home = silt_starts_with(given, "~/");
    if (is_at_home && !home) return SILT_OK;
    SILT_AUTO_FREE char *path =
        is_at_home ? silt_sprintf("%s%s", home, given + 1) : silt_strdup(given);
    SILT_LOCAL(silt_buf) text = {0};
    /* A service's user often may not enter the home that it has inherited. */
    if (!named && access(path, F_OK) != 0) return SILT_OK;
    silt_status status = silt_aws_read_file(path, &text, err);
    if (status != SILT_OK) return status == SILT_ENOTFOUND ? SILT_OK : status;
    SILT_AUTO_FREE char *lines = silt_buf_take(&text);
    return parse(lines, path, out, err);
}

silt_status silt_aws_profiles_read(silt_aws_profiles *out, silt_error *err) {
    SILT_TRY(read_file("AWS_CONFIG_FILE", "~/.aws/config", &out->entries, err));
    SILT_TRY(read_file("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials", &out->entries, err));
    const char *named = silt_variable("AWS_PROFILE");
    if (!named) named = silt_variable("AWS_DEFAULT_PROFILE");
    out->chosen = named ? named : "default";
    return strcmp(out->chosen, "default") == 0 ? SILT_OK
                                               : silt_aws_profile_require(out, out->chosen, err);
}

silt_status silt_aws_profile_require(const silt_aws_profiles *profiles, const char *profile,
                                     silt_error *err) {
    SILT_AUTO_FREE char *section = silt_sprintf("profile %s", profile);
    if (silt_options_get(&profiles->entries, section)) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID,
                          "check AWS_PROFILE, and the files ~/.aws/config and ~/.aws/credentials",
                          "there is no AWS profile '%s'", profile);
}

static const char *entry(const silt_aws_profiles *profiles, const char *kind, const char *section,
                         const char *key) {
    SILT_AUTO_FREE char *name = silt_sprintf("%s %s\n%s", kind, section, key);
    const char *value = silt_options_get(&profiles->entries, name);
    return value && *value ? value : NULL;
}

const char *silt_aws_profile_get(const silt_aws_profiles *profiles, const char *profile,
                                 const char *key) {
    return entry(profiles, "profile", profile, key);
}

const char *silt_aws_setting(const silt_aws_profiles *profiles, const char *variable,
                             const char *key) {
    const char *value = silt_variable(variable);
    return value ? value : silt_aws_profile_get(profiles, profiles->chosen, key);
}

bool silt_aws_flag(const silt_aws_profiles *profiles, const char *variable, const char *key) {
    const char *value = silt_aws_setting(profiles, variable, key);
    return value && strcasecmp(value, "true") == 0;
}

const char *silt_aws_endpoint(const silt_aws_profiles *profiles, const char *service) {
    if (silt_aws_flag(profiles, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS",
                      "ignore_configured_endpoint_urls")) {
        return NULL;
    }
    SILT_AUTO_FREE char *variable = silt_sprintf("AWS_ENDPOINT_URL_%s", service);
    SILT_AUTO_FREE char *key = silt_sprintf("%s.endpoint_url", service);
    for (char *c = variable; *c; c++) *c = (char)toupper((unsigned char)*c);
    const char *services = silt_aws_profile_get(profiles, profiles->chosen, "services");
    const char *url = silt_variable(variable);
    if (!url) url = silt_variable("AWS_ENDPOINT_URL");
    if (!url && services) url = entry(profiles, "services", services, key);
    if (!url) url = silt_aws_profile_get(profiles, profiles->chosen, key);
    return url ? url : silt_aws_profile_get(profiles, profiles->chosen, "endpoint_url");
}
