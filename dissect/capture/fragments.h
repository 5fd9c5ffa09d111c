/* Joins IP fragments. A datagram that never completes shows up later as a gap in its stream. */
#pragma once

#include "dissect/capture/ip.h"

typedef struct Fragments Fragments;

Fragments *fragments_new();
void fragments_free(Fragments *fragments);

/* Returns true when this fragment completes its datagram. The payload is then the whole one, and
 * lasts until the next call. */
bool fragments_add(Fragments *fragments, Datagram *fragment, Nanos now);

uint64_t fragments_unjoined_bytes(const Fragments *fragments);
