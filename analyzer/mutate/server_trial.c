#include "analyzer/mutate/server_trial.h"

#include <poll.h>

#include "analyzer/input/upgrade.h"
#include "analyzer/words/units.h"
#include "dissect/base/limits.h"
#include "dissect/transport/websocket_frame.h"

/* For a pong and for ticks, and for a server that shows neither. */
static constexpr Nanos PATIENCE = 500 * MILLISECOND;
static constexpr Nanos BLIND_WAIT = 30 * MILLISECOND;
static constexpr Nanos LAST_WAIT = 250 * MILLISECOND;

enum {
    /* The first may have been under way before the mutant was read. */
    AWAITED_TICKS = 2,
};

/* The signs that a server has acted on a packet. */
typedef struct {
    bool pong;
    unsigned ticks; /* after any pong */
} Signs;

typedef struct {
    Upgraded peer;
    uint64_t payload_left;
    Signs seen;
    bool is_closed;
} Visit;

static void read_frames(Visit *visit)
{
    Bytes rest = buffer_bytes(&visit->peer.received);
    for (FrameHeader frame;;) {
        size_t skipped = (size_t)LESSER(visit->payload_left, rest.size);
        visit->payload_left -= skipped;
        rest = bytes_skip(rest, skipped);
        if (!frame_header_read(rest, &frame))
            break;
        rest = bytes_skip(rest, frame.header_size);
        visit->payload_left = frame.length;
        visit->is_closed |= frame.opcode == OPCODE_CLOSE;
        visit->seen.ticks += !frame_is_control(&frame) && frame.final;
        if (frame.opcode == OPCODE_PONG)
            visit->seen = (Signs){true};
    }
    buffer_drop_front(&visit->peer.received, visit->peer.received.size - rest.size);
}

static void await_signs(Visit *visit, Signs wanted, Nanos patience)
{
    Nanos deadline = clock_steady() + patience;
    bool is_blind = !wanted.pong && !wanted.ticks;
    while (!visit->is_closed && clock_steady() < deadline &&
           (is_blind || visit->seen.pong < wanted.pong || visit->seen.ticks < wanted.ticks)) {
        Reception status = client_socket_receive(visit->peer.client, &visit->peer.received, MIB);
        visit->is_closed = status == RECEIVED_END;
        if (status == RECEIVED_NOTHING_YET && !client_socket_await(visit->peer.client, deadline))
            return;
        read_frames(visit);
    }
}

/* A game reads its input on its next tick, so the connection stays until that has been seen. */
static Signs deliver(Visit *visit, const Mutant *mutant, Signs wanted)
{
    Buffer frames = {};
    add_client_frame(&frames, OPCODE_BINARY, buffer_bytes(&mutant->bytes));
    add_client_frame(&frames, OPCODE_PING, NO_BYTES);
    client_socket_send(visit->peer.client, buffer_bytes(&frames), clock_steady() + SECOND);
    await_signs(visit, wanted, wanted.pong || wanted.ticks ? PATIENCE : BLIND_WAIT);
    if (visit->is_closed) /* it may be dying, and still take one more connection */
        poll(nullptr, 0, (int)(BLIND_WAIT / MILLISECOND));
    frames.size = 0;
    add_client_frame(&frames, OPCODE_CLOSE, NORMAL_CLOSE_PAYLOAD);
    client_socket_send(visit->peer.client, buffer_bytes(&frames), clock_steady() + BLIND_WAIT);
    buffer_free(&frames);
    return (Signs){visit->seen.pong, visit->seen.ticks >= AWAITED_TICKS ? AWAITED_TICKS : 0};
}

/* Opens the next connection, which is also the check on the last. */
static Answer visit_again(Visit *visit, const InputOptions *server, Error *error)
{
    upgraded_free(&visit->peer);
    *visit = (Visit){};
    Nanos start = clock_steady();
    if (upgrade_url(server, &visit->peer, error))
        return ANSWER_ACCEPTED;
    if (visit->peer.has_answered)
        return ANSWER_REJECTED;
    return clock_steady() - start >= server->patience ? ANSWER_HUNG : ANSWER_CRASHED;
}

static bool send_all(Visit *visit, const InputOptions *server, const TrialOptions *options,
                     const Batch *batch, Response *last, size_t *sent, Error *error)
{
    if (visit_again(visit, server, error) != ANSWER_ACCEPTED)
        return false;
    Signs usual = deliver(visit, &batch->unchanged, (Signs){true, AWAITED_TICKS});
    for (;; ++*sent) {
        if (*sent == batch->mutants.count)
            poll(nullptr, 0, (int)(LAST_WAIT / MILLISECOND));
        last->answer = visit_again(visit, server, error);
        if (!options->progress(options->context,
                               (double)*sent / (double)GREATER(batch->mutants.count, 1)))
            return fail(error, "interrupted");
        if (last->answer != ANSWER_ACCEPTED && (*sent == 0 || last->answer == ANSWER_REJECTED))
            return fail(error, "after an unchanged packet and %zu mutants: %s", *sent, error->text);
        if (last->answer != ANSWER_ACCEPTED || *sent == batch->mutants.count)
            return true;
        deliver(visit, &batch->mutants.items[*sent], usual);
    }
}

bool server_trial_run(const InputOptions *server, const TrialOptions *options, const Batch *batch,
                      Response *last, size_t *sent, Error *error)
{
    InputOptions patient = *server;
    patient.patience = options->timeout;
    Visit visit = {};
    *last = (Response){};
    *sent = 0;
    bool fine = send_all(&visit, &patient, options, batch, last, sent, error);
    upgraded_free(&visit.peer);
    return fine;
}
