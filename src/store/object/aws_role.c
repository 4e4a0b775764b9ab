/* Gets a role's temporary keys from AWS's Security Token Service. */
#include "store/object/aws.h"
#include "store/object/bucket.h"
#include "store/object/setup.h"
#include "store/object/xml.h"

static const char *named(const silt_options *xml, const char *end) {
    SILT_EACH(element, xml) {
        if (silt_ends_with(element->key, end)) return element->value;
    }
    return NULL;
}

static void add_form(silt_buf *out, const silt_aws_role *role) {
    const char *const fields[][2] = {
        {"Action", role->web_token ? "AssumeRoleWithWebIdentity" : "AssumeRole"},
        {"Version", "2011-06-15"},
        {"RoleArn", role->arn},
        {"RoleSessionName", role->session ? role->session : "silt"},
        {"ExternalId", role->external_id},
        {"DurationSeconds", role->seconds},
        {"WebIdentityToken", role->web_token},
    };
    SILT_LOCAL(silt_options) form = {0};
    for (size_t i = 0; i < SILT_COUNT(fields); i++) {
        if (fields[i][1]) silt_options_set(&form, fields[i][0], fields[i][1]);
    }
    silt_object_add_query(out, &form);
}

static silt_status refuse(const silt_http_response *answer, const silt_options *xml,
                          const char *origin, silt_error *err) {
    const char *code = named(xml, "Error/Code");
    if (!code || code[strspn(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")])
        code = "";
    bool may_pass = answer->status >= 500 || strcmp(code, "Throttling") == 0 ||
                    strcmp(code, "IDPCommunicationError") == 0;
    return silt_fail_cure(
        err, may_pass ? SILT_EUNAVAILABLE : SILT_EIO, "check the role's name, and whom it trusts",
        "cannot assume %s: the token service answered %ld %.40s", origin, answer->status, code);
}

silt_status silt_aws_assume_role(silt_http *http, const silt_aws_role *role, silt_credentials *out,
                                 silt_error *err) {
    SILT_AUTO_FREE char *origin = silt_sprintf("the role %s", role->arn);
    if (!role->endpoint) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "set AWS_ENDPOINT_URL_STS=https://sts.REGION.amazonaws.com",
                              "no token service is named from which to get %s", origin);
    }
    SILT_LOCAL(silt_server_url) server = {0};
    SILT_TRY_CTX(silt_server_url_parse(role->endpoint, true, &server, err), err, "%s", origin);
    SILT_AUTO_FREE char *url =
        silt_sprintf("%s://%s%s%s/", server.scheme, server.host, server.port, server.path);
    SILT_AUTO_FREE char *region = silt_aws_region_of(server.host);
    bool is_global = strcmp(server.host, "sts.amazonaws.com") == 0;
    SILT_AUTO_FREE char *scope = silt_sprintf("aws:amz:%s:sts", region      ? region
                                                                : is_global ? "us-east-1"
                                                                            : role->region);
    SILT_LOCAL(silt_buf) form = {0};
    SILT_LOCAL(silt_options) headers = {0}, xml = {0};
    SILT_LOCAL(silt_http_response) answer = {0};
    add_form(&form, role);
    silt_options_set(&headers, "Content-Type", "application/x-www-form-urlencoded");
    silt_http_request request = {.method = "POST",
                                 .url = url,
                                 .headers = &headers,
                                 .body = silt_buf_slice(&form),
                                 .ca_file = role->ca_file};
    if (!role->web_token) {
        request.user = role->keys->id;
        request.password = role->keys->secret;
        request.aws_signature = scope;
        if (role->keys->token)
            silt_options_set(&headers, "x-amz-security-token", role->keys->token);
    }
    SILT_TRY_CTX(silt_http_send(http, &request, &answer, err), err, "cannot assume %s", origin);
    silt_xml_flatten(silt_buf_slice(&answer.body), &xml);
    if (answer.status != 200) return refuse(&answer, &xml, origin, err);
    SILT_TRY(silt_credentials_set(out, named(&xml, "/AccessKeyId"), named(&xml, "/SecretAccessKey"),
                                  named(&xml, "/SessionToken"), origin, err));
    out->expires_ms = silt_credentials_parse_time(named(&xml, "/Expiration"));
    out->may_change = true;
    return SILT_OK;
}

/* As in s3.eu-west-1.amazonaws.com, s3-eu-west-1.amazonaws.com and
 * bucket.vpce-1a2b.s3.eu-west-1.vpce.amazonaws.com. */
char *silt_aws_region_of(const char *host) {
    if (!strstr(host, ".amazonaws.com")) return NULL;
    SILT_LOCAL(silt_strings) labels = {0};
    silt_strings_split(&labels, host, '.');
    for (size_t i = labels.count; i-- > 0;) {
        const char *label = labels.items[i];
        if (silt_starts_with(label, "s3-")) label += strlen("s3-");
        const char *last = strrchr(label, '-');
        if (last && last != strchr(label, '-') && last[1] >= '1' && last[1] <= '9') {
            return silt_strdup(label);
        }
    }
    return NULL;
}
