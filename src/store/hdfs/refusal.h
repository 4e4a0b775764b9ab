/* What an answer of WebHDFS means when it is not the one that was asked for. */
#pragma once

#include "base/http.h"

typedef enum {
    SILT_REFUSED_FOREIGN, /* the answer is not Hadoop's */
    SILT_REFUSED_PLAIN,
    SILT_REFUSED_STANDBY,
    SILT_REFUSED_TOKEN, /* the delegation token has run out */
} silt_refusal;

/* Sets `err`, with SILT_EUNAVAILABLE for what may pass. `moves_data` tells that data nodes took
 * part, whose passing troubles have no exception of their own. */
silt_refusal silt_webhdfs_refusal(const silt_http_response *response, silt_slice server,
                                  bool moves_data, silt_error *err);
