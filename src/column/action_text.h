/* Paimon's actions carry every value as text. That text is what their mapping to-string stores, and
 * what their computed columns start from. */
#pragma once

#include "column/column.h"

/* A number with a point, and perhaps an exponent, as BigDecimal prints it without trailing
 * zeros: 10.5, 1E+2, 1.2E-8. Anything else stays as it is. */
void silt_action_print_number(silt_slice number, silt_buf *out);

/* Appends each value to a column of text. A TIMESTAMP has `fraction_digits`. Text and binary values
 * are their own bytes. */
void silt_action_print_column(const silt_column *column, int32_t fraction_digits, silt_column *out);
