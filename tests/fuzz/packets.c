/* The protocols above WebSocket. Each piece is a packet. */
#include "dissect/protocols/hytopia/protocol.h"
#include "dissect/protocols/sprite/protocol.h"
#include "dissect/session/detection.h"
#include "dissect/session/session.h"
#include "tests/fuzz/target.h"
#include "tests/support/game.h"

enum {
    /* The lowest bit is the Direction. */
    IS_TEXT = 2,
    IS_LOST = 4,
    IS_SCREEN = 8, /* padded to the size of a Bitscreen frame */
};

static void add_packet(void *context, uint8_t control, Bytes bytes)
{
    uint8_t screen[8192] = {};
    Packet packet = {.bytes = bytes, .from = control & 1, .text = control & IS_TEXT};
    if (control == IS_SCREEN)
        packet.bytes =
            bytes_of(memcpy(screen, bytes.data, LESSER(bytes.size, sizeof screen)), sizeof screen);
    if (control & IS_LOST)
        session_lose(context, (Loss){packet.from, bytes.size ? bytes.size : SIZE_UNKNOWN, false});
    else
        session_packet(context, &packet);
}

static void run_as(const Protocol *protocol, Bytes input)
{
    Dissector *dissector = dissector_new(&(DissectOptions){}, checking_sink(input));
    Session *session = session_open(dissector, ORIGIN_CAPTURE, (Stamp){});
    session_set_path(session, input.size & 1 ? LITERAL("/player") : LITERAL("/"));
    session->from_start = true;
    session_upgrade(session, protocol, 0);
    for_each_piece(input, add_packet, session);
    session_close(session);
    dissector_free(dissector);
}

static void run_sprite(Bytes input)
{
    run_as(input.size & 2 ? &protocol_sprite_v1 : nullptr, input);
}

static void run_hytopia(Bytes input)
{
    run_as(input.size & 6 ? &protocol_hytopia : nullptr, input);
}

static void run_documents(Bytes input)
{
    run_as(input.size & 2 ? protocol_by_name(LITERAL("websocket")) : &protocol_websocket, input);
}

static void seed_sprite()
{
    Bytes init = game_init();
    Bytes client = JOIN(make_hex("87 81 0200 6869 82 0100 0200 00 83 01 01 84 05 85 86"),
                        make_le(init.size, 4), init);
    add_seed(
        JOIN(make_piece(FROM_SERVER, init), make_piece(FROM_CLIENT, client),
             make_piece(FROM_SERVER, JOIN(make_hex("04 03 0100 07 0100"), game_object(1, 0)))));
    add_seed(make_piece(FROM_SERVER, JOIN(game_layer(), make_hex("01 0100 0200 0200 00011002"))));
    add_seed(JOIN(make_piece(IS_SCREEN, NO_BYTES), make_piece(FROM_CLIENT, make_hex("00 01")),
                  make_piece(FROM_CLIENT, make_hex("01 6869"))));
}

static void seed_hytopia()
{
    Bytes chunks = JOIN(make_hex("93 25 91 83 a163 93 00 10 f0 a172 92 05 03 a162 dc 1000"),
                        make_repeated(make_hex("01 00"), 2048), make_hex("07"));
    Bytes types = make_hex("92 23 92 d4 72 40 92 a169 a16e 01 a3 6f616b 40 02 a3 617368");
    Bytes blocks = make_hex("92 22 91 83 a163 93 01 02 cb3ff0000000000000 a169 cc 80 a172 d40000");
    add_seed(JOIN(make_piece(FROM_SERVER, JOIN(make_hex("92"), types, blocks)),
                  make_piece(FROM_CLIENT, make_hex("92 01 81 a177 c3"))));
    add_seed(JOIN(make_piece(FROM_SERVER, types), make_piece(FROM_SERVER, chunks)));
    add_seed(make_piece(FROM_SERVER, make_deflated(chunks, 31)));
}

static void seed_documents()
{
    add_seed(JOIN(make_piece(IS_TEXT, LITERAL("{\"type\":\"a\",\"e\":[{\"x\":1.5},null,\"\\n\"]}")),
                  make_piece(IS_TEXT | FROM_CLIENT, LITERAL("[7, {\"up\": true}]"))));
    add_seed(JOIN(make_piece(IS_TEXT, LITERAL("0{\"sid\":\"abc\"}")),
                  make_piece(IS_TEXT, LITERAL("451-/room,3[\"map\",{\"num\":0},2]")),
                  make_piece(FROM_SERVER, LITERAL("bytes"))));
    add_seed(
        make_piece(FROM_SERVER, make_hex("82 a174 a161 a165 92 d4 72 40 91 a178 01 40 d40000")));
}

const Target target_sprite = {"sprite", run_sprite, seed_sprite};
const Target target_hytopia = {"hytopia", run_hytopia, seed_hytopia};
const Target target_documents = {"documents", run_documents, seed_documents};
