/* What every family of mutators hands its mutants to. */
#pragma once

#include "dissect/base/bytes.h"

/* `mutation` says what was changed, in words that are safe to print. Both last only for the call.
 * A mutator does not say whether its mutant is valid: the validator does. */
typedef void MutantVisitor(void *context, Bytes mutant, const char *mutation);
