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
    spread_free(&connection->gaps);
    id_table_clear(&connection->names);
    free(connection);
}

Bytes connection_bare_path(const Connection *connection)
{
    return connection->bare_path ? bytes_of_text(connection->bare_path) : NO_BYTES;
}

static const struct {
    const char *name;
    bool has_packets;
} transports[] = {
    [TRANSPORT_TCP] = {"tcp"},
    [TRANSPORT_TLS] = {"tls"},
    [TRANSPORT_QUIC] = {"quic"},
    [TRANSPORT_HTTP] = {"http"},
    [TRANSPORT_MULTIPLEXED_HTTP] = {"http"},
    [TRANSPORT_WEBSOCKET] = {"websocket", true},
    [TRANSPORT_WEBSOCKET_H2] = {"websocket-h2", true},
    [TRANSPORT_WEBSOCKET_H3] = {"websocket-h3", true},
    [TRANSPORT_WEBTRANSPORT] = {"webtransport", true},
};

const char *transport_name(Transport transport)
{
    return transports[transport].name;
}

const char *connection_transport_name(const Connection *connection)
{
    return transports[connection->transport].has_packets ? transport_name(connection->transport)
                                                         : nullptr;
}

const char *connection_protocol_name(const Connection *connection)
{
    const char *name = connection->protocol->name;
    return name ? name : transport_name(connection->transport);
}

const char *compression_name(unsigned compression)
{
    static const char *const names[] = {nullptr, "permessage-deflate", "gzip",
                                        "gzip and permessage-deflate"};
    assert(compression < COUNT_OF(names));
    return names[compression];
}

const char *notation_name(Notation notation)
{
    static const char *const names[NOTATION_COUNT] = {nullptr, "json", "msgpack", "socket.io"};
    return names[notation];
}

double connection_play_rate(const Connection *connection)
{
    uint64_t bytes = connection->traffic[FROM_SERVER].sent_bytes - connection->init.sent_bytes;
    if (connection->init.state == INIT_NONE) { /* the tallies leave out what would be one */
        Cost all = tallies_total(&connection->messages);
        bytes -= LESSER(all.sent_bytes - all.play_bytes, bytes);
    }
    Nanos time = connection_play_time(connection);
    return time ? (double)bytes * SECOND / (double)time : 0;
}
