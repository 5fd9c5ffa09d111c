#include "dissect/base/limits.h"
#include "dissect/capture/capture_file.h"
#include "tests/support/pcapng.h"
#include "tests/support/suite.h"
#include "tests/support/tls_talk.h"

static Phrase why;

static Trace *read_file(Bytes content, size_t step, CaptureEnding wanted)
{
    Trace *trace = trace_new(nullptr);
    CaptureFile *file = capture_file_new(trace->dissector);
    for (; content.size; content = bytes_skip(content, step))
        capture_file_feed(file, bytes_head(content, step));
    assert_int_equal(capture_file_finish(file, &why), wanted);
    return trace_finish(trace);
}

static Talk *session()
{
    Talk *talk = talk_upgraded("/global", nullptr);
    talk_play(talk, 30);
    talk_close(talk);
    return talk;
}

static void assert_holds(Bytes content, const Talk *talk)
{
    static const size_t steps[] = {1, 13, 3000, SIZE_MAX};
    Trace *wanted = trace_of(talk);
    assert_true(capture_file_probe(content));
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        Trace *found = read_file(content, steps[i], CAPTURE_WHOLE);
        assert_same_records(found, wanted);
        assert_memory_equal(&LAST(found->packets).stamp, &LAST(wanted->packets).stamp,
                            sizeof(Stamp));
    }
}

static Bytes pcap_of(const Talk *talk, bool big, bool nano)
{
    Buffer *out = arena_buffer();
    buffer_add(out, JOIN(pcapng_number(big, nano ? 0xa1b23c4d : 0xa1b2c3d4, 4), make_zeros(16),
                         pcapng_number(big, LINK_RAW, 4)));
    FOR_EACH (segment, talk->segments) {
        Bytes frame = make_datagram(segment), size = pcapng_number(big, frame.size, 4);
        uint64_t time = (uint64_t)segment->stamp.time;
        buffer_add(out, JOIN(pcapng_number(big, time / SECOND, 4),
                             pcapng_number(big, time % SECOND / (nano ? 1 : 1000), 4), size, size,
                             frame));
    }
    return buffer_bytes(out);
}

TEST(reads_both_formats_in_both_byte_orders)
{
    Talk *talk = session();
    for (size_t big = 0; big < 2; big++) {
        assert_holds(pcap_of(talk, big, false), talk);
        assert_holds(pcap_of(talk, big, true), talk);
        assert_holds(pcapng_of(big, talk, NO_BYTES), talk);
    }
}

TEST(reads_files_that_were_joined_with_cat)
{
    Talk *talk = session();
    assert_holds(JOIN(pcapng_of(true, talk_without(talk, 10, 1000), NO_BYTES),
                      pcap_of(talk_without(talk_without(talk, 20, 1000), 0, 10), false, true),
                      pcapng_of(false, talk_without(talk, 0, 20), NO_BYTES)),
                 talk);
}

TEST(interfaces_have_their_own_link_type_and_clock)
{
    Talk *talk = session();
    Buffer *out = arena_buffer();
    Bytes nanos_from_1000 = make_hex("0009 0001 09000000  000e 0008 00000000000003e8  0000 0000");
    buffer_add(out, JOIN(pcapng_section(true), pcapng_interface(true, LINK_NULL, NO_BYTES),
                         pcapng_block(true, 4, LITERAL("names")),
                         pcapng_interface(true, LINK_RAW, nanos_from_1000)));
    FOR_EACH (segment, talk->segments) {
        uint64_t time = (uint64_t)segment->stamp.time;
        Bytes frame = make_datagram(segment);
        buffer_add(out, talk_sender(talk, segment) == FROM_CLIENT
                            ? pcapng_packet(true, 0, time / 1000, JOIN(make_be(2, 4), frame))
                            : pcapng_packet(true, 1, time - 1000 * SECOND, frame));
    }
    assert_holds(buffer_bytes(out), talk);
}

