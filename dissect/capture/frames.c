#include "dissect/capture/frames.h"

#include "dissect/base/limits.h"
#include "dissect/capture/flows.h"
#include "dissect/capture/fragments.h"
#include "dissect/capture/ip_headers.h"
#include "dissect/capture/link.h"
#include "dissect/capture/quic_flows.h"
#include "dissect/capture/tunnel.h"
#include "dissect/session/shared.h"

typedef struct {
    Flows *flows;
    QuicFlows *quic_flows;
    Fragments *fragments;
    bool told_of_link, told_of_snap;
} Capture;

static void clear_capture(void *state)
{
    Capture *capture = state;
    flows_free(capture->flows);
    quic_flows_free(capture->quic_flows);
    fragments_free(capture->fragments);
}

static const SlotType capture_slot = {sizeof(Capture), clear_capture};

COLD static Capture *add_capture(Dissector *dissector)
{
    Capture *capture = slots_obtain(&dissector->transport_states, &capture_slot, &capture_slot);
    *capture = (Capture){flows_new(dissector), quic_flows_new(dissector), fragments_new()};
    return capture;
}

ALWAYS_INLINE Capture *capture_of(Dissector *dissector)
{
    Capture *capture = slots_find(&dissector->transport_states, &capture_slot);
    return capture ? capture : add_capture(dissector);
}

void capture_segment(Dissector *dissector, const Segment *segment)
{
    flows_add(capture_of(dissector)->flows, segment);
}

void capture_udp(Dissector *dissector, const UdpDatagram *udp)
{
    quic_flows_add(capture_of(dissector)->quic_flows, udp);
}

static bool first_time(bool *told)
{
    bool first = !*told;
    *told = true;
    return first;
}

static void skip_frame(Dissector *dissector, const Frame *frame, Found found)
{
    if (found == FOUND_NO_IP) {
        dissector_skip(dissector, (Skipped){CAUSE_NOT_TCP, frame->bytes.size});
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

static void read_other_than_tcp(Dissector *dissector, const Frame *frame, const Datagram *datagram)
{
    UdpDatagram udp;
    if (udp_decode(datagram, frame->stamp, &udp))
        capture_udp(dissector, &udp);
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
            read_other_than_tcp(dissector, frame, datagram);
            return;
        }
        if (found != FOUND_DATAGRAM) {
            skip_frame(dissector, frame, found);
            return;
        }
    }
    dissector_miss(dissector, CAUSE_LIMIT, frame->bytes.size);
}

OUT_OF_LINE static void read_frame(Dissector *dissector, const Frame *frame)
{
    Datagram datagram;
    Found found = link_read(frame, &datagram);
    if (found == FOUND_DATAGRAM)
        read_datagram(dissector, frame, &datagram);
    else
        skip_frame(dissector, frame, found);
}

/* A shortcut for a frame that was captured whole, and holds nothing but IP and TCP. */
ALWAYS_INLINE bool read_plain_segment(const Frame *frame, Segment *segment)
{
    Cursor cursor = cursor_of(frame->bytes);
    uint16_t type;
    if (frame->full_size > frame->bytes.size ||
        !link_skip_header(frame->link_type, &cursor, &type) || !ether_type_is_ip(type))
        return false;
    Datagram datagram;
    unsigned version = ip_version(cursor_rest(&cursor));
    if (version == 4)
        return datagram_read_ipv4(cursor, 0, &datagram) && !datagram.is_fragment &&
               segment_decode(&datagram, frame->stamp, segment);
    return version == 6 && datagram_read_ipv6(cursor, 0, &datagram) &&
           segment_decode(&datagram, frame->stamp, segment);
}

static void follow_clock(Dissector *dissector, const Frame *frame)
{
    /* Frames of several interfaces are out of order by less. */
    bool has_stepped = frame->stamp.time < dissector->now.time - SECOND;
    bool untimed = frame->untimed || frame->stamp.time == 0;
    if (dissector->started && !has_stepped && untimed == dissector->untimed) {
        dissector->now = frame->stamp;
        return;
    }
    dissector_settle(dissector);
    dissector_advance(dissector, frame->stamp);
    dissector->clock_steps += has_stepped;
    dissector->untimed = untimed;
}

void capture_frame(Dissector *dissector, const Frame *frame)
{
    follow_clock(dissector, frame);
    const FrameFilter *filter = &dissector->options.frames;
    if (filter->admits && !filter->admits(filter->context, frame))
        return;
    Segment segment;
    if (read_plain_segment(frame, &segment))
        flows_add(capture_of(dissector)->flows, &segment);
    else
        read_frame(dissector, frame);
}

void capture_tick(Dissector *dissector, Nanos now)
{
    if (!dissector->started)
        return;
    dissector->now.time = GREATER(now, dissector->now.time);
    flows_tick(capture_of(dissector)->flows, dissector->now.time);
    quic_flows_tick(capture_of(dissector)->quic_flows, dissector->now);
}

void capture_finish(Dissector *dissector)
{
    flows_close_all(capture_of(dissector)->flows);
    quic_flows_close_all(capture_of(dissector)->quic_flows);
    /* TCP shows by its own numbers whether it lacks them. */
    uint64_t unjoined = fragments_unjoined_bytes(capture_of(dissector)->fragments);
    if (unjoined)
        dissector_skip(dissector, (Skipped){CAUSE_FRAGMENTS, unjoined});
    dissector_settle(dissector);
}
