#include "dissect/records/protocol.h"

const Protocol protocol_http = {.name = "http"};
const Protocol protocol_tls = {.name = "tls"};
const Protocol protocol_tcp = {.name = "tcp"};
const Protocol protocol_map = {.name = "map", .game = true};

/* Sprite v1 is the last game, because it takes whatever is left on a path that it knows. */
const Protocol *const packet_protocols[] = {
    &protocol_hytopia,   &protocol_sprite_v0, &protocol_bitscreen,
    &protocol_sprite_v1, &protocol_websocket, NULL,
};

const Protocol *protocol_by_name(Bytes name)
{
    const Protocol *const *protocol = packet_protocols;
    while (*protocol && !bytes_is(name, (*protocol)->name))
        protocol++;
    return *protocol;
}

const Protocol *protocol_detect(const Evidence *evidence)
{
    if (evidence->count == 0)
        return NULL;
    const Protocol *const *protocol = packet_protocols;
    while (*protocol && !((*protocol)->probe && (*protocol)->probe(evidence)))
        protocol++;
    return *protocol;
}
