/* What the word at the cursor may become. */
#pragma once

#include "cli/sql/engine.h"

typedef struct {
    bool is_text;         /* a tab belongs here: in a string, a comment or an indentation */
    silt_slice typed;     /* the word so far, in the caller's text */
    char *replacement;    /* for it; NULL if the choices do not agree on more */
    silt_strings choices; /* sorted */
} silt_completion;

void silt_completion_clear(silt_completion *completion);

/* Runs SHOW and DESCRIBE in the engine, so no other statement may be under way. */
void silt_complete(silt_engine *engine, silt_slice text, size_t cursor, silt_completion *out);
