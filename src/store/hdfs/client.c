#include "store/hdfs/client.h"

#include <netdb.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "store/hdfs/kerberos.h"
#include "store/hdfs/locate.h"
#include "store/hdfs/refusal.h"
#include "store/hdfs/site.h"
#include "store/retry.h"

enum { SILENCE_MS = 60000, FIRST_DATA_NODE_MS = 2000 };

typedef struct {
    char *url;
    char *cookie; /* spares each request a login */
} name_node;

struct silt_webhdfs {
    silt_http *http;
    silt_patience patience;
    silt_kerberos kerberos;
    char *user, *password, *proxy_user, *ca_file;
    int64_t silence_ms;
    SILT_VEC(name_node) nodes;
    atomic_size_t active;
    atomic_bool is_kerberised, has_logged_in, has_reached_data_node;
    pthread_mutex_t mutex; /* for the cookies and the token */
    char *token; /* without one to show, a name node issues and stores another for every file */
};

static char *first_given(const char *text, const char *other) {
    return silt_strdup(text && *text ? text : other && *other ? other : NULL);
}

silt_status silt_webhdfs_new(const char *authority, const silt_options *options,
                             const silt_options *settings, silt_webhdfs **out, silt_error *err) {
    SILT_AUTO(silt_webhdfs) self = SILT_NEW(silt_webhdfs);
    pthread_mutex_init(&self->mutex, NULL);
    self->http = silt_http_new();
    self->user = first_given(silt_options_get(options, "webhdfs.user"), getenv("HADOOP_USER_NAME"));
    if (!self->user) self->user = silt_account_name();
    self->password = silt_strdup(silt_options_get(options, "webhdfs.password"));
    self->proxy_user = first_given(getenv("HADOOP_PROXY_USER"), NULL);
    self->ca_file = silt_strdup(silt_options_get(options, "webhdfs.ca-file"));
    self->silence_ms = SILENCE_MS;
    const char *silence = silt_options_get(settings, "dfs.webhdfs.socket.read-timeout");
    if (silence) {
        SILT_TRY_CTX(silt_parse_duration(silence, &self->silence_ms, err), err,
                     "dfs.webhdfs.socket.read-timeout");
    }
    SILT_TRY(silt_patience_init(&self->patience, options, err));
    SILT_TRY(silt_kerberos_init(&self->kerberos, options, err));
    SILT_LOCAL(silt_strings) urls = {0};
    const char *addresses = silt_options_get(options, SILT_WEBHDFS_ADDRESS);
    SILT_TRY(silt_hdfs_locate(authority, addresses, settings, &urls, err));
    SILT_EACH(url, &urls) SILT_PUSH(&self->nodes, (name_node){.url = silt_strdup(*url)});
    *out = SILT_TAKE(self);
    return SILT_OK;
}

void silt_webhdfs_free(silt_webhdfs *self) {
    if (!self) return;
    SILT_EACH(node, &self->nodes) free(node->url), free(node->cookie);
    SILT_VEC_CLEAR(&self->nodes);
    silt_http_free(self->http);
    silt_kerberos_clear(&self->kerberos);
    pthread_mutex_destroy(&self->mutex);
    free(self->user);
    free(self->password);
    free(self->proxy_user);
    free(self->ca_file);
    free(self->token);
    free(self);
}

static char *recall(silt_webhdfs *self, char *const *secret) {
    SILT_LOCK(&self->mutex);
    return silt_strdup(*secret);
}

/* Keeps `text` up to any of `ends`. NULL forgets. */
static void keep(silt_webhdfs *self, char **secret, const char *text, const char *ends) {
    SILT_LOCK(&self->mutex);
    free(*secret);
    *secret = text ? silt_strndup(text, strcspn(text, ends)) : NULL;
}

/* HOST:PORT */
static silt_slice server_of(const char *url) {
    const char *start = strstr(url, "://") + 3;
    return (silt_slice){start, strcspn(start, "/?#")};
}

/* One try of a call */

