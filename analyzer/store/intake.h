/* Making a store, and filling it. */
#pragma once

#include "analyzer/store/store.h"
#include "dissect/records/sink.h"

/* Null on failure. */
Store *store_new(Error *error);
void store_free(Store *store);

/* From here on the oldest packets make way. Only before the first packet. */
void store_limit(Store *store, uint64_t bytes);

Sink store_sink(Store *store);
