/* Reads statements at a terminal, with libedit. What other threads print goes above the prompt. */
#pragma once

#include "cli/sql/engine.h"

typedef struct silt_editor silt_editor;

/* The engine is asked for names to complete. There is one editor at a time. */
SILT_FRESH silt_editor *silt_editor_new(silt_engine *engine);
void silt_editor_free(silt_editor *editor);
SILT_DEFINE_AUTO(silt_editor);

typedef enum {
    SILT_EDIT_LINE,
    SILT_EDIT_INTERRUPTED, /* by Ctrl-C */
    SILT_EDIT_END,         /* Ctrl-D, the terminal's end or a request to stop */
} silt_edit_outcome;

/* Adds a line to `text`, which holds the statement's earlier lines. The user may change those. */
silt_edit_outcome silt_editor_read(silt_editor *editor, silt_buf *text);

/* Adds a statement to the history, without its secrets. */
void silt_editor_remember(silt_editor *editor, silt_slice statement);

/* What has come, and has not been read yet. */
bool silt_editor_has_input(const silt_editor *editor);
void silt_editor_discard_input(silt_editor *editor);
