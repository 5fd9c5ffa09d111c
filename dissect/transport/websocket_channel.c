#include "dissect/transport/websocket_channel.h"

#include "dissect/session/detection.h"

typedef struct {
    WebSocketChannel *channel;
    Direction from;
    bool in_step;
    Hunt *hunt;
} ChannelSide;

struct WebSocketChannel {
    Inlet *inlet;
    WebSocket *frames;
    ChannelSide sides[2]; /* by Direction */
};

Deflate deflate_of_response(const HttpHead *response)
{
    Bytes extensions = buffer_bytes(&response->handshake.extensions);
    return (Deflate){bytes_contain(extensions, "permessage-deflate"),
                     {[FROM_SERVER] = bytes_contain(extensions, "server_no_context_takeover"),
                      [FROM_CLIENT] = bytes_contain(extensions, "client_no_context_takeover")}};
}

static void lose_place(ChannelSide *side)
{
    side->in_step = false;
    session_lose(inlet_session(side->channel->inlet), (Loss){side->from, SIZE_UNKNOWN});
}

static void drop_hunt(ChannelSide *side)
{
    hunt_free(side->hunt);
    side->hunt = nullptr;
}

WebSocketChannel *websocket_channel_open(Inlet *inlet, const Upgrade *upgrade, Hunt *const hunts[2],
                                         Stamp stamp)
{
    session_upgrade(inlet_session(inlet), upgrade->protocol, stamp.time);
    inlet_connection(inlet)->may_deflate = upgrade->deflate.agreed;
    if (upgrade->fault.text[0])
        session_report(inlet_session(inlet), FINDING_WEBSOCKET_BAD_HANDSHAKE, place_at(stamp),
                       "browsers refuse the server's answer to the upgrade: %s",
                       upgrade->fault.text);
    WebSocketChannel *channel =
        dissector_connection_state(inlet->dissector, sizeof(WebSocketChannel));
    channel->inlet = inlet;
    channel->frames = websocket_new(inlet, upgrade->deflate);
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++) {
        ChannelSide *side = &channel->sides[from];
        *side = (ChannelSide){channel, from, true, hunts[from]};
        if (upgrade->in_step[from])
            drop_hunt(side);
        else
            lose_place(side);
    }
    if (upgrade->early_client_bytes.size)
        websocket_channel_feed(channel, FROM_CLIENT, upgrade->early_client_bytes, stamp);
    return channel;
}

static void replay_piece(void *context, Bytes bytes, Stamp stamp)
{
    const ChannelSide *side = context;
    websocket_channel_feed(side->channel, side->from, bytes, stamp);
}

void websocket_channel_resume(WebSocketChannel *channel, Direction from, const HuntResult *found)
{
    ChannelSide *side = &channel->sides[from];
    Hunt *hunt = side->hunt;
    assert(hunt && !side->in_step);
    side->hunt = nullptr;
    side->in_step = true;
    inlet_connection(channel->inlet)->guessed = true;
    websocket_resume(channel->frames, from, found->boundary);
    hunt_replay(hunt, found, replay_piece, side);
    hunt_free(hunt);
}

OUT_OF_LINE static void hunt_in(ChannelSide *side, Bytes bytes, Stamp stamp)
{
    if (!side->hunt)
        side->hunt = hunt_new(websocket_may_deflate(side->channel->frames));
    HuntResult found;
    if (hunt_feed(side->hunt, bytes, stamp, true, &found))
        websocket_channel_resume(side->channel, side->from, &found);
}

void websocket_channel_feed(WebSocketChannel *channel, Direction from, Bytes bytes, Stamp stamp)
{
    ChannelSide *side = &channel->sides[from];
    if (!side->in_step)
        hunt_in(side, bytes, stamp);
    else if (!websocket_feed(channel->frames, from, bytes, stamp))
        lose_place(side);
}

void websocket_channel_conclude(WebSocketChannel *channel, Direction from)
{
    Hunt *hunt = channel->sides[from].hunt;
    HuntResult found;
    if (hunt && hunt_conclude(hunt, true, &found))
        websocket_channel_resume(channel, from, &found);
}

void websocket_channel_skip(WebSocketChannel *channel, Direction from, uint64_t size)
{
    ChannelSide *side = &channel->sides[from];
    websocket_channel_conclude(channel, from);
    if (side->in_step && websocket_skip(channel->frames, from, size))
        return;
    drop_hunt(side);
    lose_place(side);
}

void websocket_channel_close(WebSocketChannel *channel, Stamp stamp)
{
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++) {
        websocket_channel_conclude(channel, from);
        drop_hunt(&channel->sides[from]);
    }
    websocket_close(channel->frames, stamp);
    free(channel);
}
