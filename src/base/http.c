#include "base/http.h"

#include <ctype.h>
#include <curl/curl.h>

#include "base/log.h"
#include "base/paths.h"
#include "base/thread.h"

enum { CONNECT_MS = 10000, SILENCE_MS = 30000 };
#define MAX_RESPONSE (64 * SILT_MIB)

struct silt_http {
    pthread_mutex_t mutex;
    SILT_VEC(CURL *) idle; /* each has connections of its own */
};

static void start_curl(void) {
    SILT_ASSERT(curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK);
}

silt_http *silt_http_new(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_curl);
    silt_http *http = SILT_NEW(silt_http);
    pthread_mutex_init(&http->mutex, NULL);
    return http;
}

void silt_http_free(silt_http *http) {
    if (!http) return;
    SILT_EACH(curl, &http->idle) curl_easy_cleanup(*curl);
    SILT_VEC_CLEAR(&http->idle);
    pthread_mutex_destroy(&http->mutex);
    free(http);
}

void silt_http_response_clear(silt_http_response *response) {
    silt_options_clear(&response->headers);
    silt_buf_clear(&response->body);
    response->status = 0;
}

static CURL *borrow(silt_http *http) {
    SILT_LOCK(&http->mutex);
    CURL *curl = http->idle.count ? http->idle.items[--http->idle.count] : curl_easy_init();
    SILT_ASSERT(curl);
    return curl;
}

static void give_back(silt_http *http, CURL *curl) {
    curl_easy_reset(curl);
    /* Or else its cleanup ignores SIGPIPE for a moment, which discards a pending one. */
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    SILT_LOCK(&http->mutex);
    SILT_PUSH(&http->idle, curl);
}

typedef struct {
    silt_buf *body;
    size_t limit;
} receiver;

static size_t receive(char *bytes, size_t one, size_t size, void *context) {
    (void)one;
    const receiver *self = context;
    if (size > self->limit - self->body->size) return CURL_WRITEFUNC_ERROR;
    silt_buf_add(self->body, bytes, size);
    return size;
}

static silt_status list_headers(const silt_options *headers, struct curl_slist **out,
                                silt_error *err) {
    /* These take away two that libcurl would add to a body. */
    *out = curl_slist_append(*out, "Expect:");
    if (!silt_options_get(headers, "Content-Type")) *out = curl_slist_append(*out, "Content-Type:");
    SILT_EACH(header, headers) {
        SILT_AUTO_FREE char *line = silt_sprintf("%s: %s", header->key, header->value);
        if (strpbrk(line, "\r\n")) {
            return silt_fail_cure(err, SILT_EINVALID, "remove it from the setting that gives it",
                                  "the HTTP header %s would hold a line break", header->key);
        }
        *out = curl_slist_append(*out, line);
    }
    return SILT_OK;
}

static void trust(CURL *curl, const char *ca_file) {
    silt_authorities system = silt_system_authorities();
    curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file ? ca_file : system.file);
    curl_easy_setopt(curl, CURLOPT_CAPATH, ca_file ? NULL : system.directory);
    curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, system.file);
    curl_easy_setopt(curl, CURLOPT_PROXY_CAPATH, system.directory);
}

static void describe(CURL *curl, const silt_http_request *request) {
    int64_t silence_ms = request->silence_ms ? request->silence_ms : SILENCE_MS;
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, (long)!request->aws_signature);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "silt/" SILT_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)SILT_MIN(silence_ms, CONNECT_MS));
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)((silence_ms + 999) / 1000));
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)(256 * SILT_KIB));
    trust(curl, request->ca_file);
    if (request->avoids_proxies) curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (strcmp(request->method, "HEAD") == 0) {
        curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    } else {
        curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    }
    if (request->body.size || request->method[0] == 'P') { /* PUT and POST state a length */
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.size ? request->body.data : "");
    }
    if (request->body_file) {
        (void)fseek(request->body_file, 0, SEEK_SET);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, NULL);
        curl_easy_setopt(curl, CURLOPT_READDATA, request->body_file);
    }
    if (request->user || request->negotiates) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, request->user ? request->user : "");
        curl_easy_setopt(curl, CURLOPT_PASSWORD, request->password ? request->password : "");
    }
    if (request->negotiates) curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE);
    if (request->aws_signature) curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, request->aws_signature);
}

