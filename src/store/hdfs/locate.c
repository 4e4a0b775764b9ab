#include "store/hdfs/locate.h"

#include <strings.h>

#define RPC_ADDRESS "dfs.namenode.rpc-address"
#define NAME_NODES "dfs.ha.namenodes"
#define NAME_IT "or set the catalog option '" SILT_WEBHDFS_ADDRESS "' to a name node's web address"

enum { RPC_PORT = 8020, HTTP_PORT = 9870, HTTPS_PORT = 9871 };

typedef struct {
    char host[256];
    long port;
} address;

typedef struct {
    const silt_options *settings;
    const char *scheme, *web_key;
    long web_port;
    silt_strings *urls;
} search;

/* HOST, HOST:PORT or [IPV6]:PORT, after any scheme and before any path. */
static bool parse_address(const char *text, long default_port, address *out) {
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
    if (!text) return false;
    if (strstr(text, "://")) text = strstr(text, "://") + 3;
    size_t size = strspn(text, letters);
    if (text[0] == '[') size = strspn(text + 1, "0123456789abcdefABCDEF:.") + 2;
    if (!size || size >= sizeof out->host || (text[0] == '[' && text[size - 1] != ']'))
        return false;
    *out = (address){.port = default_port};
    memcpy(out->host, text, size);
    char *end = (char *)text + size;
    if (*end == ':') out->port = strtol(end + 1, &end, 10);
    return (!*end || *end == '/') && out->port > 0 && out->port < 65536;
}

static bool is_wildcard(const address *place) {
    return strcmp(place->host, "0.0.0.0") == 0 || strcmp(place->host, "[::]") == 0;
}

static bool names(const char *setting, const address *rpc) {
    address other;
    return parse_address(setting, RPC_PORT, &other) && other.port == rpc->port &&
           strcasecmp(other.host, rpc->host) == 0;
}

/* `suffix` is "", ".SERVICE" or ".SERVICE.NODE". */
static const char *setting(const search *self, const char *key, const char *suffix) {
    SILT_AUTO_FREE char *full = silt_sprintf("%s%s", key, suffix);
    return silt_options_get(self->settings, full);
}

static silt_status read_address(const search *self, const char *key, const char *suffix,
                                long default_port, address *out, silt_error *err) {
    const char *text = setting(self, key, suffix);
    if (!text || parse_address(text, default_port, out)) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "write it as HOST:PORT",
                          "Hadoop's setting %s%s is '%s'", key, suffix, text);
}

static void add(const search *self, const char *host, long port) {
    SILT_PUSH(self->urls,
              silt_sprintf("%s://%s:%ld" SILT_WEBHDFS_PREFIX, self->scheme, host, port));
}

/* The general web address may be another name node's, so only its port is sure to apply. */
static silt_status add_host(const search *self, const char *host, silt_error *err) {
    address web = {.port = self->web_port};
    SILT_TRY(read_address(self, self->web_key, "", self->web_port, &web, err));
    bool applies = is_wildcard(&web) || strcasecmp(web.host, host) == 0;
    add(self, host, applies ? web.port : self->web_port);
    return SILT_OK;
}

static silt_status add_node(const search *self, const char *suffix, address rpc, silt_error *err) {
    address web = {0};
    SILT_TRY(read_address(self, self->web_key, suffix, self->web_port, &web, err));
    if (!rpc.port) SILT_TRY(read_address(self, RPC_ADDRESS, suffix, RPC_PORT, &rpc, err));
    if (web.port && !is_wildcard(&web)) {
        add(self, web.host, web.port);
    } else if (!rpc.port) {
        return silt_fail_cure(err, SILT_EINVALID, "add it to hdfs-site.xml, " NAME_IT,
                              "Hadoop's setting " RPC_ADDRESS "%s is missing", suffix);
    } else if (web.port) {
        add(self, rpc.host, web.port);
    } else {
        return add_host(self, rpc.host, err);
    }
    return SILT_OK;
}

static silt_status add_service(const search *self, const char *service, silt_error *err) {
    const char *listed = setting(self, NAME_NODES, service);
    SILT_LOCAL(silt_strings) nodes = {0};
    if (listed) silt_strings_split(&nodes, listed, ',');
    if (!nodes.count) return add_node(self, service, (address){0}, err);
    SILT_EACH(node, &nodes) {
        SILT_AUTO_FREE char *suffix = silt_sprintf("%s.%s", service, *node);
        SILT_TRY(add_node(self, suffix, (address){0}, err));
    }
    return SILT_OK;
}

