/* A packet copied as text from a browser, a debugger or a spec. */
#pragma once

#include "dissect/base/text.h"

/* Whether the start of a file is text that could be one. */
bool pasted_probe(Bytes head);

/* Takes any spacing, commas, colons, 0x and \x, and dumps with offsets. `flaw` is set for text
 * that is hex but not whole. */
bool pasted_decode_hex(Bytes text, Buffer *out, Phrase *flaw);

/* Takes either alphabet, any line breaks, quotes, and no padding. */
bool pasted_decode_base64(Bytes text, Buffer *out);
