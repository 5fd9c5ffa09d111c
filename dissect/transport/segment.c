#include "dissect/transport/segment.h"

#include <arpa/inet.h>

#include "dissect/base/hash.h"

Owner socket_owner(const Socket *socket)
{
    return hash_bytes(bytes_of(socket->address, sizeof socket->address), socket->port);
}

bool socket_is_ipv4(const Socket *socket)
{
    return bytes_start_with(bytes_of(socket->address, sizeof socket->address), IPV4_PREFIX);
}

Socket socket_of_ipv4(const uint8_t address[4], uint16_t port)
{
    Socket socket = {.port = port};
    socket_set_ipv4(&socket, address);
    return socket;
}

/* "127.0.0.1:80" or "[::1]:80". */
static Phrase socket_text(const Socket *socket)
{
    char address[INET6_ADDRSTRLEN];
    if (socket_is_ipv4(socket))
        return phrase(
            "%s:%u",
            inet_ntop(AF_INET, socket->address + IPV4_PREFIX.size, address, sizeof address),
            socket->port);
    return phrase("[%s]:%u", inet_ntop(AF_INET6, socket->address, address, sizeof address),
                  socket->port);
}

Inlet *inlet_open_between(Dissector *dissector, const Socket *server, const Socket *client,
                          Stamp stamp)
{
    Inlet *inlet = inlet_open(dissector, ORIGIN_CAPTURE, stamp);
    Connection *connection = inlet_connection(inlet);
    connection->server_owner = socket_owner(server);
    connection->server = memory_copy(bytes_of_text(socket_text(server).text));
    connection->client = memory_copy(bytes_of_text(socket_text(client).text));
    return inlet;
}
