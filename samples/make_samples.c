/* make-samples DIR: writes the sample captures. */
#include "analyzer/encode/sprite_messages.h"
#include "analyzer/encode/traffic.h"
#include "analyzer/os/files.h"
#include "dissect/transport/websocket_frame.h"
#include "samples/village.h"

enum {
    TICKS = 72,
    SEGMENT_BYTES = 16384,
};

static constexpr Nanos START = 1767268800 * SECOND;
#define KEY "c3ByaXRlY2FwIHNhbXBsZQ=="

typedef struct {
    Buffer pcap;
    Buffer packet; /* the next to be sent */
    Nanos now;
} Recording;

/* Sends and empties `recording->packet`, if there is one. */
static void send_frame(Recording *recording, TcpWriter *tcp, Direction from, uint8_t opcode)
{
    if (!recording->packet.size)
        return;
    Buffer frame = {};
    encode_websocket_frame(&frame, opcode, buffer_bytes(&recording->packet),
                           from == FROM_CLIENT ? (const uint8_t *)"\x37\xfa\x21\x3d" : nullptr);
    tcp_writer_send(tcp, from, buffer_bytes(&frame), recording->now += MILLISECOND / 4);
    buffer_free(&frame);
    buffer_free(&recording->packet);
}

static TcpWriter join(Recording *recording, uint16_t port, const char *target, VillageForm form)
{
    const uint8_t loopback[] = {127, 0, 0, 1};
    TcpWriter tcp = {{socket_of_ipv4(loopback, 8080), socket_of_ipv4(loopback, port)},
                     SEGMENT_BYTES,
                     emit_pcap_record,
                     &recording->pcap};
    Buffer request = {}, response = {};
    encode_upgrade_request(&request, LITERAL("localhost:8080"), bytes_of_text(target), KEY, "");
    encode_upgrade_response(&response, LITERAL(KEY), "");
    tcp_writer_connect(&tcp, recording->now);
    tcp_writer_send(&tcp, FROM_CLIENT, buffer_bytes(&request), recording->now += MILLISECOND);
    tcp_writer_send(&tcp, FROM_SERVER, buffer_bytes(&response), recording->now += MILLISECOND);
    buffer_free(&request);
    buffer_free(&response);

    if (form.sprites_off)
        encode_message(&recording->packet, &(Message){.type = sprite_type(SPRITE_SPRITES_OFF)});
    send_frame(recording, &tcp, FROM_CLIENT, OPCODE_BINARY);
    village_init(&recording->packet, form);
    send_frame(recording, &tcp, FROM_SERVER, OPCODE_BINARY);
    return tcp;
}

static void leave(Recording *recording, TcpWriter *tcp, Direction from, uint16_t code,
                  const char *reason)
{
    buffer_add_be(&recording->packet, code, 2);
    buffer_add_text(&recording->packet, reason);
    send_frame(recording, tcp, from, OPCODE_CLOSE);
    buffer_add_be(&recording->packet, CLOSE_NORMAL, 2);
    send_frame(recording, tcp, opposite(from), OPCODE_CLOSE);
    tcp_writer_close(tcp, FROM_CLIENT, recording->now);
}

static Nanos time_of_tick(uint32_t tick)
{
    return START + tick * SECOND / VILLAGE_TICKS_A_SECOND;
}

static void record_village(Recording *recording, bool encoded)
{
    static const char *const targets[] = {"/global", "/player?name=ada&token=not-a-real-secret",
                                          "/player?name=bot"};
    const VillageForm forms[] = {{encoded}, {encoded}, {encoded, .sprites_off = true}};
    TcpWriter clients[COUNT_OF(targets)];
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        clients[i] = join(recording, (uint16_t)(50001 + i), targets[i], forms[i]);
    for (uint32_t tick = 1; tick <= TICKS; tick++) {
        recording->now = time_of_tick(tick);
        for (size_t i = 0; i < COUNT_OF(clients); i++) {
            village_tick(&recording->packet, forms[i], tick);
            send_frame(recording, &clients[i], FROM_SERVER, OPCODE_BINARY);
            /* The first only watches, and the bot only walks. */
            if (i == 1 || (i == 2 && tick < 20))
                village_input(&recording->packet, tick);
            send_frame(recording, &clients[i], FROM_CLIENT, OPCODE_BINARY);
        }
    }
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        leave(recording, &clients[i], FROM_CLIENT, CLOSE_NORMAL, "");
}

