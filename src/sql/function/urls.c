/* URLs as java.net reads and escapes them. */
#include <ctype.h>

#include "sql/function/kernels.h"

/* The data of a part that is absent is NULL. */
typedef struct {
    silt_slice protocol, authority, user, host, path, query, file, ref;
} url;

/* Shortens the text to what lies before the first `mark`, and returns what lies after it. */
static silt_slice cut(silt_slice *text, char mark) {
    const char *found = text->size ? memchr(text->data, mark, text->size) : NULL;
    if (!found) return (silt_slice){NULL, 0};
    silt_slice rest = silt_slice_between(found + 1, text->data + text->size);
    *text = silt_slice_between(text->data, found);
    return rest;
}

static bool parse_authority(url *u) {
    silt_slice user = u->authority, host = cut(&user, '@');
    if (host.data) u->user = user;
    u->host = host.data ? host : u->authority;
    if (memchr(u->host.data, '@', u->host.size)) {
        u->user = u->host = (silt_slice){NULL, 0};
        return true;
    }
    const char *bracket = *u->host.data == '[' ? memchr(u->host.data, ']', u->host.size) : NULL;
    silt_slice end = silt_slice_from(u->host, bracket ? (size_t)(bracket - u->host.data) : 0);
    silt_slice port = cut(&end, ':');
    u->host = silt_slice_between(u->host.data, end.data + end.size);
    for (size_t i = 0; i < port.size; i++) {
        if (!isdigit((unsigned char)port.data[i])) return false;
    }
    return true;
}

/* Java knows only the protocols that it can open. */
static bool parse(silt_slice text, url *u) {
    static const char *const protocols[] = {"http", "https", "ftp", "file", "mailto"};
    text = silt_slice_trim(text);
    silt_slice rest = cut(&text, ':');
    *u = (url){.host = {"", 0}};
    for (size_t i = 0; i < SILT_COUNT(protocols); i++) {
        if (silt_slice_is_word(text, protocols[i])) u->protocol = silt_slice_of(protocols[i]);
    }
    if (!rest.data || !u->protocol.data) return false;
    u->ref = cut(&rest, '#');
    if (rest.size >= 2 && memcmp(rest.data, "//", 2) == 0) {
        u->authority = rest = silt_slice_from(rest, 2);
        cut(&u->authority, '/');
        cut(&u->authority, '?');
        rest = silt_slice_from(rest, u->authority.size);
        if (u->authority.size && !parse_authority(u)) return false;
    }
    u->file = u->path = rest;
    u->query = cut(&u->path, '?');
    return true;
}

static silt_slice find_parameter(silt_slice query, silt_slice key) {
    while (query.data) {
        silt_slice name = query;
        query = cut(&name, '&');
        silt_slice value = cut(&name, '=');
        if (value.data && silt_slice_equal(name, key)) return value;
    }
    return query;
}

SILT_KERNEL(parse_url) {
    url u;
    if (!parse(silt_call_text(call, 0, row), &u)) return silt_give_null(out);
    if (call->arg_count > 2)
        u = (url){.query = find_parameter(u.query, silt_call_text(call, 2, row))};
    const struct {
        const char *name;
        silt_slice value;
    } parts[] = {{"HOST", u.host},         {"PATH", u.path}, {"QUERY", u.query},
                 {"PROTOCOL", u.protocol}, {"FILE", u.file}, {"AUTHORITY", u.authority},
                 {"USERINFO", u.user},     {"REF", u.ref}};
    for (size_t i = 0; i < SILT_COUNT(parts); i++) {
        bool is_chosen =
            silt_slice_equal(silt_call_text(call, 1, row), silt_slice_of(parts[i].name));
        if (is_chosen && parts[i].value.data) return silt_give_text(out, parts[i].value);
    }
    return silt_give_null(out);
}

SILT_KERNEL(url_encode) {
    silt_slice text = silt_call_text(call, 0, row);
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c && c < 0x80 && (isalnum(c) || strchr(" .-*_", c))) {
            silt_buf_add_char(&out->bytes, (char)(c == ' ' ? '+' : c));
        } else {
            silt_buf_printf(&out->bytes, "%%%02X", c);
        }
    }
    return silt_give_written(out);
}

SILT_KERNEL(url_decode) {
    silt_slice text = silt_call_text(call, 0, row);
    SILT_LOCAL(silt_buf) bytes = {0};
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] != '%') {
            silt_buf_add(&bytes, text.data[i] == '+' ? " " : &text.data[i], 1);
            continue;
        }
        if (text.size - i < 3) return silt_give_null(out);
        int high = silt_hex_digit(text.data[++i]);
        int low = silt_hex_digit(text.data[++i]);
        if (high < 0 || low < 0) return silt_give_null(out);
        silt_buf_add_char(&bytes, (char)(high * 16 + low));
    }
    silt_add_repaired_text(silt_buf_slice(&bytes), &out->bytes);
    return silt_give_written(out);
}
