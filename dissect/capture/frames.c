#include "dissect/capture/frames.h"

#include "dissect/base/limits.h"
#include "dissect/capture/flows.h"
#include "dissect/capture/fragments.h"
#include "dissect/capture/link.h"
#include "dissect/capture/tunnel.h"
#include "dissect/session/shared.h"

typedef struct {
    Flows *flows;
    Fragments *fragments;
    bool told_of_link, told_of_quic, told_of_snap;
} Capture;

static void clear_capture(void *state)
{
    Capture *capture = state;
    flows_free(capture->flows);
    fragments_free(capture->fragments);
}

static Capture *capture_of(Dissector *dissector)
{
    static const SlotType type = {sizeof(Capture), clear_capture};
    Capture *capture = slots_obtain(&dissector->states, &type, &type);
    if (!capture->flows)
        *capture = (Capture){flows_new(dissector), fragments_new()};
    return capture;
}

void capture_segment(Dissector *dissector, const Segment *segment)
{
    flows_add(capture_of(dissector)->flows, segment);
}

static bool first_time(bool *told)
{
    bool first = !*told;
    *told = true;
    return first;
}

static void skip_udp(Dissector *dissector, const UdpDatagram *udp, size_t snapped)
{
    bool is_handshake = udp_is_quic_handshake(udp);
    Skipped skipped = {CAUSE_UDP, udp->payload.size + snapped,
                       .next_connection = dissector->connections + 1};
    if (skipped.bytes && !is_handshake && !dissector->options.connection) {
        skipped.ends[0] = socket_owner(&udp->source);
        skipped.ends[1] = socket_owner(&udp->destination);
    }
    account_skip(dissector->account, skipped);
    if (is_handshake && first_time(&capture_of(dissector)->told_of_quic))
        dissector_note(dissector, FINDING_CAPTURE_UNREAD,
                       "QUIC (HTTP/3 or WebTransport) is not read; close the server's UDP port, so "
                       "that clients fall back to WebSocket");
}

static void skip_frame(Dissector *dissector, const Frame *frame, Found found)
{
    if (found == FOUND_NO_IP) {
        account_skip(dissector->account, (Skipped){CAUSE_NOT_TCP, frame->bytes.size});
        return;
    }
    dissector_miss(dissector, CAUSE_UNKNOWN_FRAME, frame->bytes.size);
    if (found == FOUND_CUT && first_time(&capture_of(dissector)->told_of_snap))
        dissector_note(dissector, FINDING_CAPTURE_SNAP_LENGTH,
                       "the snap length cuts into IP or TCP headers; record again with -s 0");
    if (found == FOUND_UNKNOWN_LINK && first_time(&capture_of(dissector)->told_of_link))
        dissector_note(dissector, FINDING_CAPTURE_UNREAD,
                       "frames of link type %u are not read; record on Ethernet, loopback or 'any'",
                       frame->link_type);
}

static void skip_datagram(Dissector *dissector, const Frame *frame, const Datagram *datagram)
{
    UdpDatagram udp;
    if (udp_decode(datagram, &udp))
        skip_udp(dissector, &udp, datagram->missing);
    else if (datagram->missing && (datagram->protocol == IP_TCP || datagram->protocol == IP_UDP))
        skip_frame(dissector, frame, FOUND_CUT);
    else
        skip_frame(dissector, frame, FOUND_NO_IP);
}

static void read_datagram(Dissector *dissector, const Frame *frame, Datagram *datagram)
{
    for (int tunnels = 0; tunnels <= LIMIT_TUNNELS; tunnels++) {
        if (datagram->is_fragment &&
            !fragments_add(capture_of(dissector)->fragments, datagram, frame->stamp.time))
            return;
        Segment segment;
        if (segment_decode(datagram, frame->stamp, &segment)) {
            capture_segment(dissector, &segment);
            return;
        }
        Found found;
        if (!tunnel_open(datagram, &found)) {
            skip_datagram(dissector, frame, datagram);
            return;
        }
        if (found != FOUND_DATAGRAM) {
            skip_frame(dissector, frame, found);
            return;
        }
    }
    dissector_miss(dissector, CAUSE_LIMIT, frame->bytes.size);
}

void capture_frame(Dissector *dissector, const Frame *frame)
{
    /* Frames of several interfaces are out of order by less. */
    dissector->clock_steps += frame->stamp.time < dissector->now.time - SECOND;
    dissector_advance(dissector, frame->stamp);
    dissector->untimed = frame->untimed || frame->stamp.time == 0;
    if (!sink_frame(&dissector->sink, frame))
        return;
    Datagram datagram;
    Found found = link_read(frame, &datagram);
    if (found == FOUND_DATAGRAM)
        read_datagram(dissector, frame, &datagram);
    else
        skip_frame(dissector, frame, found);
}

void capture_tick(Dissector *dissector, Nanos now)
{
    if (!dissector->started)
        return;
    dissector->now.time = GREATER(now, dissector->now.time);
    flows_tick(capture_of(dissector)->flows, dissector->now.time);
}

void capture_finish(Dissector *dissector)
{
    flows_close_all(capture_of(dissector)->flows);
    /* TCP shows by its own numbers whether it lacks them. */
    uint64_t unjoined = fragments_unjoined_bytes(capture_of(dissector)->fragments);
    if (unjoined)
        account_skip(dissector->account, (Skipped){CAUSE_FRAGMENTS, unjoined});
}
