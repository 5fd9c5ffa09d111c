#include "dissect/base/limits.h"
#include "dissect/base/ranges.h"
#include "dissect/capture/frames.h"
#include "dissect/transport/quic/keys.h"
#include "tests/support/quic_talk.h"
#include "tests/support/suite.h"
#include "tests/support/tls_talk.h"

enum {
    TICKS = 6,
    PACKETS = 1 + 3 * TICKS,
};

static QuicTalk *played(QuicTalk *talk)
{
    quic_talk_open(talk);
    quic_talk_play(talk, TICKS);
    return talk;
}

static void assert_whole(Trace *trace, size_t packets)
{
    assert_codes(trace, "");
    assert_int_equal(trace->packets.count, packets);
    assert_false(trace_misses_traffic(trace));
    FOR_EACH (connection, trace->connections)
        assert_int_equal((*connection)->ledger.credited, (*connection)->ledger.received);
}

/* RFC 9001, appendix A.5. */
TEST(opens_the_example_of_the_rfc)
{
    QuicKeys *keys = quic_keys_new(
        tls_suite(0x1303),
        make_hex("9ac312a7f877468ebe69422748ad00a1 5443f18203a07d6060f688f30f21632b"));
    QuicPacket packet;
    uint64_t number = 654360564 - 100;
    Buffer *frames = arena_buffer();
    assert_true(
        quic_packet_read(make_hex("4cfe4189655e5cd55c41f69080575d7999c25a5bfb"), 0, &packet));
    assert_true(quic_keys_open(keys, &packet, &number, frames));
    assert_int_equal(number, 654360564);
    assert_true(bytes_equal(buffer_bytes(frames), make_hex("01")));
    quic_keys_free(keys);
}

TEST(a_set_of_ranges_agrees_with_an_array)
{
    Ranges ranges = {};
    bool has[301] = {};
    for (int i = 0; i < 600; i++) {
        uint32_t number = dice_below(300), from = dice_below(300), missing = from;
        assert_int_equal(ranges_add(&ranges, number), !has[number]);
        has[number] = true;
        while (has[missing])
            missing++;
        assert_int_equal(ranges_next_missing(&ranges, from), missing);
    }
    for (uint64_t number = 1000; number < 9000; number += 2)
        ranges_add(&ranges, number);
    assert_int_equal(ranges.count, 1024);
    free(ranges.items);
}

TEST(reads_each_suite_with_and_without_a_retry)
{
    for (uint16_t suite = 0x1301; suite <= 0x1303; suite++) {
        QuicTalk *talk = quic_talk_new();
        talk->writer.suite = suite;
        talk->writer.retries = suite != 0x1302;
        Trace *trace = trace_of_quic(played(talk));
        assert_whole(trace, PACKETS);
        assert_protocol(trace, "sprite-v1");
        assert_string_equal(connection_transport_name(trace_connection(trace)), "webtransport");
        assert_string_equal(trace_connection(trace)->path, "/global");
        assert_int_equal(trace_connection(trace)->init.state, INIT_COMPLETE);
        /* The third datagram is the Retry. */
        assert_whole(trace_of_quic(quic_talk_without(talk, 2, talk->writer.retries)), PACKETS);
    }
}

TEST(follows_key_updates_with_late_and_lost_generations)
{
    QuicTalk *talk = played(quic_talk_new());
    size_t late = talk->datagrams.count;
    for (int generation = 0; generation < 5; generation++) {
        webtransport_writer_datagram(&talk->writer, FROM_SERVER, game_object(3, generation));
        quic_writer_update_keys(&talk->writer, FROM_SERVER);
    }
    UdpDatagram *all = talk->datagrams.items, first = all[late];
    all[late] = all[late + 1];
    all[late + 1] = first;
    assert_whole(trace_of_quic(talk), PACKETS + 5);
    assert_whole(trace_of_quic(quic_talk_without(talk, late + 3, 1)), PACKETS + 4);
}

TEST(follows_a_client_to_a_new_id_and_port)
{
    QuicTalk *talk = played(quic_talk_new());
    quic_writer_frames(&talk->writer, FROM_SERVER,
                       JOIN(make_hex("18 01 00 0a"), LITERAL("server-two"), make_zeros(16)));
    talk->writer.sides[FROM_CLIENT].destination_id = LITERAL("server-two");
    talk->writer.sockets[FROM_CLIENT].port++;
    quic_talk_play(talk, TICKS);
    Trace *trace = trace_of_quic(talk);
    assert_whole(trace, PACKETS + 3 * TICKS);
    assert_int_equal(trace->connections.count, 2);
}

