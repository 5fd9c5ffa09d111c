/* The columns of the view's list of connections. */
#include "analyzer/store/row_sources.h"

#define CONNECTION_COLUMN(name, value)                                 \
    static Value name(const Row *row)                                  \
    {                                                                  \
        const Connection *connection = row->connection;                \
        [[maybe_unused]] const Traffic *traffic = connection->traffic; \
        return value;                                                  \
    }

CONNECTION_COLUMN(client, text_value(connection->client))
CONNECTION_COLUMN(server, text_value(connection->server))
CONNECTION_COLUMN(path, text_value(connection->path))
CONNECTION_COLUMN(protocol, text_value(connection_protocol_name(connection)))
CONNECTION_COLUMN(transport, text_value(connection_transport_name(connection)))
CONNECTION_COLUMN(start, integer_value(connection->first_time - row->start_time))
CONNECTION_COLUMN(duration, integer_value(connection->last_time - connection->first_time))
CONNECTION_COLUMN(packets, count_value(traffic[FROM_SERVER].count + traffic[FROM_CLIENT].count))
CONNECTION_COLUMN(server_bytes, count_value(traffic[FROM_SERVER].bytes))
CONNECTION_COLUMN(client_bytes, count_value(traffic[FROM_CLIENT].bytes))
CONNECTION_COLUMN(init_bytes,
                  connection->init.packets ? count_value(connection->init.bytes) : NO_VALUE)
CONNECTION_COLUMN(errors, count_value(connection->findings[SEVERITY_ERROR]))
CONNECTION_COLUMN(warnings, count_value(connection->findings[SEVERITY_WARNING]))
CONNECTION_COLUMN(findings, count_value(connection->findings[SEVERITY_ERROR] +
                                        connection->findings[SEVERITY_WARNING] +
                                        connection->findings[SEVERITY_NOTE]))
CONNECTION_COLUMN(is_open, integer_value(connection->open))

/* The server's mean bytes a second of play. */
static Value rate(const Row *row)
{
    const StoredConnection *stored = row->item;
    double mean = timeline_rates(&stored->rate, &(double){}, 1);
    return stored->rate.bytes.count > 1 ? count_value((uint64_t)mean) : NO_VALUE;
}

static const Column columns[] = {
    {"conn", KIND_NUMBER, column_conn},    {"path", KIND_TEXT, path},
    {"protocol", KIND_TEXT, protocol},     {"client", KIND_TEXT, client},
    {"server", KIND_TEXT, server},         {"start", KIND_TIME, start},
    {"duration", KIND_TIME, duration},     {"packets", KIND_COUNT, packets},
    {"bytes", KIND_SIZE, server_bytes},    {"client_bytes", KIND_SIZE, client_bytes},
    {"init_bytes", KIND_SIZE, init_bytes}, {"rate", KIND_SIZE, rate},
    {"findings", KIND_COUNT, findings},    {"errors", KIND_COUNT, errors},
    {"warnings", KIND_COUNT, warnings},    {"open", KIND_FLAG, is_open},
    {"transport", KIND_TEXT, transport},
};

const RowType connection_rows = {"connections", columns, COUNT_OF(columns)};