static bool is_service(const search *self, const char *service) {
    const char *listed = setting(self, "dfs.nameservices", "");
    SILT_LOCAL(silt_strings) services = {0};
    if (listed) silt_strings_split(&services, listed, ',');
    return silt_strings_find(&services, service + 1) >= 0 || setting(self, NAME_NODES, service);
}

static silt_status find(const search *self, const address *rpc, silt_error *err) {
    SILT_AUTO_FREE char *named = silt_sprintf(".%s", rpc->host);
    if (is_service(self, named)) return add_service(self, named, err);
    /* One of an HA pair stands for both. */
    SILT_EACH(entry, self->settings) {
        if (!silt_starts_with(entry->key, RPC_ADDRESS ".") || !names(entry->value, rpc)) continue;
        const char *suffix = entry->key + strlen(RPC_ADDRESS);
        SILT_AUTO_FREE char *service =
            silt_strndup(suffix, (size_t)(strrchr(suffix, '.') - suffix));
        if (setting(self, NAME_NODES, service)) return add_service(self, service, err);
        return add_node(self, suffix, *rpc, err);
    }
    if (names(setting(self, RPC_ADDRESS, ""), rpc) ||
        names(setting(self, "fs.defaultFS", ""), rpc)) {
        return add_node(self, "", *rpc, err);
    }
    return add_host(self, rpc->host, err);
}

static silt_status add_given(const search *self, const char *addresses, silt_error *err) {
    SILT_LOCAL(silt_strings) given = {0};
    silt_strings_split(&given, addresses, ',');
    SILT_EACH(text, &given) {
        const char *mark = strstr(*text, "://"), *rest = mark ? mark + 3 : *text;
        silt_slice scheme =
            mark ? (silt_slice){*text, (size_t)(mark - *text)} : silt_slice_of(self->scheme);
        bool is_secure = silt_slice_is_word(scheme, "https");
        address web;
        if (!parse_address(rest, mark ? (is_secure ? 443 : 80) : self->web_port, &web) ||
            !(is_secure || silt_slice_is_word(scheme, "http")) || strpbrk(rest, "@?# ")) {
            silt_strings_clear(self->urls);
            break;
        }
        SILT_LOCAL(silt_buf) url = {0};
        silt_buf_printf(&url, "%s://%s:%ld%s", is_secure ? "https" : "http", web.host, web.port,
                        rest + strcspn(rest, "/"));
        while (url.data[url.size - 1] == '/') url.size--;
        if (!silt_ends_with(silt_buf_text(&url), SILT_WEBHDFS_PREFIX)) {
            silt_buf_add_text(&url, SILT_WEBHDFS_PREFIX);
        }
        SILT_PUSH(self->urls, silt_buf_take(&url));
    }
    if (self->urls->count) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID,
                          "write HOST:PORT or http[s]://HOST:PORT[/PATH], with commas between "
                          "several; a login goes in 'webhdfs.user' and 'webhdfs.password'",
                          "'" SILT_WEBHDFS_ADDRESS "' is not an address");
}

silt_status silt_hdfs_locate(const char *authority, const char *addresses,
                             const silt_options *settings, silt_strings *out, silt_error *err) {
    const char *policy = silt_options_get(settings, "dfs.http.policy");
    search self = {settings, "http", "dfs.namenode.http-address", HTTP_PORT, out};
    if (policy && strcasecmp(policy, "HTTPS_ONLY") == 0) {
        self = (search){settings, "https", "dfs.namenode.https-address", HTTPS_PORT, out};
    }
    address rpc = {0};
    if (*authority && !parse_address(authority, RPC_PORT, &rpc)) {
        return silt_fail_cure(
            err, SILT_EINVALID,
            "write hdfs://HOST:PORT/PATH, hdfs://NAMESERVICE/PATH or hdfs:///PATH",
            "the hdfs: URI has no valid host and port");
    }
    if (addresses) return add_given(&self, addresses, err);
    if (!*authority) {
        const char *usual = silt_options_get(settings, "fs.defaultFS");
        if (!usual || (strstr(usual, ":/") && strncasecmp(usual, "hdfs://", 7) != 0) ||
            !parse_address(usual, RPC_PORT, &rpc)) {
            return silt_fail_cure(err, SILT_EINVALID,
                                  "write hdfs://HOST:PORT/PATH, point HADOOP_CONF_DIR at the "
                                  "cluster's core-site.xml and hdfs-site.xml, " NAME_IT,
                                  "the hdfs: URI names no host, and Hadoop's fs.defaultFS is %s",
                                  usual ? usual : "not set");
        }
    }
    return find(&self, &rpc, err);
}
