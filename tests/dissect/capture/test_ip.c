#include "dissect/base/limits.h"
#include "tests/support/suite.h"

static Talk *session(bool ipv6)
{
    dice_seed(2);
    Talk *talk = talk_new();
    for (size_t i = 0; i < 2 && ipv6; i++)
        memcpy(talk->tcp.sockets[i].address, make_hex("fd00 0000 0000 0000 0000 0000").data, 12);
    tcp_writer_connect(&talk->tcp, talk->now);
    talk_upgrade(talk, "/global", nullptr);
    talk_play(talk, 10);
    return talk;
}

typedef void Sender(Trace *trace, Bytes datagram, const void *how);

static Trace *sent_by(Sender *send, const void *how, bool ipv6)
{
    Trace *trace = trace_new(nullptr);
    Talk *talk = session(ipv6);
    FOR_EACH (segment, talk->segments)
        send(trace, make_datagram(segment), how);
    assert_same_records(trace_finish(trace), trace_of(talk));
    assert_protocol(trace, "sprite-v1");
    return trace;
}

typedef struct {
    uint32_t type;
    bool ipv6;
    const char *header;
} Link;

static void send_on_link(Trace *trace, Bytes datagram, const void *how)
{
    const Link *link = how;
    trace_frame(trace, link->type, JOIN(make_hex(link->header), datagram, LITERAL("padding")), 0,
                0);
}

#define MACS "020000000001 020000000002 "

TEST(reads_every_link_type)
{
    static const Link links[] = {
        {LINK_ETHERNET, false, MACS "0800"},
        {LINK_ETHERNET, true, MACS "86dd"},
        {LINK_ETHERNET, false, MACS "88a8 0001 9100 0002 8100 0003 0800"},
        {LINK_NULL, false, "02000000"},
        {LINK_NULL, true, "1e000000"},
        {108, true, "00000018"},
        {LINK_RAW, true, ""},
        {12, false, ""},
        {14, false, ""},
        {228, false, ""},
        {229, true, ""},
        {LINK_SLL, false, "0000 0304 0006 0000000000000000 0800"},
        {LINK_SLL2, true, "86dd 0000 00000001 0304 00 06 0000000000000000"},
    };
    for (size_t i = 0; i < COUNT_OF(links); i++)
        assert_string_equal(
            trace_connection(sent_by(send_on_link, &links[i], links[i].ipv6))->server,
            links[i].ipv6 ? "[fd00::a00:1]:8080" : "10.0.0.1:8080");
}

/* With options, and with a length left to the network card. */
static void send_offloaded(Trace *trace, Bytes datagram, const void *)
{
    trace_frame(trace, LINK_RAW,
                JOIN(make_hex("46 00 0000"), bytes_skip(bytes_head(datagram, 20), 4),
                     make_hex("01010100"), bytes_skip(datagram, 20)),
                0, 0);
}

TEST(takes_options_and_a_length_of_zero)
{
    sent_by(send_offloaded, nullptr, false);
}

static Bytes ipv6_with(Bytes datagram, uint8_t next_header, Bytes payload)
{
    return JOIN(bytes_head(datagram, 4), make_be(payload.size, 2), make_be(next_header, 1),
                bytes_skip(bytes_head(datagram, 40), 7), payload);
}

static void send_extended(Trace *trace, Bytes datagram, const void *how)
{
    trace_frame(trace, LINK_RAW,
                ipv6_with(datagram, 0, JOIN(make_hex(how), bytes_skip(datagram, 40))), 0, 0);
}

TEST(skips_ipv6_extension_headers)
{
    /* Hop-by-hop, routing, a fragment that is whole, authentication, destination. */
    sent_by(send_extended,
            "2b00000000000000 2c01000000000000 0000000000000000 3300000000000009 "
            "3c02000000000000 0000000000000000 0600000000000000",
            true);
}

