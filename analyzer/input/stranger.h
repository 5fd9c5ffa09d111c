/* What to tell someone whose file cannot be read. */
#pragma once

#include "dissect/base/bytes.h"

/* "is ...; do ...": what it seems to be, and what to do. */
const char *describe_stranger(Bytes head);
