/* Bytes as xxd, hexdump, od, Wireshark or Chrome print them: rows that start with an offset. */
#pragma once

#include "dissect/base/text.h"

/* They all start with an offset of zeros, and no packet does. */
bool hex_dump_probe(Bytes text);

/* False, with the flaw, if the rows do not fit their offsets. */
bool hex_dump_decode(Bytes text, Buffer *out, Phrase *flaw);

size_t count_hex_digits(Bytes text);
