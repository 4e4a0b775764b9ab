/* Text as a terminal shows it, whatever the process's locale. */
#pragma once

#include "base/buf.h"

/* Copies the character at *at, with the marks and joined emoji that belong to it, moves past them
 * and gives their width in cells. Control characters are spelt out, as \n or \u001B: they would
 * break the layout, or command the terminal. */
size_t silt_glyph_copy(silt_slice text, size_t *at, silt_buf *out);

/* The same for all of a text. */
size_t silt_glyphs_copy(silt_slice text, silt_buf *out);
