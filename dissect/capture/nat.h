/* A capture on every interface of a host shows a connection that crosses its NAT twice: under other
 * addresses, with the same numbers and bytes, within a second. The second sight is
 * given the addresses of the first, and so becomes a run of duplicates.
 *
 * Equal SYNs are not proof, as one in 2^32 is equal by chance. The first data decides.
 */
#pragma once

#include "dissect/capture/ip.h"

typedef struct Nat Nat;

Nat *nat_new();
void nat_free(Nat *nat);

/* Takes the first segment of a connection, and its first with data. */
void nat_remember(Nat *nat, const Segment *segment);

typedef enum {
    SIGHT_OWN,       /* of a connection of its own */
    SIGHT_UNDECIDED, /* it has no data, and may be dropped */
    SIGHT_SECOND,    /* its addresses are now those of the first */
} Sight;

/* The SYNs that were undecided, for a connection that proves to be its own. */
typedef struct {
    Segment segments[2];
    size_t count;
} HeldSyns;

/* For a segment between sockets that have no connection with data yet. */
Sight nat_translate(Nat *nat, Segment *segment, HeldSyns *held);

/* The latest segments of a connection that is seen twice. Zeroed, it is empty. */
typedef struct {
    struct {
        uint32_t sequence, size;
        uint64_t hash;
    } slots[64];
} Echoes;

/* False if the segment's bytes differ from those that another sight of it had. */
bool echoes_agree(Echoes *echoes, const Segment *segment);
