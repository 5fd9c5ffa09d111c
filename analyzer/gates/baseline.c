/* A baseline is an ordinary pcap. Its times, ports and keys are fixed, so that the same inits
 * always give the same file, and version control shows a change only when there is one. */
#include "analyzer/encode/traffic.h"
#include "analyzer/gates/inits.h"
#include "dissect/base/url.h"
#include "dissect/protocols/sprite/parse.h"
#include "dissect/transport/http.h"
#include "dissect/transport/websocket_frame.h"

#define KEY "c3ByaXRlY2FwIGluaXRzLg=="

enum {
    SERVER_PORT = 8080,
    FIRST_CLIENT_PORT = 20000,
    CLIENT_PORTS = 40000,
    SEGMENT_BYTES = 60000,
};

static void send_buffer(TcpWriter *writer, Direction from, Buffer *bytes, Nanos *time)
{
    tcp_writer_send(writer, from, buffer_bytes(bytes), *time += MILLISECOND);
    bytes->size = 0;
}

/* A baseline is checked in, so it keeps no secret even under --show-secrets. */
static void add_packet(Buffer *out, const Protocol *protocol, const Packet *packet)
{
    Buffer masked = {};
    bool has_secret = protocol->hide_secrets && protocol->hide_secrets(packet, &masked);
    encode_websocket_frame(out, packet->text ? OPCODE_TEXT : OPCODE_BINARY,
                           has_secret ? buffer_bytes(&masked) : packet->bytes, nullptr);
    buffer_free(&masked);
}

static void add_endpoint(Buffer *out, const Endpoint *endpoint, uint16_t port, Nanos *time)
{
    static const uint8_t loopback[4] = {127, 0, 0, 1}, mask[4] = {1, 2, 3, 4};
    TcpWriter writer = {{socket_of_ipv4(loopback, SERVER_PORT), socket_of_ipv4(loopback, port)},
                        SEGMENT_BYTES,
                        emit_pcap_record,
                        out};
    Buffer bytes = {}, target = {};
    tcp_writer_connect(&writer, *time);
    url_add_encoded(&target, bytes_of_text(endpoint->path ? endpoint->path : "/"), false);
    encode_upgrade_request(&bytes, LITERAL("localhost"), buffer_bytes(&target), KEY, "");
    send_buffer(&writer, FROM_CLIENT, &bytes, time);
    encode_upgrade_response(
        &bytes, LITERAL(KEY),
        phrase(BASELINE_HEADER ": " BASELINE_VERSION "; %s\r\n", endpoint->protocol->name).text);
    send_buffer(&writer, FROM_SERVER, &bytes, time);
    if (endpoint->sprites_off) {
        encode_websocket_frame(&bytes, OPCODE_BINARY, SPRITES_OFF_PACKET, mask);
        send_buffer(&writer, FROM_CLIENT, &bytes, time);
    }
    FOR_EACH (packet, endpoint->packets) {
        add_packet(&bytes, endpoint->protocol, packet);
        send_buffer(&writer, FROM_SERVER, &bytes, time);
    }
    tcp_writer_close(&writer, FROM_CLIENT, *time);
    buffer_free(&bytes);
    buffer_free(&target);
}

void baseline_encode(Buffer *out, const Endpoint *endpoints, size_t count)
{
    Nanos time = 0;
    encode_pcap_header(out, LINK_RAW);
    for (size_t i = 0; i < count; i++)
        if (endpoints[i].packets.count)
            add_endpoint(out, &endpoints[i], (uint16_t)(FIRST_CLIENT_PORT + i % CLIENT_PORTS),
                         &time);
}
