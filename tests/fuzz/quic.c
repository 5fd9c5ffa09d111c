/* QUIC and what lies above it. A piece is sealed for the fuzzer, which could not get past the keys.
 */
#include "dissect/capture/frames.h"
#include "tests/fuzz/target.h"
#include "tests/support/game.h"
#include "tests/support/quic_talk.h"

/* The lowest bit of a piece's control is its direction, and the next three are this. */
typedef enum {
    DO_FRAMES,
    DO_RAW,
    DO_LOSE,
    DO_UPDATE_AND_WAIT,
    DO_DATAGRAM,
    DO_STREAM, /* the high four bits are its id */
    DO_LAST,
    DO_GAP,
} Action;

typedef struct {
    Dissector *dissector;
    QuicWriter writer;
    bool is_losing;
} QuicFeed;

static void pass_on(void *context, const UdpDatagram *udp)
{
    QuicFeed *feed = context;
    dissector_advance(feed->dissector, udp->stamp);
    if (!feed->is_losing)
        capture_udp(feed->dissector, udp);
}

static void add_piece(void *context, uint8_t control, Bytes bytes)
{
    QuicFeed *feed = context;
    QuicWriter *writer = &feed->writer;
    Direction from = control & 1;
    Action action = control >> 1 & 7;
    feed->is_losing = action == DO_LOSE || action == DO_GAP;
    if (action == DO_RAW) {
        buffer_add(&writer->datagram, bytes);
        quic_writer_flush(writer, from);
    } else if (action == DO_UPDATE_AND_WAIT) {
        quic_writer_update_keys(writer, from);
        capture_tick(feed->dissector, writer->now += (Nanos)(bytes.size % 16) * SECOND);
    } else if (action == DO_DATAGRAM) {
        quic_writer_datagram(writer, from, bytes);
    } else if (action >= DO_STREAM) {
        quic_writer_stream(writer, from, control >> 4, bytes, action == DO_LAST);
    } else {
        quic_writer_frames(writer, from, bytes);
    }
}

static void run(Bytes input)
{
    QuicFeed feed = {
        dissector_new(&(DissectOptions){.keys_may_arrive = true}, checking_sink(input)),
        quic_talk_new()->writer};
    feed.writer.emit = pass_on;
    feed.writer.context = &feed;
    feed.writer.hides_hello = input.size & 1;
    quic_writer_connect(&feed.writer);
    for (Bytes lines = buffer_bytes(&feed.writer.keylog); lines.size;)
        keylog_add_line(dissector_keylog(feed.dissector), bytes_split(&lines, '\n'));
    for_each_piece(input, add_piece, &feed);
    capture_finish(feed.dissector);
    dissector_free(feed.dissector);
    quic_writer_free(&feed.writer);
    arena_clear();
}

static Bytes piece(Direction from, Action action, StreamId id, Bytes bytes)
{
    return make_piece((uint8_t)(id << 4 | action << 1 | from), bytes);
}

static Bytes headers(const char *lines)
{
    Buffer *frame = arena_buffer();
    add_h3_headers(frame, bytes_of_text(lines));
    return buffer_bytes(frame);
}

static Bytes data(Bytes payload)
{
    Buffer *frame = arena_buffer();
    add_h3_frame(frame, H3_DATA, payload);
    return buffer_bytes(frame);
}

static Bytes with_length(Bytes packet)
{
    return JOIN(make_be(packet.size, 4), packet);
}

static void seed_quic()
{
    QuicTalk *talk = quic_talk_new();
    talk->writer.seed = 2;
    talk->writer.retries = true;
    talk->writer.early_frames = make_hex("08 00 0100");
    quic_talk_open(talk);
    FOR_EACH (udp, talk->datagrams)
        add_seed(piece(udp->source.port > udp->destination.port ? FROM_CLIENT : FROM_SERVER, DO_RAW,
                       0, udp->payload));
    Bytes frames[] = {make_hex("02 09 00 01 02 01 01 0e 02 05 01 21 0f 02 00 01 21"),
                      make_hex("04 00 01 09 06 00 01 08 1c 0a 00 00"),
                      JOIN(make_hex("18 01 00 04"), make_zeros(20), make_hex("31 01 00"))};
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        add_seed(JOIN(piece(FROM_SERVER, DO_LOSE, 0, NO_BYTES),
                      piece(FROM_CLIENT, DO_FRAMES, 0, frames[i]),
                      piece(FROM_CLIENT, DO_UPDATE_AND_WAIT, 0, make_zeros(2))));
}

static void seed_http3()
{
    Bytes start = JOIN(piece(FROM_SERVER, DO_STREAM, 3, make_hex("00 04 03 015000")),
                       piece(FROM_CLIENT, DO_STREAM, 2, make_hex("00 04 00")));
    Bytes accept = piece(FROM_SERVER, DO_STREAM, 0, headers(":status 200\n"));
    Bytes tick = piece(FROM_SERVER, DO_STREAM, 4, with_length(game_object(1, 2)));
    add_seed(JOIN(
        start,
        piece(FROM_CLIENT, DO_STREAM, 0,
              JOIN(make_hex("01 1c 0200 cf 80 2702"), LITERAL(":protocol\x0cwebtransport"))),
        accept, piece(FROM_SERVER, DO_DATAGRAM, 0, JOIN(make_zeros(1), game_layer())),
        piece(FROM_CLIENT, DO_STREAM, 4, make_hex("4041 00")),
        piece(FROM_SERVER, DO_STREAM, 4, with_length(game_init())),
        piece(FROM_CLIENT, DO_STREAM, 6, JOIN(make_hex("02 3fe11f c1 07"), LITERAL("/global"))),
        piece(FROM_SERVER, DO_GAP, 4, make_zeros(9)), tick, tick,
        piece(FROM_SERVER, DO_LAST, 7, JOIN(make_hex("4054 00"), game_object(1, 3))),
        piece(FROM_CLIENT, DO_LAST, 0, data(make_hex("00 02 8400 6843 04 00000000")))));
    add_seed(
        JOIN(start,
             piece(FROM_CLIENT, DO_STREAM, 0,
                   headers(":method CONNECT\n:protocol websocket\n:path /global\n")),
             accept,
             piece(FROM_SERVER, DO_STREAM, 0, data(make_frame(FROM_SERVER, 0x82, game_init())))));
    add_seed(
        JOIN(start, piece(FROM_CLIENT, DO_LAST, 0, headers(":method GET\n:path /map\n")), accept,
             piece(FROM_SERVER, DO_LAST, 0, data(LITERAL("{\"blockTypes\": [], \"blocks\": {}}"))),
             piece(FROM_SERVER, DO_LAST, 7, JOIN(make_hex("01 00"), headers(":status 200\n")))));
}

const Target target_quic = {"quic", run, seed_quic};
const Target target_http3 = {"http3", run, seed_http3};
