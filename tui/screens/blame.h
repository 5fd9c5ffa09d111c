/* Which of a message's fields a finding is about. */
#pragma once

#include "dissect/records/field.h"
#include "dissect/records/records.h"

/* The index of the first field of that name from `from` on, or NO_KEY. `name` may be null. */
uint64_t field_named(const Fields *fields, uint64_t from, const char *name);

/* Where no field is more to blame than another, the first at the finding's offset. */
uint64_t field_to_blame(const Fields *fields, Bytes packet, const Finding *finding);