static Bytes fragment_of(Bytes datagram, Bytes payload, uint16_t id, size_t start, size_t size)
{
    Bytes part = bytes_head(bytes_skip(payload, start), size);
    bool more = start + size < payload.size;
    if (datagram.data[0] >> 4 == 6)
        return ipv6_with(datagram, 44,
                         JOIN(make_hex("3c00"), make_be(start | more, 2), make_be(id, 4), part));
    return JOIN(bytes_head(datagram, 2), make_be(20 + part.size, 2), make_be(id, 2),
                make_be(start / 8 | (more ? 0x2000 : 0), 2),
                bytes_skip(bytes_head(datagram, 20), 8), part);
}

/* Last first, and overlapping. In IPv6 a destination header is among what is cut up. */
static void send_fragmented(Trace *trace, Bytes datagram, const void *)
{
    uint16_t id = (uint16_t)trace->frames;
    Bytes payload = datagram.data[0] >> 4 == 6
                        ? JOIN(make_hex("0600000000000000"), bytes_skip(datagram, 40))
                        : bytes_skip(datagram, 20);
    for (size_t count = (payload.size + 15) / 16; count--;)
        trace_frame(trace, LINK_RAW, fragment_of(datagram, payload, id, count * 16, 24), 0, 0);
}

TEST(joins_fragments)
{
    sent_by(send_fragmented, nullptr, false);
    sent_by(send_fragmented, nullptr, true);
}

static size_t connections_after(uint16_t others, Nanos delay)
{
    Bytes datagram = make_datagram(&session(false)->segments.items[3]);
    Bytes payload = bytes_skip(datagram, 20);
    Trace *trace = trace_new(nullptr);
    for (uint16_t id = 0; id <= others; id++)
        trace_frame(trace, LINK_RAW, fragment_of(datagram, payload, id, 0, 32), 0, 0);
    trace_frame(trace, LINK_RAW, fragment_of(datagram, payload, 0, 32, 1000), 0, delay);
    return trace_finish(trace)->connections.count;
}

TEST(fragments_are_kept_within_limits)
{
    assert_int_equal(connections_after(LIMIT_DATAGRAMS - 1, SECOND), 1);
    assert_int_equal(connections_after(LIMIT_DATAGRAMS, SECOND), 0);
    assert_int_equal(connections_after(0, 31 * SECOND), 0);
}

TEST(names_what_it_does_not_read_once)
{
    Bytes quic = JOIN(make_hex("4500 04cc 00000000 4011 0000 0a000002 0a000001 c350 01bb 04b8 0000"
                               " d3 6b3343cf"),
                      make_zeros(1195));
    Trace *trace = trace_new(nullptr);
    trace_frame(trace, LINK_RAW, make_flipped(quic, 32, 8), 0, 0);
    trace_frame(trace, LINK_ETHERNET, JOIN(make_hex(MACS "0806"), make_zeros(28)), 0, 0);
    assert_codes(trace, "");
    for (int i = 0; i < 2; i++) {
        trace_frame(trace, LINK_RAW, quic, 0, 0);
        trace_frame(trace, 127, quic, 0, 0);
    }
    assert_codes(trace_finish(trace), "capture.unread capture.unread");
    assert_true(trace_says(trace, "QUIC") && trace_says(trace, "link type 127"));
}

TEST(a_frame_cut_anywhere_is_safe)
{
    for (size_t ipv6 = 0; ipv6 < 2; ipv6++) {
        Bytes frame = make_datagram(&session(ipv6)->segments.items[3]);
        for (size_t kept = 0; kept < frame.size; kept++) {
            Trace *trace = trace_new(nullptr);
            trace_frame(trace, LINK_RAW, frame, frame.size - kept, 0);
            assert_int_equal(trace_finish(trace)->faults, 0);
            assert_int_equal(trace->connections.count, kept >= (ipv6 ? 60 : 40));
        }
    }
}

SUITE(CASE(reads_every_link_type), CASE(takes_options_and_a_length_of_zero),
      CASE(skips_ipv6_extension_headers), CASE(joins_fragments),
      CASE(fragments_are_kept_within_limits), CASE(names_what_it_does_not_read_once),
      CASE(a_frame_cut_anywhere_is_safe))