TEST(tells_two_connections_on_the_same_sockets_apart)
{
    QuicTalk *one = quic_talk_new(), *two = quic_talk_new(), *both = quic_talk_new();
    one->writer.ids[FROM_CLIENT] = LITERAL("client-1");
    two->writer.ids[FROM_CLIENT] = LITERAL("client-2");
    two->writer.ids[FROM_SERVER] = LITERAL("server-2");
    two->writer.seed = 2;
    QuicTalk *talks[] = {played(one), played(two)};
    for (size_t i = 0; i < 2 * GREATER(one->datagrams.count, two->datagrams.count); i++)
        if (i / 2 < talks[i % 2]->datagrams.count)
            PUSH(both->datagrams, talks[i % 2]->datagrams.items[i / 2]);
    buffer_add(&both->writer.keylog,
               JOIN(buffer_bytes(&one->writer.keylog), buffer_bytes(&two->writer.keylog)));
    assert_whole(trace_of_quic(both), 2 * PACKETS);
}

TEST(splits_packets_that_were_left_for_the_network_card_to_cut)
{
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++) {
        QuicTalk *talk = played(quic_talk_new());
        Bytes packet = from == FROM_SERVER ? game_object(3, 1) : make_hex("8400");
        Bytes frame = JOIN(make_hex("31"), make_be(packet.size + 1, 1), make_zeros(1), packet);
        for (int burst = 0; burst < 2; burst++) {
            quic_writer_frames(&talk->writer, from, make_hex("01"));
            for (int i = 0; i < 4; i++)
                quic_writer_seal(&talk->writer, from, JOIN(frame, make_zeros(i < 3 ? 1300 : 0)));
            quic_writer_flush(&talk->writer, from);
        }
        assert_whole(trace_of_quic(talk), PACKETS + 8);
    }
}

TEST(reads_early_data_only_if_the_server_takes_it)
{
    Buffer *request = arena_buffer();
    add_h3_headers(request, LITERAL(":method GET\n:path /early\n"));
    for (int refuses = 0; refuses < 2; refuses++) {
        QuicTalk *talk = quic_talk_new();
        talk->writer.early_frames = JOIN(make_hex("09 08"), buffer_bytes(request));
        talk->writer.refuses_early_data = refuses;
        Trace *trace = trace_of_quic(played(talk));
        assert_whole(trace, PACKETS);
        assert_int_equal(LAST(trace->connections)->path != nullptr, !refuses);
    }
}

TEST(finds_the_secrets_of_an_encrypted_hello_among_others)
{
    QuicTalk *other = quic_talk_new(), *talk = quic_talk_new();
    other->writer.seed = 7;
    buffer_add(&talk->writer.keylog, buffer_bytes(&played(other)->writer.keylog));
    talk->writer.hides_hello = true;
    assert_whole(trace_of_quic(played(talk)), PACKETS);
}

static Trace *trace_without_keys(const QuicTalk *talk, const DissectOptions *options)
{
    Trace *trace = trace_new(options);
    FOR_EACH (udp, talk->datagrams)
        trace_add_datagram(trace, udp);
    return trace;
}

TEST(without_secrets_only_data_is_missing)
{
    QuicTalk *talk = played(quic_talk_new());
    Trace *trace = trace_finish(trace_without_keys(talk, nullptr));
    assert_codes(trace, "capture.encrypted");
    assert_protocol(trace, "quic");
    assert_true(trace_says(trace, "SSLKEYLOGFILE") && trace_connection(trace)->missing);
    trace = trace_finish(trace_without_keys(quic_talk_without(talk, 2, SIZE_MAX), nullptr));
    assert_codes(trace, "");
    assert_false(trace_connection(trace)->missing);
}

TEST(wrong_secrets_are_named)
{
    QuicTalk *talk = played(quic_talk_new());
    Buffer *keylog = &talk->writer.keylog;
    keylog->data[keylog->size - 2] = keylog->data[keylog->size - 2] == '0' ? '1' : '0';
    Trace *trace = trace_of_quic(talk);
    assert_true(trace_says(trace, "secrets do not decrypt") && trace_misses_traffic(trace));
    assert_int_equal(trace->faults, 0);
}

