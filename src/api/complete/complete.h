/* What the word at the cursor may become. */
#pragma once

#include "sql/session.h"

typedef struct {
    bool is_text;         /* a tab belongs here: in a string, a comment or an indentation */
    silt_slice typed;     /* the word so far, in the caller's text */
    char *replacement;    /* for it; NULL if the choices do not agree on more */
    silt_strings choices; /* sorted */
} silt_completion;

void silt_completion_clear(silt_completion *completion);

/* A session, which is sent SHOW and DESCRIBE. So no other statement may be under way in it. */
typedef struct {
    silt_status (*execute)(void *context, silt_script *script, silt_result *out, silt_error *err);
    void *context;
    bool is_flink; /* it is slow, and may have functions of the user's */
} silt_informant;

void silt_complete(silt_informant informant, silt_slice text, size_t cursor, silt_completion *out);
