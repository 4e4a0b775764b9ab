#include "server/http/socket.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"
#include "server/http/guard.h"

typedef struct addrinfo address_list;

static void address_list_free(address_list *list) {
    if (list) freeaddrinfo(list);
}
SILT_DEFINE_AUTO(address_list);

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static silt_status resolve(const char *address, address_list **out, silt_error *err) {
    const char *port = NULL;
    SILT_AUTO_FREE char *host = silt_address_host(address, &port);
    int64_t number = -1;
    if (!*host || port[strspn(port, "0123456789")] || silt_parse_int(port, &number, err) ||
        number > UINT16_MAX) {
        return silt_fail_cure(err, SILT_EUSAGE, "write HOST:PORT, such as 127.0.0.1:8083",
                              "'%s' is not an address to listen on", address);
    }
    int code = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, out);
    if (!code) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "cannot find '%s': %s", host, gai_strerror(code));
}

static char *url_of(int fd) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(fd, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return strchr(host, ':') ? silt_sprintf("http://[%s]:%s", host, port)
                             : silt_sprintf("http://%s:%s", host, port);
}

silt_status silt_listen(const silt_access *access, int *socket_out, char **url, silt_error *err) {
    SILT_AUTO(address_list) found = NULL;
    SILT_TRY(resolve(access->address, &found, err));
    if (!is_loopback(found->ai_addr) && !access->token) {
        return silt_fail_cure(
            err, SILT_EUSAGE, "put a token in SILT_TOKEN or --token-file, or listen on 127.0.0.1",
            "other machines could reach %s, and there is no token", access->address);
    }
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0) {
        int code = errno;
        if (fd >= 0) close(fd);
        silt_error_format_errno(err, code, "cannot listen on %s", access->address);
        silt_error_cure(err, "choose another address or port");
        return err->status = SILT_EIO;
    }
    if (!is_loopback(found->ai_addr))
        silt_log(SILT_LOG_WARN,
                 "Silt speaks plain HTTP: across a network, put a proxy with TLS before it");
    *socket_out = fd;
    *url = url_of(fd);
    return SILT_OK;
}
