/* What each sprite could be after repacking, worked out on another thread. */
#pragma once

#include "analyzer/store/store.h"

typedef struct Estimator Estimator;

Estimator *estimator_new(Store *store);
void estimator_free(Estimator *estimator);

/* Unless it is busy, starts on this definition and those that it can share an index plane with:
 * the rest of its init, or of its packet. */
void estimator_request(Estimator *estimator, uint64_t definition);

/* Likewise for the first definition without an estimate. */
void estimator_request_next(Estimator *estimator);

bool estimator_is_busy(const Estimator *estimator);

/* Puts finished work into the definitions, and says whether there was any. */
bool estimator_collect(Estimator *estimator);
