#include "dissect/transport/websocket_pings.h"

#include "dissect/base/hash.h"

static void take_out(WaitingPings *waiting, size_t index)
{
    memmove(waiting->hashes + index, waiting->hashes + index + 1,
            (--waiting->count - index) * sizeof *waiting->hashes);
}

void pings_add(Pings *pings, WaitingPings *waiting, Bytes payload)
{
    if (waiting->count == COUNT_OF(waiting->hashes))
        take_out(waiting, 0);
    waiting->hashes[waiting->count++] = (uint32_t)hash_bytes(payload, 0);
    pings->sent++;
    pings->unanswered++;
}

void pings_answer(Pings *pings, WaitingPings *waiting, Bytes payload)
{
    uint32_t hash = (uint32_t)hash_bytes(payload, 0);
    for (size_t i = 0; i < waiting->count; i++) {
        if (waiting->hashes[i] == hash) {
            take_out(waiting, i);
            pings->unanswered--;
            return;
        }
    }
}