typedef struct {
    silt_webhdfs *client;
    const silt_webhdfs_call *call;
    silt_http_response response;
    silt_buf shunned; /* the addresses of data nodes that did not answer, each before a comma */
    bool missed_data_node, met_standby;
} exchange;

static void exchange_clear(exchange *self) {
    silt_http_response_clear(&self->response);
    silt_buf_clear(&self->shunned);
}

static void add_parameter(silt_buf *url, const char *key, const char *value) {
    if (!value || !*value) return;
    silt_buf_printf(url, "&%s=", key);
    silt_url_add(url, value, "");
}

static char *url_for(exchange *self, const name_node *node) {
    silt_webhdfs *client = self->client;
    const silt_webhdfs_call *call = self->call;
    SILT_AUTO_FREE char *token = call->moves_data ? recall(client, &client->token) : NULL;
    silt_buf url = {0};
    silt_buf_add_text(&url, node->url);
    silt_url_add(&url, call->path, "/");
    silt_buf_printf(&url, "?op=%s%s", call->op, call->parameters ? call->parameters : "");
    add_parameter(&url, "excludedatanodes", silt_buf_text(&self->shunned));
    if (token) {
        silt_buf_printf(&url, "&delegation=%s", token);
    } else {
        if (!client->is_kerberised && !client->password) {
            add_parameter(&url, "user.name", client->user);
        }
        add_parameter(&url, "doas", client->proxy_user);
    }
    return silt_buf_take(&url);
}

static bool is_challenge(const silt_http_response *response) {
    const char *scheme = silt_options_get(&response->headers, "www-authenticate");
    return response->status == 401 && scheme && strcasestr(scheme, "Negotiate");
}

static silt_status log_in(exchange *self, name_node *node, silt_http_request request,
                          silt_error *err) {
    silt_webhdfs *client = self->client;
    silt_status status =
        silt_kerberos_send(&client->kerberos, client->http, request, &self->response, err);
    if (status == SILT_OK && is_challenge(&self->response)) {
        status = silt_fail_cure(err, SILT_EIO,
                                "address it by the HOST of its principal HTTP/HOST, and check the "
                                "clocks and krb5.conf; KRB5_TRACE=/dev/stderr shows each step",
                                "%.*s did not accept the Kerberos login",
                                SILT_SLICE_ARGS(server_of(node->url)));
    }
    /* What worked before may again, once the KDC is back or the ticket has been renewed. */
    if (status != SILT_OK) return err->status = client->has_logged_in ? SILT_EUNAVAILABLE : status;
    client->has_logged_in = true;
    keep(client, &node->cookie, silt_options_get(&self->response.headers, "set-cookie"), ";");
    return SILT_OK;
}

/* `node` is NULL for a data node, which is shown nothing but the token in its URL. */
static silt_status transfer(exchange *self, name_node *node, const char *url, bool has_body,
                            silt_error *err) {
    silt_webhdfs *client = self->client;
    SILT_LOCAL(silt_options) headers = {0};
    silt_http_request request = {.method = self->call->method,
                                 .url = url,
                                 .headers = &headers,
                                 .ca_file = client->ca_file,
                                 .silence_ms = client->silence_ms,
                                 .max_response = self->call->max_response};
    silt_options_set(&headers, "X-XSRF-HEADER", "silt"); /* for dfs.webhdfs.rest-csrf.enabled */
    if (has_body) {
        request.body = self->call->body;
        request.body_file = self->call->body_file;
        silt_options_set(&headers, "Content-Type", "application/octet-stream");
    }
    if (!node) return silt_http_send(client->http, &request, &self->response, err);

    SILT_AUTO_FREE char *cookie = recall(client, &node->cookie);
    if (cookie) silt_options_set(&headers, "Cookie", cookie);
    if (client->password) request.user = client->user, request.password = client->password;
    SILT_TRY(silt_http_send(client->http, &request, &self->response, err));
    if (!is_challenge(&self->response) || !client->is_kerberised) return SILT_OK;

    silt_options_remove(&headers, "Cookie");
    request.user = request.password = NULL;
    return log_in(self, node, request, err);
}