static void add_faulty_sprite(Buffer *out, uint32_t tick)
{
    static const uint8_t pixels[4 * 4 * 4] = {0, 1, 2, 3, 4, 5, 6, 7};
    Bytes rgba = bytes_of(pixels, sizeof pixels), two_colors = bytes_head(rgba, 8);
    SpriteDefinition sprite = {(uint16_t)(400 + tick), 4, 4, ENCODING_DEFLATE};
    Buffer payload = {};
    if (tick == 3) {
        encode_zlib(&payload, rgba, 6);
        payload.data[payload.size - 1] ^= 1;
        sprite.label = LITERAL("lantern");
    } else if (tick == 6) {
        encode_zlib(&payload, bytes_head(rgba, 4 * 4 * 3), 6);
        sprite.label = LITERAL("signpost");
    } else if (tick == 9) {
        encode_indexed(&payload, two_colors, bytes_head(rgba, 4 * 4), 6);
        sprite.encoding = ENCODING_INDEXED;
        sprite.label = LITERAL("chicken");
    } else {
        encode_swap(&payload, 999, two_colors);
        sprite.encoding = ENCODING_SWAP;
        sprite.label = LITERAL("chicken dusk");
    }
    sprite.payload = buffer_bytes(&payload);
    encode_message(out,
                   &(Message){.type = sprite_type(SPRITE_DEFINE_ENCODED_SPRITE), .sprite = sprite});
    buffer_free(&payload);
}

static void record_malformed(Recording *recording)
{
    VillageForm form = {.encoded = true};
    TcpWriter viewer = join(recording, 50001, "/global", form);
    for (uint32_t tick = 1; tick <= VILLAGE_TICKS_A_SECOND; tick++) {
        Buffer *packet = &recording->packet;
        recording->now = time_of_tick(tick);
        encode_message(packet, &(Message){.type = sprite_type(SPRITE_DEFINE_OBJECT),
                                          .object = {.id = 500, .sprite = 310, .layer = 7}});
        village_tick(packet, form, tick);
        if (tick <= 12 && tick % 3 == 0)
            add_faulty_sprite(packet, tick);
        if (tick == 15)
            packet->size -= 5;
        if (tick == 18)
            buffer_add_byte(packet, 0x2a);
        send_frame(recording, &viewer, FROM_SERVER, OPCODE_BINARY);
    }
    leave(recording, &viewer, FROM_SERVER, 1011, "the village burnt down");
}

int main(int count, char **arguments)
{
    static const char *const names[] = {"village-0x01", "village-0x08", "malformed"};
    Error error = {"usage: make-samples DIR"};
    bool written = count == 2 && folder_make(arguments[1], &error);
    for (size_t i = 0; written && i < COUNT_OF(names); i++) {
        Recording recording = {.now = START};
        Buffer path = {};
        encode_pcap_header(&recording.pcap, LINK_RAW);
        if (i < 2)
            record_village(&recording, i == 1);
        else
            record_malformed(&recording);
        buffer_printf(&path, "%s/%s.pcap", arguments[1], names[i]);
        written = file_write(buffer_text(&path), buffer_bytes(&recording.pcap), &error);
        buffer_free(&path);
        buffer_free(&recording.pcap);
    }
    if (!written)
        fprintf(stderr, "make-samples: %s\n", error.text);
    return written ? 0 : 2;
}
