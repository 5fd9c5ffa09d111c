/* What is missing, in words. */
#pragma once

#include "dissect/base/text.h"
#include "dissect/records/unread.h"

/* "gaps in the recording (1.45 kB, on conn 2)". */
Phrase missing_in_words(Cause cause, Unread unread);
