/* Checks a payload against the rules of its keys. */
#pragma once

#include "dissect/base/text.h"
#include "dissect/codec/tree.h"
#include "dissect/records/payload.h"

typedef struct {
    Phrase way;  /* from the payload to the value, such as "[3].p" */
    Phrase what; /* is wrong with it */
} KeyFault;

/* False for the first fault. A key that the rules lack is fine, and so is an optional one that is
 * null or undefined. */
bool payload_is_sound(const Tree *tree, const KeyRule *rule, KeyFault *fault);