static silt_status refused(exchange *self, const char *url, silt_error *err) {
    silt_webhdfs *client = self->client;
    silt_refusal kind =
        silt_webhdfs_refusal(&self->response, server_of(url), self->call->moves_data, err);
    silt_log(SILT_LOG_DEBUG, "%s", err->message);
    /* The address is right, so a standby or safe mode is worth the whole wait. */
    if (kind != SILT_REFUSED_FOREIGN) client->patience.has_answered = true;
    self->met_standby = kind == SILT_REFUSED_STANDBY;
    if (kind == SILT_REFUSED_TOKEN) keep(client, &client->token, NULL, "");
    return silt_error_status(err);
}

static silt_status ask_node(exchange *self, name_node *node, silt_error *err) {
    bool was_kerberised = self->client->is_kerberised;
    SILT_AUTO_FREE char *url = url_for(self, node);
    SILT_TRY(transfer(self, node, url, false, err));
    if (is_challenge(&self->response) && !was_kerberised) {
        self->client->is_kerberised = true; /* and now without a user's name, which may differ */
        return ask_node(self, node, err);
    }
    long code = self->response.status;
    bool redirects = code == 307 && silt_options_get(&self->response.headers, "location");
    /* A gateway may send a file's contents itself. */
    bool is_final = code == 200 && !(self->call->moves_data && self->call->method[0] == 'P');
    return is_final || (redirects && self->call->moves_data) ? SILT_OK : refused(self, url, err);
}

static silt_status ask_active_node(exchange *self, name_node **out, silt_error *err) {
    silt_webhdfs *client = self->client;
    SILT_LOCAL(silt_buf) causes = {0};
    size_t first = client->active, count = client->nodes.count;
    for (size_t i = 0; i < count; i++) {
        *out = &client->nodes.items[(first + i) % count];
        silt_status status = ask_node(self, *out, err);
        if (status != SILT_EUNAVAILABLE) {
            if (i) client->active = (first + i) % count;
            if (status != SILT_OK && !self->response.status && !err->cure[0]) {
                silt_error_cure(err, "check dfs.http.policy and '" SILT_WEBHDFS_ADDRESS "'; if the "
                                     "certificate is from an authority of your own, name its PEM "
                                     "file in the catalog option 'webhdfs.ca-file'");
            }
            return status;
        }
        silt_buf_printf(&causes, "%s%s", i ? "; " : "", err->message);
    }
    self->shunned.size = 0; /* they may have been all that there are */
    return silt_fail_cure(
        err, SILT_EUNAVAILABLE,
        "check that HDFS is running. Silt needs a name node's web address: point "
        "HADOOP_CONF_DIR at the cluster's core-site.xml and hdfs-site.xml, or set "
        "the catalog option '" SILT_WEBHDFS_ADDRESS "' to HOST:PORT",
        "%s", silt_buf_text(&causes));
}

/* A name node goes on offering a dead data node for minutes, and knows it by its IP address. */
static void shun(exchange *self, silt_slice server) {
    const char *colon = memrchr(server.data, ':', server.size);
    SILT_AUTO_FREE char *host =
        silt_strndup(server.data, colon ? (size_t)(colon - server.data) : server.size);
    struct addrinfo *found = NULL;
    char ip[NI_MAXHOST];
    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found) != 0) return;
    if (getnameinfo(found->ai_addr, found->ai_addrlen, ip, sizeof ip, NULL, 0, NI_NUMERICHOST) ==
        0) {
        silt_buf_printf(&self->shunned, "%s,", ip);
    }
    freeaddrinfo(found);
}

/* Hadoop spells the path anew in a redirect, and composes accents on the way. */
static char *with_own_path(const char *location, const char *path) {
    silt_slice server = server_of(location);
    const char *rest = server.data + server.size, *query = strchr(rest, '?');
    if (!query || !silt_starts_with(rest, SILT_WEBHDFS_PREFIX "/")) return silt_strdup(location);
    silt_buf url = {0};
    silt_buf_printf(&url, "%.*s" SILT_WEBHDFS_PREFIX, (int)(rest - location), location);
    silt_url_add(&url, path, "/");
    silt_buf_add_text(&url, query);
    return silt_buf_take(&url);
}

