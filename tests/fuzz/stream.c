/* What lies above TCP. The targets differ in their seeds, and those for TLS carry their keys.
 */
#include "dissect/codec/keylog.h"
#include "dissect/transport/duplex.h"
#include "tests/fuzz/target.h"
#include "tests/support/game.h"
#include "tests/support/tls_talk.h"

enum {
    /* The lowest bit is the side, and any other value is data. */
    DO_GAP = 2,
    DO_KEY = 4,
    DO_TICK = 6,
};

typedef struct {
    Dissector *dissector;
    Duplex duplex;
    Stamp now;
} Feed;

static void add_piece(void *context, uint8_t control, Bytes bytes)
{
    Feed *feed = context;
    Side side = control & 1;
    unsigned action = control - side;
    feed->now.frame++;
    if (action == DO_GAP)
        duplex_gap(&feed->duplex, side, bytes.size + 1, FINDING_CAPTURE_GAP, feed->now);
    else if (action == DO_KEY)
        keylog_add_line(dissector_keylog(feed->dissector), bytes);
    else if (action == DO_TICK)
        duplex_tick(&feed->duplex, feed->now.time += 3 * SECOND);
    else if (bytes.size)
        duplex_data(&feed->duplex, side, bytes, feed->now);
}

static void run(Bytes input)
{
    DissectOptions options = {.keys_may_arrive = input.size & 1,
                              .path = input.size % 16 == 2 ? "/global" : nullptr};
    Feed feed = {dissector_new(&options, checking_sink(input))};
    duplex_open(&feed.duplex, feed.dissector, (Socket[]){{.port = 80}, {.port = 50000}}, feed.now);
    for_each_piece(input, add_piece, &feed);
    if (input.size & 4)
        duplex_end(&feed.duplex, 0, feed.now);
    if (input.size & 4)
        duplex_reset(&feed.duplex, 0);
    duplex_close(&feed.duplex, feed.now);
    dissector_free(feed.dissector);
}

static void seed_with_keys(const Talk *talk, Bytes keylog)
{
    Buffer *out = arena_buffer();
    while (keylog.size)
        buffer_add(out, make_piece(DO_KEY, bytes_split(&keylog, '\n')));
    FOR_EACH (segment, talk->segments)
        if (segment->payload.size)
            buffer_add(out, make_piece((uint8_t)talk_sender(talk, segment), segment->payload));
    add_seed(buffer_bytes(out));
}

static void seed_session(Talk *talk)
{
    seed_with_keys(talk, NO_BYTES);
}

static void seed_websocket()
{
    for_each_session(seed_session);
}

static void seed_tls()
{
    static const char *const ciphers[] = {"TLS_AES_128_GCM_SHA256", "TLS_CHACHA20_POLY1305_SHA256",
                                          "ECDHE-ECDSA-AES256-GCM-SHA384",
                                          "ECDHE-ECDSA-CHACHA20-POLY1305"};
    for (size_t i = 0; i < COUNT_OF(ciphers); i++) {
        TlsPeers *peers = tls_peers_new(ciphers[i]);
        Talk *talk = talk_connected();
        tls_peers_connect(peers, talk, NO_BYTES);
        talk_upgrade(talk, "/global", nullptr);
        if (i == 0)
            SSL_key_update(peers->ends[FROM_SERVER], SSL_KEY_UPDATE_REQUESTED);
        talk_play(talk, 3);
        seed_with_keys(talk, buffer_bytes(peers->keylog));
    }
}

static Bytes h2_frame(uint8_t type, uint8_t flags, uint32_t stream, Bytes payload)
{
    return JOIN(make_be(payload.size << 8 | type, 4), make_be(flags, 1), make_be(stream, 4),
                payload);
}

static void seed_http2()
{
    Bytes settings = h2_frame(4, 0, 0, make_hex("0005 00008000"));
    Bytes start =
        JOIN(make_piece(FROM_CLIENT, JOIN(LITERAL("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"), settings)),
             make_piece(FROM_SERVER, settings));
    Bytes accept = make_piece(FROM_SERVER, h2_frame(1, 4, 1, make_hex("88")));
    Bytes request = JOIN(h2_frame(1, 0, 1, LITERAL("\x42\7CONNECT\x44\7/global")),
                         h2_frame(9, 4, 1, LITERAL("@\x09:protocol\x09websocket")));
    Bytes tick = make_piece(FROM_SERVER,
                            h2_frame(0, 0, 1, make_frame(FROM_SERVER, 0x82, game_object(1, 2))));
    add_seed(
        JOIN(start, make_piece(FROM_CLIENT, request), accept,
             make_piece(FROM_SERVER, h2_frame(0, 0, 1, make_frame(FROM_SERVER, 0x82, game_init()))),
             make_piece(DO_GAP, NO_BYTES), tick, tick,
             make_piece(FROM_CLIENT, h2_frame(3, 0, 1, make_zeros(4)))));
    add_seed(JOIN(start,
                  make_piece(FROM_CLIENT, h2_frame(1, 0x25, 1, make_hex("0000000000 82 84"))),
                  accept, make_piece(FROM_SERVER, h2_frame(5, 4, 1, make_hex("00000002 82 85"))),
                  make_piece(FROM_SERVER, h2_frame(0, 9, 1, LITERAL("\1{\"blockTypes\": []}\0")))));
}

const Target target_websocket = {"http-websocket", run, seed_websocket};
const Target target_tls = {"tls", run, seed_tls};
const Target target_http2 = {"http2", run, seed_http2};
