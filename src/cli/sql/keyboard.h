/* What the terminal sends, read ahead so that pasted text can be told from typing. */
#pragma once

#include <wchar.h>

#include "base/buf.h"

typedef struct {
    silt_buf bytes;
    size_t next;
    bool has_lines;      /* several came at once */
    bool was_full;       /* so many came that more of the same text may follow */
    bool follows_return; /* so a line feed is the same line's end */
    bool is_fresh;       /* the bytes were typed after the latest Ctrl-C */
    bool has_ended;
} silt_keyboard;

/* Gives the next character, if a whole one has come. Each kind of line's end is '\n'. */
bool silt_keyboard_take(silt_keyboard *keys, wchar_t *out);

/* Reads what comes within a moment. */
void silt_keyboard_wait(silt_keyboard *keys);

/* After Ctrl-C: forgets what was typed before it, as the terminal has. */
void silt_keyboard_discard(silt_keyboard *keys);

/* Whether the tab that was just taken is part of a text, and no request for completion. */
bool silt_keyboard_is_pasting(const silt_keyboard *keys);