TEST(waits_for_a_key_log_that_is_still_being_written)
{
    QuicTalk *talk = played(quic_talk_new());
    Trace *trace = trace_without_keys(talk, &(DissectOptions){.keys_may_arrive = true});
    trace_add_keys(trace, buffer_bytes(&talk->writer.keylog));
    capture_tick(trace->dissector, talk->writer.now);
    assert_int_equal(trace->packets.count, PACKETS);
    assert_whole(trace_finish(trace), PACKETS);
}

TEST(a_packet_that_does_not_decrypt_is_missing_only_if_its_receiver_took_it)
{
    QuicTalk *talk = played(quic_talk_new());
    size_t at = talk->datagrams.count;
    webtransport_writer_datagram(&talk->writer, FROM_SERVER, game_object(3, 1));
    quic_talk_play(talk, TICKS);
    UdpDatagram sound = talk->datagrams.items[at];
    talk->datagrams.items[at].payload = make_flipped(sound.payload, 25, 1);
    Trace *trace = trace_of_quic(talk);
    assert_codes(trace, "capture.undecrypted");
    assert_true(trace_misses_traffic(trace));
    PUSH(talk->datagrams, sound);
    trace = trace_of_quic(talk);
    assert_codes(trace, "capture.undecrypted");
    assert_false(trace_misses_traffic(trace));
}

TEST(a_snap_length_is_named)
{
    QuicTalk *talk = played(quic_talk_new());
    LAST(talk->datagrams).missing = 5;
    Trace *trace = trace_of_quic(talk);
    assert_true(trace->by_code[FINDING_CAPTURE_SNAP_LENGTH] == 1 && trace_misses_traffic(trace));
}

TEST(a_hole_that_the_sender_fills_late_is_no_gap)
{
    QuicTalk *talk = played(quic_talk_new());
    uint64_t *offset = &talk->writer.sides[FROM_SERVER].offsets[GAME_STREAM], hole = *offset;
    *offset += 4 + game_object(1, 1).size;
    quic_talk_play(talk, 100);
    *offset = hole;
    webtransport_writer_reliable(&talk->writer, FROM_SERVER, game_object(1, 1));
    assert_whole(trace_of_quic(talk), PACKETS + 301);
}

TEST(what_is_not_http3_or_not_known_is_missing)
{
    QuicTalk *talk = quic_talk_new();
    talk->writer.protocol = "our-game";
    Trace *trace = trace_of_quic(played(talk));
    assert_true(trace_says(trace, "no HTTP/3") && trace_connection(trace)->missing);
    talk = played(quic_talk_new());
    quic_writer_frames(&talk->writer, FROM_SERVER, make_hex("3f 0102"));
    trace = trace_of_quic(talk);
    assert_true(trace_says(trace, "unknown type") && trace_misses_traffic(trace));
}

TEST(passes_over_every_frame_that_holds_no_data)
{
    QuicTalk *talk = played(quic_talk_new());
    Bytes frames =
        JOIN(make_hex("01 0000 03 000000 00 010203 05 3c00 07 01aa 1001 110401 1201 1301 1401 "
                      "150401 1601 1701 1900"),
             make_hex("1a 0102030405060708 1b 0102030405060708 1e 1f 40af 01020304 30 00"),
             game_object(3, 1));
    quic_writer_frames(&talk->writer, FROM_SERVER, frames);
    assert_whole(trace_of_quic(talk), PACKETS + 1);
}

TEST(refuses_streams_past_the_limit)
{
    QuicTalk *talk = played(quic_talk_new());
    for (uint64_t i = 1; i <= LIMIT_STREAMS; i++)
        quic_writer_frames(&talk->writer, FROM_CLIENT,
                           JOIN(make_hex("08"), make_be(0x80000002 + 4 * i, 4), make_hex("21")));
    Trace *trace = trace_of_quic(talk);
    assert_codes(trace, "limit.streams");
    assert_true(trace_misses_traffic(trace));
}

static QuicTalk *session_of(uint64_t seed)
{
    arena_clear();
    dice_seed(seed);
    QuicTalk *talk = quic_talk_new();
    talk->writer.suite = (uint16_t)(0x1301 + seed % 3);
    talk->writer.retries = seed % 4 == 1;
    talk->writer.hides_hello = seed % 5 == 2;
    talk->writer.ids[FROM_CLIENT] = seed % 2 ? LITERAL("client") : NO_BYTES;
    quic_talk_open(talk);
    quic_talk_play(talk, 20);
    quic_writer_update_keys(&talk->writer, FROM_SERVER);
    quic_talk_play(talk, 30);
    quic_writer_close(&talk->writer, FROM_CLIENT);
    return talk;
}

