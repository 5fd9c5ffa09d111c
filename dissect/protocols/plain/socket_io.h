/* The text packets of Socket.IO 4, up to their JSON. */
#pragma once

#include "dissect/base/buffer.h"

typedef struct {
    bool is_event;
    uint32_t attachments; /* binary packets that follow, and belong to it */
    Bytes json;           /* no bytes if it has none */
} SocketIoPacket;

/* False if the text cannot be one. */
bool socket_io_read(Bytes text, SocketIoPacket *packet);

/* Whether the text is one that no other game would send. */
bool socket_io_is_evident(Bytes text);

/* Whether the client moves a session over from HTTP polling with this packet. */
bool socket_io_is_probe(Bytes text);

/* As a Protocol's `hide_secrets`, for the `sid` of a session. */
bool socket_io_hide_id(Bytes text, Buffer *masked);
