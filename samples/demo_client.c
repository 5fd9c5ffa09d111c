#include "samples/demo_client.h"

#include <inttypes.h>

#include "analyzer/words/units.h"
#include "dissect/protocols/sprite/parse.h"
#include "dissect/transport/websocket_frame.h"
#include "samples/village.h"

/* Before the init, so that a bot's Sprites Off can arrive. */
static constexpr Nanos INIT_DELAY = 200 * MILLISECOND;

typedef struct {
    const DemoSettings *settings;
    Guest *guest;
    Buffer packet;
    VillageForm form;
    uint64_t pings;
} Client;

static void on_binary(void *context, Bytes payload)
{
    Client *client = context;
    SpriteReader reader = sprite_reader(payload, DIALECT_CLIENT);
    for (Message message; sprite_read(&reader, &message, 1);)
        client->form.sprites_off |= message.type->code == SPRITE_SPRITES_OFF;
}

static void send_packet(Client *client)
{
    guest_send(client->guest, OPCODE_BINARY, buffer_bytes(&client->packet));
}

static void pad_to(Client *client, double bytes, uint32_t tick)
{
    if ((double)client->guest->sent.bytes >= bytes)
        return;
    client->packet.size = 0;
    village_crowd(&client->packet, client->form, tick);
    while ((double)client->guest->sent.bytes < bytes && guest_is_playing(client->guest))
        send_packet(client);
}

static void play(Client *client)
{
    Guest *guest = client->guest;
    double bytes_a_tick = client->settings->megabits * 1e6 / 8 / VILLAGE_TICKS_A_SECOND;
    guest_listen(guest, clock_steady() + INIT_DELAY);
    village_init(&client->packet, client->form);
    send_packet(client);
    double init_bytes = (double)guest->sent.bytes;
    Nanos start = clock_steady();
    for (uint32_t tick = 1; tick <= client->settings->ticks; tick++) {
        guest_listen(guest, start + tick * SECOND / VILLAGE_TICKS_A_SECOND);
        if (!guest_is_playing(guest))
            break;
        if (tick % VILLAGE_TICKS_A_SECOND == 1)
            client->pings += guest_send(guest, OPCODE_PING, LITERAL("village"));
        client->packet.size = 0;
        village_tick(&client->packet, client->form, tick);
        send_packet(client);
        pad_to(client, init_bytes + bytes_a_tick * tick, tick);
    }
    guest_close(guest);
}

void demo_play(void *settings, Guest *guest)
{
    Client client = {settings, guest};
    client.form.encoded = client.settings->encoded;
    guest->on_binary = on_binary;
    guest->context = &client;
    play(&client);
    printf("{\"packets\":%" PRIu64 ",\"bytes\":%" PRIu64 ",\"pings\":%" PRIu64 ",\"pongs\":%" PRIu64
           ",\"client_packets\":%" PRIu64 ",\"client_bytes\":%" PRIu64 ",\"sprites_off\":%s}\n",
           guest->sent.count, guest->sent.bytes, client.pings, guest->pongs, guest->received.count,
           guest->received.bytes, client.form.sprites_off ? "true" : "false");
    fflush(stdout);
    buffer_free(&client.packet);
}