TEST(order_and_duplicates_change_nothing)
{
    for (uint64_t seed = 0; seed < rounds(150); seed++) {
        QuicTalk *talk = session_of(seed), *mixed = quic_talk_without(talk, 0, SIZE_MAX);
        FOR_EACH (udp, talk->datagrams)
            for (uint32_t copies = dice_below(6) ? 1 : 2; copies > 0; copies--)
                PUSH(mixed->datagrams, *udp);
        UdpDatagram *all = mixed->datagrams.items;
        for (size_t i = 0, reach = 2 + dice_below(8); i + reach < mixed->datagrams.count; i++) {
            UdpDatagram first = all[i], *other = &all[i + dice_below(reach)];
            all[i] = *other;
            *other = first;
        }
        const char *wanted = trace_summary(trace_of_quic(talk)),
                   *found = trace_summary(trace_of_quic(mixed));
        if (strcmp(wanted, found) != 0)
            fail_msg("seed %zu:\n%s\n%s", (size_t)seed, wanted, found);
    }
}

static size_t count_reliable(const Trace *trace, Direction from)
{
    size_t count = 0;
    FOR_EACH (packet, trace->packets)
        count += !packet->is_datagram && packet->from == from;
    return count;
}

static bool invents_a_packet(const Trace *part, const Trace *whole)
{
    FOR_EACH (packet, part->packets) {
        bool was_sent = false;
        FOR_EACH (sent, whole->packets)
            was_sent |= sent->hash == packet->hash;
        if (!was_sent)
            return true;
    }
    return false;
}

TEST(a_lost_packet_blames_nobody_and_is_a_gap_only_in_a_stream)
{
    for (uint64_t seed = 0; seed < rounds(6); seed++) {
        QuicTalk *talk = session_of(seed);
        Trace *whole = trace_of_quic(talk);
        /* Nothing shows whether the last few were of a stream. */
        for (size_t i = 0; i + 12 < talk->datagrams.count; i++) {
            Trace *part = trace_of_quic(quic_talk_without(talk, i, 1));
            size_t lost = count_reliable(whole, FROM_SERVER) + count_reliable(whole, FROM_CLIENT) -
                          count_reliable(part, FROM_SERVER) - count_reliable(part, FROM_CLIENT);
            bool is_play = i > 16,
                 misses = trace_connection(part)->missing || trace_misses_traffic(part);
            if (part->faults || invents_a_packet(part, whole) || (lost && !misses) ||
                (is_play && (lost > 2 || misses != (lost > 0))))
                fail_msg("seed %zu, datagram %zu: %s", (size_t)seed, i, trace_summary(part));
            assert_int_equal(trace_of_quic(quic_talk_without(talk, 0, i))->faults, 0);
            assert_int_equal(trace_of_quic(quic_talk_without(talk, i, SIZE_MAX))->faults, 0);
        }
    }
}

SUITE(CASE(opens_the_example_of_the_rfc), CASE(a_set_of_ranges_agrees_with_an_array),
      CASE(reads_each_suite_with_and_without_a_retry),
      CASE(follows_key_updates_with_late_and_lost_generations),
      CASE(follows_a_client_to_a_new_id_and_port),
      CASE(tells_two_connections_on_the_same_sockets_apart),
      CASE(splits_packets_that_were_left_for_the_network_card_to_cut),
      CASE(reads_early_data_only_if_the_server_takes_it),
      CASE(finds_the_secrets_of_an_encrypted_hello_among_others),
      CASE(without_secrets_only_data_is_missing), CASE(wrong_secrets_are_named),
      CASE(waits_for_a_key_log_that_is_still_being_written),
      CASE(a_packet_that_does_not_decrypt_is_missing_only_if_its_receiver_took_it),
      CASE(a_snap_length_is_named), CASE(a_hole_that_the_sender_fills_late_is_no_gap),
      CASE(what_is_not_http3_or_not_known_is_missing),
      CASE(passes_over_every_frame_that_holds_no_data), CASE(refuses_streams_past_the_limit),
      CASE(order_and_duplicates_change_nothing),
      CASE(a_lost_packet_blames_nobody_and_is_a_gap_only_in_a_stream))
