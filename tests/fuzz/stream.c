/* What lies above TCP. The two targets differ in their seeds, and those for TLS carry their keys.
 */
#include "dissect/codec/keylog.h"
#include "dissect/transport/tcp_payload.h"
#include "tests/fuzz/target.h"
#include "tests/support/tls_talk.h"

enum {
    /* The lowest bit is the side, and any other value is data. */
    DO_GAP = 2,
    DO_KEY = 4,
    DO_TICK = 6,
};

typedef struct {
    Dissector *dissector;
    Stream stream;
    Stamp now;
} Feed;

static void add_piece(void *context, uint8_t control, Bytes bytes)
{
    Feed *feed = context;
    Side side = control & 1;
    unsigned action = control - side;
    feed->now.frame++;
    if (action == DO_GAP)
        stream_gap(&feed->stream, side, bytes.size + 1, FINDING_CAPTURE_GAP, feed->now);
    else if (action == DO_KEY)
        keylog_add_line(dissector_keylog(feed->dissector), bytes);
    else if (action == DO_TICK)
        stream_tick(&feed->stream, feed->now.time += 3 * SECOND);
    else if (bytes.size)
        stream_data(&feed->stream, side, bytes, feed->now);
}

static void run(Bytes input)
{
    DissectOptions options = {.keys_may_arrive = input.size & 1,
                              .path = input.size % 16 == 2 ? "/global" : NULL};
    Feed feed = {dissector_new(&options, checking_sink())};
    stream_open(&feed.stream, feed.dissector, (Socket[]){{.port = 80}, {.port = 50000}}, feed.now);
    for_each_piece(input, add_piece, &feed);
    if (input.size & 4)
        stream_end(&feed.stream, 0, feed.now);
    if (input.size & 4)
        stream_reset(&feed.stream, 0);
    stream_close(&feed.stream, feed.now);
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

static void seed_websocket(void)
{
    for_each_session(seed_session);
}

static void seed_tls(void)
{
    static const char *const ciphers[] = {"TLS_AES_128_GCM_SHA256", "TLS_CHACHA20_POLY1305_SHA256",
                                          "ECDHE-ECDSA-AES256-GCM-SHA384",
                                          "ECDHE-ECDSA-CHACHA20-POLY1305"};
    for (size_t i = 0; i < COUNT_OF(ciphers); i++) {
        TlsPeers *peers = tls_peers_new(ciphers[i]);
        Talk *talk = talk_connected();
        tls_peers_connect(peers, talk, NO_BYTES);
        talk_upgrade(talk, "/global", NULL);
        if (i == 0)
            SSL_key_update(peers->ends[FROM_SERVER], SSL_KEY_UPDATE_REQUESTED);
        talk_play(talk, 3);
        seed_with_keys(talk, buffer_bytes(peers->keylog));
    }
}

const Target target_websocket = {"http-websocket", run, seed_websocket};
const Target target_tls = {"tls", run, seed_tls};
