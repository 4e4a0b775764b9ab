/* The changelog of a program's view, between its appender and the supplies that read it.
 *
 * It keeps every row until a supply starts while more may come. From then on it is live: rows that
 * all open supplies have read are forgotten, and the appender waits while too many are held. */
#pragma once

#include "sql/connector/connector.h"

typedef struct silt_inbox silt_inbox;

/* The first reference is the caller's. Every call is safe from any thread. */
SILT_FRESH silt_inbox *silt_inbox_new(silt_change_mode mode, size_t max_bytes);
silt_inbox *silt_inbox_ref(silt_inbox *inbox);
void silt_inbox_free(silt_inbox *inbox);
SILT_DEFINE_AUTO(silt_inbox);

SILT_CHECKED silt_status silt_inbox_add(silt_inbox *inbox, const silt_batch *rows, silt_error *err);

/* Only the first call counts. Readers of a changelog that is not whole fail. */
void silt_inbox_end(silt_inbox *inbox, bool is_whole);

extern const silt_connector silt_inbox_connector; /* whose endpoints' context is an inbox */
