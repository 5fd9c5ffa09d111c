#include "tests/support/talk.h"

#include <zlib.h>

#include "dissect/transport/websocket_frame.h"
#include "tests/support/game.h"

#define KEY "dGhlIHNhbXBsZSBub25jZQ=="

static void keep_segment(void *context, const Segment *segment)
{
    Talk *talk = context;
    PUSH(talk->segments, *segment);
    LAST(talk->segments).payload.data = arena_adopt(memory_copy(segment->payload), free);
}

static void release(void *context)
{
    Talk *talk = context;
    for (size_t i = 0; i < 2; i++) {
        deflateEnd(talk->deflaters[i]);
        free(talk->deflaters[i]);
    }
    free(talk->segments.items);
    free(talk);
}

Talk *talk_new()
{
    Talk *talk = arena_adopt(NEW(Talk), release);
    talk->now = 1000 * SECOND;
    talk->tcp = (TcpWriter){{socket_of_ipv4((uint8_t[]){10, 0, 0, 1}, 8080),
                             socket_of_ipv4((uint8_t[]){10, 0, 0, 2}, 50000)},
                            1400,
                            keep_segment,
                            talk,
                            {7000, 3000}};
    return talk;
}

Talk *talk_connected()
{
    Talk *talk = talk_new();
    tcp_writer_connect(&talk->tcp, talk->now);
    return talk;
}

Talk *talk_upgraded(const char *path, const char *extensions)
{
    Talk *talk = talk_connected();
    talk_upgrade(talk, path, extensions);
    return talk;
}

void talk_send(Talk *talk, Direction from, Bytes bytes)
{
    talk->now += MILLISECOND;
    if (talk->wrap)
        talk->wrap(talk, from, bytes);
    else
        tcp_writer_send(&talk->tcp, from, bytes, talk->now);
}

void talk_upgrade(Talk *talk, const char *path, const char *extensions)
{
    Buffer *request = arena_buffer(), *response = arena_buffer();
    encode_upgrade_request(request, LITERAL("game.test"), bytes_of_text(path), KEY,
                           extensions ? "Sec-WebSocket-Extensions: permessage-deflate\r\n" : "");
    encode_upgrade_response(response, LITERAL(KEY),
                            extensions ? phrase("Sec-WebSocket-Extensions: %s\r\n", extensions).text
                                       : "");
    talk_send(talk, FROM_CLIENT, buffer_bytes(request));
    talk_send(talk, FROM_SERVER, buffer_bytes(response));
    talk->no_takeover = extensions && strstr(extensions, "no_context_takeover");
    for (size_t i = 0; i < 2 && extensions; i++) {
        talk->deflaters[i] = NEW(Deflater);
        deflateInit2(talk->deflaters[i], 6, Z_DEFLATED, -15, 8, Z_DEFAULT_STRATEGY);
    }
}

Bytes make_frame(Direction from, uint8_t first_byte, Bytes payload)
{
    Buffer *out = arena_buffer();
    encode_websocket_frame(out, 0, payload, from == FROM_CLIENT ? dice_bytes(4).data : nullptr);
    out->data[0] = first_byte;
    return buffer_bytes(out);
}

void talk_frame(Talk *talk, Direction from, uint8_t first_byte, Bytes payload)
{
    talk_send(talk, from, make_frame(from, first_byte, payload));
}

static Bytes compressed(Deflater *zlib, Bytes packet, bool no_takeover)
{
    if (packet.size == 0)
        return LITERAL("\0");
    if (no_takeover)
        deflateReset(zlib);
    size_t room = packet.size + packet.size / 8 + 64;
    uint8_t *out = buffer_room(arena_buffer(), room);
    zlib->next_in = packet.data;
    zlib->avail_in = (uInt)packet.size;
    zlib->next_out = out;
    zlib->avail_out = (uInt)room;
    deflate(zlib, Z_SYNC_FLUSH);
    return bytes_of(out, room - zlib->avail_out - 4);
}

void talk_packet(Talk *talk, Direction from, Bytes packet)
{
    Deflater *zlib = talk->deflaters[from];
    talk_frame(talk, from, FRAME_FINAL | OPCODE_BINARY | (zlib ? FRAME_COMPRESSED : 0),
               zlib ? compressed(zlib, packet, talk->no_takeover) : packet);
}

void talk_play(Talk *talk, size_t ticks)
{
    talk_packet(talk, FROM_SERVER, game_init());
    while (ticks--) {
        talk->now += 40 * MILLISECOND;
        talk_packet(talk, FROM_SERVER, game_tick());
        if (dice_below(3) == 0)
            talk_packet(talk, FROM_CLIENT, game_input());
    }
}

void talk_close(Talk *talk)
{
    tcp_writer_close(&talk->tcp, FROM_CLIENT, talk->now += MILLISECOND);
}

Talk *talk_without(const Talk *talk, size_t first, size_t count)
{
    Talk *copy = talk_new();
    memcpy(copy->tcp.sockets, talk->tcp.sockets, sizeof talk->tcp.sockets);
    for (size_t i = 0; i < talk->segments.count; i++)
        if (i < first || i >= first + count)
            PUSH(copy->segments, talk->segments.items[i]);
    return copy;
}

Direction talk_sender(const Talk *talk, const Segment *segment)
{
    return segment->source.port == talk->tcp.sockets[FROM_SERVER].port ? FROM_SERVER : FROM_CLIENT;
}

Bytes talk_pcap(const Talk *talk)
{
    Buffer *out = arena_buffer();
    encode_pcap_header(out, LINK_RAW);
    FOR_EACH (segment, talk->segments)
        emit_pcap_record(out, segment);
    return buffer_bytes(out);
}

Bytes make_datagram(const Segment *segment)
{
    Buffer *out = arena_buffer();
    encode_segment(out, segment);
    return buffer_bytes(out);
}
