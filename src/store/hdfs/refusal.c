#include "store/hdfs/refusal.h"

#include "base/json.h"
#include "store/hdfs/locate.h"

#define WEB_PORT                                                                                   \
    "the port in an hdfs: URI is the RPC port, and '" SILT_WEBHDFS_ADDRESS "' is the web address " \
    "(dfs.namenode.http-address, often port 9870 or 50070), with dfs.webhdfs.enabled on"

enum { STANDBY_MEANINGS = 2 }; /* the first ones */

static const struct {
    const char *exception;
    silt_status status;
    const char *cure;
} meanings[] = {
    {"StandbyException", SILT_EUNAVAILABLE, ""},
    {"ObserverRetryOnActiveException", SILT_EUNAVAILABLE, ""},
    {"RetriableException", SILT_EUNAVAILABLE, ""},
    {"SafeModeException", SILT_EUNAVAILABLE, ""},
    {"InvalidToken", SILT_EUNAVAILABLE, ""},
    {"ConnectException", SILT_EUNAVAILABLE, ""}, /* a gateway's, on its way to the name node */
    {"ConnectTimeoutException", SILT_EUNAVAILABLE, ""},
    {"SocketTimeoutException", SILT_EUNAVAILABLE, ""},
    {"NoRouteToHostException", SILT_EUNAVAILABLE, ""},
    {"EOFException", SILT_EUNAVAILABLE, ""},
    {"FileNotFoundException", SILT_ENOTFOUND, ""},
    {"FileAlreadyExistsException", SILT_EEXISTS, ""},
    {"AlreadyBeingCreatedException", SILT_EEXISTS, ""},
    {"PathIsNotEmptyDirectoryException", SILT_EIO, ""},
    {"ParentNotDirectoryException", SILT_EIO, "move the file that is in the way"},
    {"SnapshotAccessControlException", SILT_EIO, "an HDFS snapshot can only be read"},
    {"AccessControlException", SILT_EIO,
     "give this user access with hdfs dfs -chown, -chmod or -setfacl, or act as another: set "
     "HADOOP_USER_NAME, or with Kerberos log in as another principal"},
    {"AuthorizationException", SILT_EIO,
     "unset HADOOP_PROXY_USER, or allow it in the cluster's hadoop.proxyuser settings"},
    {"DSQuotaExceededException", SILT_EIO,
     "free some space, or raise the quota with hdfs dfsadmin -setSpaceQuota; a file needs room "
     "for a whole block on each replica while it is written"},
    {"QuotaByStorageTypeExceededException", SILT_EIO,
     "free some space, or raise the quota with hdfs dfsadmin -setSpaceQuota -storageType"},
    {"NSQuotaExceededException", SILT_EIO,
     "expire snapshots, or raise the quota with hdfs dfsadmin -setQuota"},
    {"MaxDirectoryItemsExceededException", SILT_EIO,
     "expire snapshots, or raise dfs.namenode.fs-limits.max-directory-items"},
    {"PathComponentTooLongException", SILT_EIO, "use a shorter name or partition value"},
    {"InvalidPathException", SILT_EINVALID, "HDFS allows no ':' in a name, and no '.' or '..'"},
    {"IllegalArgumentException", SILT_EINVALID, ""},
    {"UnsupportedOperationException", SILT_EIO, ""},
    {"SecurityException", SILT_EIO, ""},
};

/* An exception that is only passed on, or is too general, leaves its cause to the message. */
static size_t look_up(const char *exception, const char *message) {
    bool is_wrapper = strcmp(exception, "IOException") == 0 ||
                      strcmp(exception, "RemoteException") == 0 ||
                      strcmp(exception, "SecurityException") == 0;
    size_t i = 0;
    for (; i < SILT_COUNT(meanings); i++) {
        const char *named = is_wrapper ? strstr(message, meanings[i].exception) : NULL;
        if (named && named > message && strchr(".$", named[-1])) break;
        if (strcmp(exception, meanings[i].exception) == 0) break;
    }
    return i;
}

/* Plain IOExceptions that no further try would mend. */
static bool is_lasting(const char *message) {
    static const char *const signs[] = {"out of the range", "Requested replication factor",
                                        "Specified block size", "Invalid values: dfs.bytes-per"};
    for (size_t i = 0; i < SILT_COUNT(signs); i++) {
        if (strstr(message, signs[i])) return true;
    }
    return false;
}

static void explain_foreign(const silt_http_response *response, silt_slice server,
                            silt_error *err) {
    static const char rpc_sign[] = "Hadoop IPC port";
    long code = response->status;
    silt_slice body = silt_buf_slice(&response->body);
    bool may_pass = code == 408 || code == 429 || (code >= 500 && code != 501);
    silt_error_format(err, may_pass ? SILT_EUNAVAILABLE : SILT_EIO,
                      "%.*s answered with HTTP status %ld", SILT_SLICE_ARGS(server), code);
    if (memmem(body.data, body.size, rpc_sign, strlen(rpc_sign))) {
        silt_error_format(err, SILT_EIO, "%.*s is an RPC port, and Silt needs WebHDFS",
                          SILT_SLICE_ARGS(server));
    }
    if (code != 401 && code != 403) {
        silt_error_cure(err, WEB_PORT);
    } else {
        silt_error_wrap(err, "the login was refused");
        silt_error_cure(err, "check 'webhdfs.user' and 'webhdfs.password', or with Kerberos the "
                             "clocks and the server's log");
    }
}

silt_refusal silt_webhdfs_refusal(const silt_http_response *response, silt_slice server,
                                  bool moves_data, silt_error *err) {
    SILT_AUTO(json_t) json = json_loadb(response->body.data, response->body.size, 0, NULL);
    const json_t *remote = json_object_get(json, "RemoteException");
    const char *exception = silt_json_text(remote, "exception");
    const char *message = silt_json_text(remote, "message");
    if (!exception) {
        explain_foreign(response, server, err);
        return SILT_REFUSED_FOREIGN;
    }
    if (!message) message = exception;
    /* Leaves out a stack trace, and the token of any URL that is quoted. */
    size_t size = strcspn(message, "\r\n");
    const char *token = strcasestr(message, "delegation=");
    if (token) size = SILT_MIN(size, (size_t)(token - message));
    SILT_AUTO_FREE char *cause = silt_strndup(message, size);

    size_t i = look_up(exception, cause);
    bool is_known = i < SILT_COUNT(meanings);
    silt_status other = moves_data && !is_lasting(cause) ? SILT_EUNAVAILABLE : SILT_EIO;
    silt_error_format(err, is_known ? meanings[i].status : other, "%.*s says: %s",
                      SILT_SLICE_ARGS(server), cause);
    if (!is_known) return SILT_REFUSED_PLAIN;
    silt_error_cure(err, "%s", meanings[i].cure);
    if (strcmp(meanings[i].exception, "InvalidToken") == 0) return SILT_REFUSED_TOKEN;
    return i < STANDBY_MEANINGS ? SILT_REFUSED_STANDBY : SILT_REFUSED_PLAIN;
}
