/* The words that are completed. Each list is in upper case, with a space around each word. */
#pragma once

extern const char silt_statement_words[]; /* with which a statement starts */
extern const char silt_keywords[];        /* all others */
