/* The headers of a WebSocket upgrade, and what a client must refuse in them (RFC 6455, 4.1). */
#pragma once

#include "dissect/base/text.h"

/* Of a request or a response. Zeroed, it has no headers. */
typedef struct {
    bool upgrades_to_websocket, connection_upgrades;
    Buffer key, accept;
    Buffer extensions, protocols; /* lists with commas */
} Handshake;

void handshake_add_header(Handshake *handshake, Bytes name, Bytes value);
void handshake_free(Handshake *handshake);

/* False, with the reason, for a 101 that browsers refuse. A request without a key is no browser's.
 */
bool handshake_is_sound(const Handshake *request, const Handshake *response, Phrase *why);

/* The part of that which holds in HTTP/2 and HTTP/3 too: extensions and subprotocols. */
bool handshake_choices_are_sound(const Handshake *request, const Handshake *response, Phrase *why);

/* The Sec-WebSocket-Accept for a key. */
Phrase handshake_accept(Bytes key);