static void take_headers(CURL *curl, silt_http_response *out) {
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &out->status);
    for (struct curl_header *header = NULL;
         (header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header));) {
        SILT_AUTO_FREE char *name = silt_strdup(header->name);
        for (char *c = name; *c; c++) *c = (char)tolower((unsigned char)*c);
        silt_options_set(&out->headers, name, header->value);
    }
}

static bool may_pass(CURLcode code) {
    static const CURLcode passing[] = {
        CURLE_COULDNT_RESOLVE_PROXY,
        CURLE_COULDNT_RESOLVE_HOST,
        CURLE_COULDNT_CONNECT,
        CURLE_OPERATION_TIMEDOUT,
        CURLE_SSL_CONNECT_ERROR,
        CURLE_GOT_NOTHING,
        CURLE_SEND_ERROR,
        CURLE_RECV_ERROR,
        CURLE_PARTIAL_FILE,
        CURLE_HTTP2,
        CURLE_HTTP2_STREAM,
    };
    for (size_t i = 0; i < SILT_COUNT(passing); i++) {
        if (code == passing[i]) return true;
    }
    return false;
}

/* A URL's user, password and query may be secrets. */
static silt_slice server_of(const char *url) {
    const char *scheme = strstr(url, "://"), *start = scheme ? scheme + 3 : url;
    const char *end = start + strcspn(start, "/?#"),
               *at = memrchr(start, '@', (size_t)(end - start));
    if (at) start = at + 1;
    return (silt_slice){start, (size_t)(end - start)};
}

static silt_status perform(CURL *curl, const silt_http_request *request, silt_http_response *out,
                           silt_error *err) {
    receiver body = {&out->body, request->max_response ? request->max_response : MAX_RESPONSE};
    char detail[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    silt_slice server = server_of(request->url);
    if (code == CURLE_WRITE_ERROR) {
        return silt_fail(err, SILT_EIO, "%.*s answered with more than %zu bytes",
                         SILT_SLICE_ARGS(server), body.limit);
    }
    if (code != CURLE_OK) {
        return silt_fail(err, may_pass(code) ? SILT_EUNAVAILABLE : SILT_EIO,
                         "no answer from %.*s: %s", SILT_SLICE_ARGS(server),
                         *detail ? detail : curl_easy_strerror(code));
    }
    take_headers(curl, out);
    const char *path = server.data + server.size;
    silt_log(SILT_LOG_DEBUG, "HTTP %ld for %s %.*s", out->status, request->method,
             (int)strcspn(path, "?#"), path);
    return SILT_OK;
}

silt_status silt_http_send(silt_http *http, const silt_http_request *request,
                           silt_http_response *out, silt_error *err) {
    static const silt_options none = {0};
    silt_http_response_clear(out);
    struct curl_slist *headers = NULL;
    silt_status status = list_headers(request->headers ? request->headers : &none, &headers, err);
    if (status == SILT_OK) {
        CURL *curl = borrow(http);
        describe(curl, request);
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
        status = perform(curl, request, out, err);
        give_back(http, curl);
    }
    curl_slist_free_all(headers);
    return status;
}

void silt_url_add(silt_buf *url, const char *text, const char *kept) {
    for (const char *c = text; *c; c++) {
        if (isalnum((unsigned char)*c) || strchr("-._~", *c) || strchr(kept, *c)) {
            silt_buf_add_char(url, *c);
        } else {
            silt_buf_printf(url, "%%%02X", (unsigned char)*c);
        }
    }
}
