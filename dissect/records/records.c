#include "dissect/records/records.h"

#include "dissect/records/protocol.h"

Connection *connection_retain(Connection *connection)
{
    if (connection)
        connection->references++;
    return connection;
}

void connection_release(Connection *connection)
{
    if (!connection || --connection->references > 0)
        return;
    free(connection->client);
    free(connection->server);
    free(connection->path);
    free(connection->bare_path);
    free(connection->server_name);
    tallies_free(&connection->messages);
    free(connection);
}

Bytes connection_bare_path(const Connection *connection)
{
    return connection->bare_path ? bytes_of_text(connection->bare_path) : NO_BYTES;
}

const char *transport_name(Transport transport)
{
    static const char *const names[] = {"tcp", "tls", "http"};
    return names[transport];
}

const char *connection_protocol_name(const Connection *connection)
{
    const char *name = connection->protocol->name;
    return name ? name : transport_name(connection->transport);
}
