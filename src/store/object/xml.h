/* The XML that object stores exchange. */
#pragma once

#include "base/options.h"

/* Adds every element as it ends, so the root comes last. The key is its path from the root, such as
 * "Error/Code", and the value its text. Adds nothing unless the document is well-formed. */
void silt_xml_flatten(silt_slice document, silt_options *out);

bool silt_xml_root_is(const silt_options *elements, const char *name);

/* False for a text that XML cannot carry as it is. */
bool silt_xml_can_hold(const char *text);
void silt_xml_add_element(silt_buf *out, const char *name, const char *text);
