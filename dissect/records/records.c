#include "dissect/records/records.h"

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
    free(connection->messages);
    free(connection);
}

Bytes connection_bare_path(const Connection *connection)
{
    return connection->bare_path ? bytes_of_text(connection->bare_path) : NO_BYTES;
}
