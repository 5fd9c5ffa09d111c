#include "samples/demo_client.h"

#include <inttypes.h>
#include <poll.h>
#include <time.h>

#include "analyzer/encode/traffic.h"
#include "dissect/base/limits.h"
#include "dissect/protocols/sprite/parse.h"
#include "dissect/transport/websocket_frame.h"
#include "samples/village.h"

/* For a request, for the answer to a close, and for a slow reader past the server's end. */
#define PATIENCE (2 * SECOND)
/* Before the init, so that a bot's Sprites Off can arrive. */
#define INIT_DELAY (200 * MILLISECOND)

enum {
    MOST_INPUT_BYTES = MIB
};

typedef struct {
    const DemoSettings *settings;
    int socket;
    BIO *stream;
    Buffer input, packet, frame;
    VillageForm form;
    bool gone, said_close;
    Tally sent, received;
    uint64_t pings, pongs;
} Client;

Nanos demo_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* After a read or write that did nothing. False if there is no use in trying again. */
static bool await_socket(Client *client, Nanos deadline)
{
    Nanos left = deadline - demo_clock();
    client->gone |= !BIO_should_retry(client->stream);
    if (client->gone || left <= 0)
        return false;
    struct pollfd watch = {client->socket, BIO_should_write(client->stream) ? POLLOUT : POLLIN};
    poll(&watch, 1, (int)LESSER(left / MILLISECOND + 1, 100));
    return true;
}

static bool send_all(Client *client, Bytes bytes)
{
    while (bytes.size && !client->gone) {
        size_t count = 0;
        if (BIO_write_ex(client->stream, bytes.data, bytes.size, &count))
            bytes = bytes_skip(bytes, count);
        else if (!await_socket(client, client->settings->end + PATIENCE))
            client->gone = true;
    }
    return !bytes.size;
}

static bool receive_some(Client *client, Nanos deadline)
{
    size_t count = 0;
    client->gone |= client->input.size > MOST_INPUT_BYTES;
    while (!BIO_read_ex(client->stream, buffer_room(&client->input, 4096), 4096, &count))
        if (!await_socket(client, deadline))
            return false;
    client->input.size += count;
    return !client->gone;
}

static bool send_frame(Client *client, uint8_t opcode, Bytes payload)
{
    client->frame.size = 0;
    encode_websocket_frame(&client->frame, opcode, payload, NULL);
    return send_all(client, buffer_bytes(&client->frame));
}

static void send_packet(Client *client)
{
    if (send_frame(client, OPCODE_BINARY, buffer_bytes(&client->packet))) {
        client->sent.count++;
        client->sent.bytes += client->packet.size;
    }
}

static void take_frame(Client *client, const FrameHeader *frame, Bytes payload)
{
    client->pongs += frame->opcode == OPCODE_PONG;
    client->said_close |= frame->opcode == OPCODE_CLOSE;
    if (frame->opcode == OPCODE_PING)
        send_frame(client, OPCODE_PONG, payload);
    if (frame_is_control(frame))
        return;
    client->received.count += frame->final;
    client->received.bytes += payload.size;
    SpriteReader reader = sprite_reader(payload, DIALECT_CLIENT);
    for (Message message; frame->opcode == OPCODE_BINARY && sprite_read(&reader, &message, 1);)
        client->form.sprites_off |= message.type->code == SPRITE_SPRITES_OFF;
}

static void listen_until(Client *client, Nanos deadline)
{
    do {
        FrameHeader frame;
        while (frame_header_read(buffer_bytes(&client->input), &frame) &&
               frame.length <= client->input.size - frame.header_size) {
            uint8_t *payload = client->input.data + frame.header_size;
            frame_apply_mask(payload, frame.length, frame.mask, 0);
            take_frame(client, &frame, bytes_of(payload, frame.length));
            buffer_drop_front(&client->input, frame.header_size + frame.length);
        }
    } while (!client->said_close && demo_clock() < deadline + PATIENCE &&
             receive_some(client, deadline));
}

static bool upgrade(Client *client)
{
    Nanos deadline = demo_clock() + PATIENCE;
    while (!bytes_contain(buffer_bytes(&client->input), "\r\n\r\n"))
        if (!receive_some(client, deadline))
            return false;
    Bytes rest = buffer_bytes(&client->input), key = NO_BYTES;
    for (Bytes line; (line = text_trim(bytes_split(&rest, '\n'))).size;)
        if (text_equal_fold(bytes_split(&line, ':'), "sec-websocket-key"))
            key = text_trim(line);
    if (key.size)
        encode_upgrade_response(&client->frame, key, "");
    else
        buffer_add_text(&client->frame, "HTTP/1.1 426 Upgrade Required\r\nUpgrade: websocket\r\n"
                                        "Content-Length: 0\r\n\r\n");
    buffer_drop_front(&client->input, client->input.size - rest.size);
    return send_all(client, buffer_bytes(&client->frame)) && key.size;
}

static bool is_playing(const Client *client)
{
    return !client->gone && !client->said_close && demo_clock() < client->settings->end;
}

static void pad_to(Client *client, double bytes, uint32_t tick)
{
    if ((double)client->sent.bytes >= bytes)
        return;
    client->packet.size = 0;
    village_crowd(&client->packet, client->form, tick);
    while ((double)client->sent.bytes < bytes && is_playing(client))
        send_packet(client);
}

static void play(Client *client)
{
    double bytes_a_tick = client->settings->megabits * 1e6 / 8 / VILLAGE_TICKS_A_SECOND;
    listen_until(client, demo_clock() + INIT_DELAY);
    village_init(&client->packet, client->form);
    send_packet(client);
    double init_bytes = (double)client->sent.bytes;
    Nanos start = demo_clock();
    for (uint32_t tick = 1; tick <= client->settings->ticks; tick++) {
        listen_until(client, start + tick * SECOND / VILLAGE_TICKS_A_SECOND);
        if (!is_playing(client))
            break;
        if (tick % VILLAGE_TICKS_A_SECOND == 1)
            client->pings += send_frame(client, OPCODE_PING, LITERAL("village"));
        client->packet.size = 0;
        village_tick(&client->packet, client->form, tick);
        send_packet(client);
        pad_to(client, init_bytes + bytes_a_tick * tick, tick);
    }
    send_frame(client, OPCODE_CLOSE, LITERAL("\x03\xe8"));
    listen_until(client, demo_clock() + PATIENCE);
}

void demo_serve(int socket, const DemoSettings *settings)
{
    Client client = {settings, socket, memory_checked(BIO_new_socket(socket, BIO_CLOSE)),
                     .form = {settings->encoded}};
    if (settings->tls)
        client.stream = BIO_push(memory_checked(BIO_new_ssl(settings->tls, 0)), client.stream);
    if (upgrade(&client)) {
        play(&client);
        printf("{\"packets\":%" PRIu64 ",\"bytes\":%" PRIu64 ",\"pings\":%" PRIu64
               ",\"pongs\":%" PRIu64 ",\"client_packets\":%" PRIu64 ",\"client_bytes\":%" PRIu64
               ",\"sprites_off\":%s}\n",
               client.sent.count, client.sent.bytes, client.pings, client.pongs,
               client.received.count, client.received.bytes,
               client.form.sprites_off ? "true" : "false");
        fflush(stdout);
    }
    BIO_free_all(client.stream);
    buffer_free(&client.input);
    buffer_free(&client.packet);
    buffer_free(&client.frame);
}