static silt_status follow(exchange *self, name_node *node, silt_error *err) {
    silt_webhdfs *client = self->client;
    const char *location = silt_options_get(&self->response.headers, "location");
    if (!silt_starts_with(location, "https://") &&
        !(silt_starts_with(location, "http://") && silt_starts_with(node->url, "http://"))) {
        return silt_fail_cure(
            err, SILT_EIO, "have it redirect to a whole URL, with TLS if it has it",
            "%.*s redirects to a less secure address", SILT_SLICE_ARGS(server_of(node->url)));
    }
    SILT_AUTO_FREE char *url = with_own_path(location, self->call->path);
    const char *token = strstr(url, "&delegation=");
    if (token) keep(client, &client->token, token + strlen("&delegation="), "&");
    bool is_gateway = silt_slice_equal(server_of(url), server_of(node->url));
    silt_status status = transfer(self, is_gateway ? node : NULL, url, true, err);
    if (status != SILT_OK && !is_gateway) {
        self->missed_data_node = true;
        shun(self, server_of(url));
        silt_error_wrap(err, "data node");
        silt_error_cure(err, "this machine must resolve the data nodes' host names and reach their "
                             "web ports: add them to DNS or /etc/hosts, or point "
                             "'" SILT_WEBHDFS_ADDRESS "' at an HttpFS gateway");
    }
    SILT_TRY(status);
    client->has_reached_data_node = true;
    long expected = self->call->method[0] == 'P' ? 201 : 200;
    return self->response.status == expected ? SILT_OK : refused(self, url, err);
}

static silt_status try_once(exchange *self, silt_error *err) {
    silt_webhdfs *client = self->client;
    name_node *node = NULL;
    self->missed_data_node = false;
    SILT_TRY(ask_active_node(self, &node, err));
    client->patience.has_answered = true;
    if (self->response.status != 307) return SILT_OK;
    /* A standby redirects an upload all the same, and it is the data node that finds out. */
    self->met_standby = false;
    silt_status status = follow(self, node, err);
    if (self->met_standby) {
        client->active = (size_t)(node + 1 - client->nodes.items) % client->nodes.count;
    }
    return status;
}

silt_status silt_webhdfs_send(silt_webhdfs *client, const silt_webhdfs_call *call, silt_buf *out,
                              silt_error *err) {
    SILT_LOCAL(exchange) self = {.client = client, .call = call};
    silt_retry retry = {.patience = &client->patience};
    SILT_TRY(silt_retry_begin(&retry, err));
    silt_status status = SILT_OK;
    do {
        status = try_once(&self, err);
        /* Data nodes that have never been within reach are unlikely to come there by waiting. */
        if (self.missed_data_node && !client->has_reached_data_node && retry.failures > 1 &&
            silt_steady_ms() - retry.since_ms >= FIRST_DATA_NODE_MS) {
            err->status = SILT_EIO;
            break;
        }
    } while (silt_retry_again(&retry, status, err));
    if (status == SILT_OK && out) SILT_SWAP(*out, self.response.body);
    return status;
}

silt_status silt_webhdfs_ask(silt_webhdfs *client, const char *method, const char *op,
                             const char *path, const char *parameters, json_t **out,
                             silt_error *err) {
    SILT_LOCAL(silt_buf) body = {0};
    silt_webhdfs_call call = {.method = method, .op = op, .path = path, .parameters = parameters};
    SILT_TRY(silt_webhdfs_send(client, &call, &body, err));
    SILT_AUTO(json_t) json = NULL;
    if (body.size && silt_json_parse(silt_buf_slice(&body), &json, err) != SILT_OK) {
        return silt_fail_cure(err, SILT_EIO, "check '" SILT_WEBHDFS_ADDRESS "'",
                              "the answer to %s is not that of WebHDFS", op);
    }
    if (out) *out = SILT_TAKE(json);
    return SILT_OK;
}
