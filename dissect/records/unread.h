/* Why bytes were not read, and how many. */
#pragma once

#include "dissect/base/bytes.h"

/* clang-format off */
#define CAUSES(X) \
    X(UNRECOGNISED, "unrecognised", "TCP that could not be dissected") \
    X(GAP, "gap", "gaps in the recording") \
    X(LATE_START, "late-start", "connections whose start was not recorded") \
    X(CUT_OFF, "cut-off", "packets that stop short") \
    X(ENCRYPTED, "encrypted", "TLS or QUIC without usable secrets") \
    X(UNDECRYPTED, "undecrypted", "QUIC packets that do not decrypt") \
    X(UNFOLLOWED, "unfollowed", "streams of HTTP/2 or QUIC that could not be followed") \
    X(UDP, "udp", "UDP, or QUIC whose start was not recorded") \
    X(NOT_TCP, "not-tcp", "frames that hold neither TCP nor UDP") \
    X(FRAGMENTS, "fragments", "IP fragments that were never joined") \
    X(UNKNOWN_FRAME, "unknown-frame", "frames of an unknown link type, or cut inside their headers") \
    X(PART_OF_BODY, "part-of-body", "HTTP bodies that may be maps and were not recorded whole") \
    X(NO_MESSAGES, "no-messages", "HAR entries without their WebSocket messages") \
    X(LATE_GAME, "late-game", "traffic that came before it was known to be the game's") \
    X(UNFINISHED_INIT, "unfinished-init", "inits that stop short") \
    X(LIMIT, "limit", "input past a limit") \
    X(DAMAGED, "damaged", "the rest of a damaged file") \
    X(DROPPED, "dropped", "frames that the kernel dropped") \
    X(INTERRUPTED, "interrupted", "the rest of an input whose reading was interrupted")
/* clang-format on */

typedef enum {
#define X(name, key, words) CAUSE_##name,
    CAUSES(X)
#undef X
    CAUSE_COUNT,
} Cause;

/* Its key in JSON, and a phrase for people. */
const char *cause_name(Cause cause);
const char *cause_in_words(Cause cause);

typedef struct {
    uint64_t count;      /* of connections, frames or files */
    uint64_t bytes;      /* as far as they are known */
    uint32_t connection; /* the first, or 0 */
} Unread;

void unread_add(Unread *sum, Unread more);

/* The bytes of one connection. A layer credits what it has judged, and whatever none credits is
 * unread, so a layer cannot pass over bytes in silence. */
typedef struct {
    uint64_t received; /* with those of gaps, and again for what TLS decrypts to */
    uint64_t credited;
    uint64_t cut_off; /* a last packet that the end of the recording cut short */
    Cause cause;      /* of the first trouble */
} Ledger;

static inline uint64_t ledger_unread(const Ledger *ledger)
{
    return ledger->received - LESSER(ledger->received, ledger->credited + ledger->cut_off);
}