TEST(reads_simple_and_obsolete_packet_blocks)
{
    Talk *talk = session();
    Buffer *out = arena_buffer();
    buffer_add(out, JOIN(pcapng_section(false), pcapng_interface(false, LINK_RAW, NO_BYTES)));
    FOR_EACH (segment, talk->segments) {
        Bytes frame = make_datagram(segment), size = make_le(frame.size, 4);
        buffer_add(out, dice_below(2)
                            ? pcapng_block(false, 3, JOIN(size, frame))
                            : pcapng_block(false, 2, JOIN(make_zeros(12), size, size, frame)));
    }
    assert_same_records(read_file(buffer_bytes(out), 100, CAPTURE_WHOLE), trace_of(talk));
}

TEST(uses_embedded_secrets)
{
    TlsPeers *peers = tls_peers_new("TLS_AES_128_GCM_SHA256");
    Talk *talk = talk_connected();
    tls_peers_connect(peers, talk, NO_BYTES);
    talk_upgrade(talk, "/global", nullptr);
    talk_play(talk, 3);
    Trace *trace = read_file(pcapng_of(true, talk, buffer_bytes(peers->keylog)), 99, CAPTURE_WHOLE);
    assert_codes(trace, "");
    assert_protocol(trace, "sprite-v1");
}

TEST(says_where_a_file_is_cut_or_damaged)
{
    Bytes pcap = talk_pcap(session());
    assert_protocol(read_file(bytes_head(pcap, pcap.size - 1), 50, CAPTURE_CUT), "sprite-v1");
    read_file(bytes_head(pcap, 23), 50, CAPTURE_UNREADABLE);
    read_file(LITERAL("not a capture"), 50, CAPTURE_UNREADABLE);

    Bytes head = JOIN(pcapng_section(false), pcapng_interface(false, LINK_RAW, NO_BYTES));
    Bytes packet = pcapng_packet(false, 0, 0, make_zeros(4));
    const Bytes damaged[] = {make_flipped(packet, 4, 1),  make_flipped(packet, 7, 0x10),
                             make_flipped(packet, 8, 1),  make_flipped(packet, 20, 0x40),
                             make_flipped(packet, 32, 4), make_flipped(head, 8, 1)};
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        read_file(JOIN(head, damaged[i], packet), 50, CAPTURE_DAMAGED);
        assert_non_null(strstr(why.text, "at byte 48"));
    }
}

TEST(a_record_may_have_16_mib_and_no_more)
{
    Bytes head = JOIN(talk_pcap(talk_new()), make_zeros(8));
    read_file(JOIN(head, make_le(LIMIT_RECORD_BYTES, 8), make_zeros(LIMIT_RECORD_BYTES)), 65536,
              CAPTURE_WHOLE);
    read_file(JOIN(head, make_le(LIMIT_RECORD_BYTES + 1, 8)), 65536, CAPTURE_DAMAGED);
}

TEST(a_section_may_have_65536_interfaces_and_no_more)
{
    Bytes head =
        JOIN(pcapng_section(false),
             make_repeated(pcapng_interface(false, LINK_RAW, NO_BYTES), LIMIT_INTERFACES + 1));
    read_file(JOIN(head, pcapng_packet(false, LIMIT_INTERFACES - 1, 0, NO_BYTES)), 65536,
              CAPTURE_WHOLE);
    read_file(JOIN(head, pcapng_packet(false, LIMIT_INTERFACES, 0, NO_BYTES)), 65536,
              CAPTURE_DAMAGED);
}

SUITE(CASE(a_section_may_have_65536_interfaces_and_no_more),
      CASE(reads_both_formats_in_both_byte_orders), CASE(reads_files_that_were_joined_with_cat),
      CASE(interfaces_have_their_own_link_type_and_clock),
      CASE(reads_simple_and_obsolete_packet_blocks), CASE(uses_embedded_secrets),
      CASE(says_where_a_file_is_cut_or_damaged), CASE(a_record_may_have_16_mib_and_no_more))
