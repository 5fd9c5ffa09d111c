#include "dissect/transport/webtransport.h"

#include "dissect/base/cursor.h"
#include "dissect/base/limits.h"
#include "dissect/session/detection.h"

enum {
    CAPSULE_DATAGRAM = 0,
    CAPSULE_CLOSE_SESSION = 0x2843,
    LONGEST_CAPSULE = 64 * KIB,

    LENGTH_BYTES = 4,
    LONGEST_GUESSED_PACKET = MIB,
    LONGEST_WHOLE_STREAM = 16 * MIB,
};

typedef struct {
    WebTransport *webtransport;
    Direction from;
    Buffer carry;
    Stamp now;
    bool is_unreadable;
} Capsules;

struct WebTransport {
    Inlet *carrier, *inlet;
    bool began, told_of_framing;
    Capsules capsules[2]; /* by Direction */
};

WebTransport *webtransport_new(Inlet *carrier, Inlet *inlet)
{
    WebTransport *webtransport = NEW(WebTransport);
    *webtransport = (WebTransport){
        carrier, inlet, .capsules = {{webtransport, FROM_SERVER}, {webtransport, FROM_CLIENT}}};
    return webtransport;
}

void webtransport_begin(WebTransport *webtransport, Stamp stamp)
{
    if (webtransport->began)
        return;
    webtransport->began = true;
    inlet_connection(webtransport->inlet)->transport = TRANSPORT_WEBTRANSPORT;
    session_upgrade(inlet_session(webtransport->inlet), nullptr, stamp.time);
}

static Inlet *receive(WebTransport *webtransport, uint64_t size, Stamp stamp)
{
    webtransport_begin(webtransport, stamp);
    inlet_hand_over(webtransport->carrier, webtransport->inlet, size);
    return webtransport->inlet;
}

void webtransport_datagram(WebTransport *webtransport, Direction from, Bytes bytes, Stamp stamp)
{
    Arrival arrival = {.stamp = stamp, .wire_bytes = bytes.size, .from = from, .stream = DATAGRAMS};
    inlet_packet(receive(webtransport, bytes.size, stamp), bytes, arrival);
}

/* RFC 9297, section 3.2. Returns how many bytes were handed over to the session. */
static size_t read_capsule(const Capsules *capsules, uint64_t type, Cursor value)
{
    if (type == CAPSULE_CLOSE_SESSION) {
        uint32_t code = cursor_u32be(&value);
        session_end(
            inlet_session(capsules->webtransport->inlet),
            (Ending){END_CLOSE, capsules->from, code, .has_code = true, .is_fault = code != 0});
    }
    if (type != CAPSULE_DATAGRAM)
        return 0;
    webtransport_datagram(capsules->webtransport, capsules->from, cursor_rest(&value),
                          capsules->now);
    return value.left;
}

static size_t read_capsules(void *context, Bytes bytes)
{
    Capsules *capsules = context;
    Cursor cursor = cursor_of(bytes);
    for (;;) {
        size_t left = cursor.left;
        uint64_t type = cursor_quic_integer(&cursor), size = cursor_quic_integer(&cursor);
        capsules->is_unreadable |= size > LONGEST_CAPSULE;
        if (capsules->is_unreadable)
            return bytes.size;
        Cursor value = cursor_part(&cursor, (size_t)size);
        if (cursor.overrun)
            return bytes.size - left;
        size_t handed_over = read_capsule(capsules, type, value);
        inlet_credit(capsules->webtransport->carrier, left - cursor.left - handed_over);
    }
}

void webtransport_capsules(WebTransport *webtransport, Direction from, Bytes bytes, Stamp stamp)
{
    Capsules *capsules = &webtransport->capsules[from];
    capsules->now = stamp;
    buffer_feed_records(&capsules->carry, bytes, read_capsules, capsules);
}

void webtransport_free(WebTransport *webtransport)
{
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++) {
        inlet_cut_off(webtransport->carrier, from, webtransport->capsules[from].carry.size);
        buffer_free(&webtransport->capsules[from].carry);
    }
    free(webtransport);
}

static void pass_packet(const PacketStream *stream, Bytes bytes, size_t wire_bytes)
{
    Arrival arrival = {.stamp = stream->now,
                       .wire_bytes = wire_bytes,
                       .from = stream->from,
                       .boundary = stream->guessed ? BOUNDARY_INSIDE_SEGMENT : BOUNDARY_KNOWN,
                       .stream = stream->id};
    inlet_packet(stream->webtransport->inlet, bytes, arrival);
}

static void lose(const PacketStream *stream, uint64_t size, bool at_end)
{
    session_lose(inlet_session(stream->webtransport->inlet),
                 (Loss){stream->from, size, at_end,
                        bytes_skip(buffer_bytes(&stream->carry), LENGTH_BYTES), stream->id});
}

/* That of the packet in hand, or SIZE_UNKNOWN. */
static uint64_t declared_size(const PacketStream *stream)
{
    bool is_known = stream->framing == FRAMING_LENGTHS && stream->carry.size >= LENGTH_BYTES;
    return is_known ? load_u32be(stream->carry.data) : SIZE_UNKNOWN;
}

