/* Flink reports an error as a Java stack trace. */
#pragma once

#include "base/buf.h"

/* Keeps the cause. Where Flink names a place in the statement, the error has its line and column
 * as Flink counts them, and the message does not. */
void silt_trace_reduce(const char *trace, silt_error *err);
