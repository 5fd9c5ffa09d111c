/* How a connection ended, in a few words. */
#pragma once

#include "dissect/base/text.h"
#include "dissect/records/records.h"

/* Such as "server closed (1008), 3 of 4 pings unanswered". Empty where the input does not say. */
Phrase ending_in_words(const Connection *connection);
