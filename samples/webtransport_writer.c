#include "samples/webtransport_writer.h"

void add_h3_frame(Buffer *out, uint64_t type, Bytes payload)
{
    add_quic_integer(out, type);
    add_quic_integer(out, payload.size);
    buffer_add(out, payload);
}

/* RFC 7541, section 5.1, for a string of under 128 bytes. */
static void add_string(Buffer *out, uint8_t flags, size_t most_in_first_byte, Bytes text)
{
    assert(text.size < 0x80);
    buffer_add_byte(out, (uint8_t)(flags | LESSER(text.size, most_in_first_byte)));
    if (text.size >= most_in_first_byte)
        buffer_add_byte(out, (uint8_t)(text.size - most_in_first_byte));
    buffer_add(out, text);
}

void add_h3_headers(Buffer *out, Bytes lines)
{
    Buffer block = {};
    buffer_fill(&block, 0, 2);
    while (lines.size) {
        Bytes value = bytes_split(&lines, '\n'), name = bytes_split(&value, ' ');
        add_string(&block, 0x20, 0x07, name);
        add_string(&block, 0x00, 0x7f, value);
    }
    add_h3_frame(out, H3_HEADERS, buffer_bytes(&block));
    buffer_free(&block);
}

static void send_and_empty(QuicWriter *writer, Direction from, StreamId id, Buffer *bytes)
{
    quic_writer_stream(writer, from, id, buffer_bytes(bytes), false);
    buffer_free(bytes);
}

void h3_writer_start(QuicWriter *writer)
{
    /* The table's capacity, extended CONNECT, datagrams and WebTransport. */
    Bytes settings = LITERAL("\x01\x50\x00\x08\x01\x33\x01\xab\x60\x37\x42\x01");
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++) {
        Buffer bytes = {};
        buffer_add_byte(&bytes, 0);
        add_h3_frame(&bytes, H3_SETTINGS, settings);
        send_and_empty(writer, from,
                       from == FROM_SERVER ? SERVER_CONTROL_STREAM : CLIENT_CONTROL_STREAM, &bytes);
    }
}

void webtransport_writer_open(QuicWriter *writer, const char *target)
{
    Buffer lines = {}, bytes = {};
    buffer_printf(
        &lines,
        ":method CONNECT\n:protocol webtransport\n:scheme https\n:authority localhost\n:path %s\n",
        target);
    add_h3_headers(&bytes, buffer_bytes(&lines));
    send_and_empty(writer, FROM_CLIENT, SESSION_STREAM, &bytes);
    add_h3_headers(&bytes, LITERAL(":status 200\n"));
    send_and_empty(writer, FROM_SERVER, SESSION_STREAM, &bytes);
    add_quic_integer(&bytes, 0x41);
    add_quic_integer(&bytes, SESSION_STREAM);
    send_and_empty(writer, FROM_CLIENT, GAME_STREAM, &bytes);
    buffer_free(&lines);
}

void webtransport_writer_reliable(QuicWriter *writer, Direction from, Bytes packet)
{
    Buffer bytes = {};
    buffer_add_be(&bytes, packet.size, 4);
    buffer_add(&bytes, packet);
    send_and_empty(writer, from, GAME_STREAM, &bytes);
}

void webtransport_writer_datagram(QuicWriter *writer, Direction from, Bytes packet)
{
    Buffer bytes = {};
    add_quic_integer(&bytes, SESSION_STREAM / 4);
    buffer_add(&bytes, packet);
    quic_writer_datagram(writer, from, buffer_bytes(&bytes));
    buffer_free(&bytes);
}