static void give_up(PacketStream *stream)
{
    WebTransport *webtransport = stream->webtransport;
    if (!webtransport->told_of_framing)
        session_report(inlet_session(webtransport->inlet), FINDING_CAPTURE_UNREAD,
                       place_at(stream->now),
                       "a WebTransport stream from the %s is not read: it has no u32 length before "
                       "each packet, and does not end as one packet",
                       direction_name(stream->from));
    webtransport->told_of_framing = true;
    stream->framing = FRAMING_UNREADABLE;
    lose(stream, SIZE_UNKNOWN, false);
}

static size_t read_packets(void *context, Bytes bytes)
{
    PacketStream *stream = context;
    Bytes rest = bytes;
    while (rest.size >= LENGTH_BYTES && stream->framing == FRAMING_LENGTHS) {
        size_t size = load_u32be(rest.data);
        if (stream->guessed && (size == 0 || size > LONGEST_GUESSED_PACKET)) {
            stream->framing = FRAMING_LOST;
            lose(stream, SIZE_UNKNOWN, false);
        } else if (size > LIMIT_PAYLOAD_BYTES) {
            give_up(stream);
        } else if (size > rest.size - LENGTH_BYTES) {
            break;
        } else {
            pass_packet(stream, bytes_of(rest.data + LENGTH_BYTES, size), LENGTH_BYTES + size);
            rest = bytes_skip(rest, LENGTH_BYTES + size);
        }
    }
    return stream->framing == FRAMING_LENGTHS ? bytes.size - rest.size : bytes.size;
}

static bool starts_with_likely_length(Bytes bytes)
{
    return bytes.size > LENGTH_BYTES && load_u32be(bytes.data) > 0 &&
           load_u32be(bytes.data) <= UINT16_MAX;
}

void packet_stream_feed(PacketStream *stream, Bytes bytes, Stamp stamp)
{
    assert(bytes.size > 0);
    Inlet *inlet = receive(stream->webtransport, bytes.size, stamp);
    stream->now = stamp;
    size_t skipped = (size_t)LESSER(stream->to_skip, bytes.size);
    stream->to_skip -= skipped;
    if (stream->framing == FRAMING_UNKNOWN)
        stream->framing = bytes.data[0] == 0 ? FRAMING_LENGTHS : FRAMING_WHOLE;
    if (stream->framing == FRAMING_LOST && starts_with_likely_length(bytes)) {
        stream->framing = FRAMING_LENGTHS;
        stream->guessed = inlet_connection(inlet)->guessed = true;
    }
    if (stream->framing == FRAMING_WHOLE && stream->carry.size + bytes.size > LONGEST_WHOLE_STREAM)
        give_up(stream);
    if (stream->framing == FRAMING_LENGTHS)
        buffer_feed_records(&stream->carry, bytes_skip(bytes, skipped), read_packets, stream);
    else if (stream->framing == FRAMING_WHOLE)
        buffer_add(&stream->carry, bytes);
    else
        buffer_free(&stream->carry);
    if (stream->carry.size == 0)
        buffer_reset(&stream->carry);
}

void packet_stream_skip(PacketStream *stream, uint64_t size, Stamp stamp)
{
    WebTransport *webtransport = stream->webtransport;
    webtransport_begin(webtransport, stamp);
    inlet_credit(webtransport->carrier, size);
    inlet_receive(webtransport->inlet, size);
    inlet_report_gap(webtransport->inlet, stream->from, size, stamp);
    uint64_t packet_size = declared_size(stream);
    if (packet_size != SIZE_UNKNOWN) {
        stream->to_skip = LENGTH_BYTES + packet_size - stream->carry.size;
        lose(stream, packet_size, false);
    }
    buffer_reset(&stream->carry);
    if (size <= stream->to_skip) {
        stream->to_skip -= size;
        return;
    }
    stream->to_skip = 0;
    bool may_have_lengths =
        stream->framing != FRAMING_WHOLE && stream->framing != FRAMING_UNREADABLE;
    stream->framing = may_have_lengths ? FRAMING_LOST : FRAMING_UNREADABLE;
    lose(stream, SIZE_UNKNOWN, false);
}

void packet_stream_close(PacketStream *stream, bool finished, Stamp stamp)
{
    Inlet *inlet = stream->webtransport->inlet;
    if (stream->framing == FRAMING_WHOLE && finished) {
        pass_packet(stream, buffer_bytes(&stream->carry), stream->carry.size);
    } else if (stream->framing == FRAMING_WHOLE) {
        give_up(stream);
    } else if (stream->carry.size) {
        if (!finished)
            inlet_cut_off(inlet, stream->from, stream->carry.size);
        session_report(inlet_session(inlet), FINDING_CAPTURE_CUT_OFF, place_at(stamp),
                       "a stream from the %s ends inside a packet", direction_name(stream->from));
        lose(stream, declared_size(stream), true);
    }
    buffer_free(&stream->carry);
}
