#include "store/hdfs/kerberos.h"

#include <errno.h>
#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <unistd.h>

#include "base/thread.h"

silt_status silt_kerberos_init(silt_kerberos *self, const silt_options *options, silt_error *err) {
    const char *uses_cache = silt_options_get(options, SILT_USE_TICKET_CACHE_OPTION);
    self->keytab = silt_strdup(silt_options_get(options, SILT_KEYTAB_OPTION));
    self->principal = silt_strdup(silt_options_get(options, SILT_PRINCIPAL_OPTION));
    self->uses_ticket_cache = true;
    if (uses_cache) {
        SILT_TRY_CTX(silt_parse_bool(uses_cache, &self->uses_ticket_cache, err), err, "'%s'",
                     SILT_USE_TICKET_CACHE_OPTION);
    }
    if (!self->keytab != !self->principal) {
        return silt_fail_cure(err, SILT_EINVALID, "set both, or neither and run kinit",
                              "'" SILT_KEYTAB_OPTION "' and '" SILT_PRINCIPAL_OPTION
                              "' go together");
    }
    if (!self->keytab) return SILT_OK;
    if (access(self->keytab, R_OK) != 0) {
        silt_error_format_errno(err, errno, "cannot read the keytab %s", self->keytab);
        return err->status = SILT_EINVALID;
    }
    self->cache = silt_sprintf("MEMORY:silt %s %s", self->principal, self->keytab);
    return SILT_OK;
}

void silt_kerberos_clear(silt_kerberos *self) {
    free(self->keytab);
    free(self->principal);
    free(self->cache);
}

static silt_status refuse(const silt_kerberos *self, OM_uint32 major, OM_uint32 minor,
                          silt_error *err) {
    OM_uint32 ignored = 0, more = 0;
    gss_buffer_desc text = GSS_C_EMPTY_BUFFER;
    gss_display_status(&ignored, minor ? minor : major, minor ? GSS_C_MECH_CODE : GSS_C_GSS_CODE,
                       GSS_C_NO_OID, &more, &text);
    SILT_AUTO_FREE char *cause = silt_sprintf("%.*s", (int)text.length, (char *)text.value);
    gss_release_buffer(&ignored, &text);
    if (!self->keytab) {
        return silt_fail_cure(err, SILT_EIO,
                              "run kinit, or set the catalog options '" SILT_KEYTAB_OPTION
                              "' and '" SILT_PRINCIPAL_OPTION "'",
                              "the cluster asks for Kerberos, and there is no ticket: %s", cause);
    }
    return silt_fail_cure(err,
                          (krb5_error_code)minor == KRB5_KDC_UNREACH ? SILT_EUNAVAILABLE : SILT_EIO,
                          "check the keytab with klist -k, and the realm in krb5.conf",
                          "cannot log in as %s with %s: %s", self->principal, self->keytab, cause);
}

/* Asking for credentials is what makes the library fetch a ticket with a keytab. */
static silt_status log_in(const silt_kerberos *self, silt_error *err) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    SILT_LOCK(&mutex);
    gss_key_value_element_desc places[] = {{"client_keytab", self->keytab},
                                           {"ccache", self->cache}};
    gss_key_value_set_desc store = {SILT_COUNT(places), places};
    gss_OID_set_desc mechanisms = {1, gss_mech_krb5};
    gss_name_t name = GSS_C_NO_NAME;
    gss_cred_id_t credentials = GSS_C_NO_CREDENTIAL;
    OM_uint32 major = GSS_S_COMPLETE, minor = 0, seconds = 0;
    if (self->keytab) {
        gss_buffer_desc text = {strlen(self->principal), self->principal};
        major = gss_import_name(&minor, &text, GSS_KRB5_NT_PRINCIPAL_NAME, &name);
    }
    if (!GSS_ERROR(major)) {
        major = gss_acquire_cred_from(&minor, name, GSS_C_INDEFINITE, &mechanisms, GSS_C_INITIATE,
                                      self->keytab ? &store : GSS_C_NO_CRED_STORE, &credentials,
                                      NULL, &seconds);
    }
    if (!GSS_ERROR(major) && !seconds) major = GSS_S_CREDENTIALS_EXPIRED;
    silt_status status = GSS_ERROR(major) ? refuse(self, major, minor, err) : SILT_OK;
    gss_release_cred(&minor, &credentials);
    gss_release_name(&minor, &name);
    return status;
}

silt_status silt_kerberos_send(const silt_kerberos *self, silt_http *http,
                               silt_http_request request, silt_http_response *out,
                               silt_error *err) {
    if (!self->keytab && !self->uses_ticket_cache) {
        return silt_fail_cure(
            err, SILT_EIO, "set '" SILT_KEYTAB_OPTION "' and '" SILT_PRINCIPAL_OPTION "'",
            "the cluster asks for Kerberos, and '" SILT_USE_TICKET_CACHE_OPTION "' is false");
    }
    SILT_TRY(log_in(self, err));
    OM_uint32 minor = 0;
    request.negotiates = true;
    /* libcurl takes the default cache, which each thread may set for itself. */
    if (self->cache) gss_krb5_ccache_name(&minor, self->cache, NULL);
    silt_status status = silt_http_send(http, &request, out, err);
    if (self->cache) gss_krb5_ccache_name(&minor, NULL, NULL);
    return status;
}
