#include "dissect/session/inlet.h"

#include <inttypes.h>

#include "dissect/base/limits.h"
#include "dissect/base/text.h"
#include "dissect/base/url.h"
#include "dissect/session/shared.h"

Inlet *inlet_open(Dissector *dissector, Origin origin, Stamp stamp)
{
    Inlet *inlet = dissector_connection_state(dissector, sizeof(Inlet));
    *inlet = (Inlet){dissector, dissector->conveyor, session_open(dissector, origin, stamp)};
    return inlet;
}

static char *copy_unless_null(const char *text)
{
    return text ? memory_copy(bytes_of_text(text)) : nullptr;
}

Inlet *inlet_open_within(Inlet *carrier, Stamp stamp)
{
    const Connection *outer = inlet_connection(carrier);
    assert(outer->open);
    Inlet *inlet = inlet_open(carrier->dissector, outer->origin, stamp);
    Connection *inner = inlet_connection(inlet);
    inner->client = copy_unless_null(outer->client);
    inner->server = copy_unless_null(outer->server);
    inner->server_name = copy_unless_null(outer->server_name);
    inner->server_owner = outer->server_owner;
    inner->other_owner = outer->other_owner;
    inner->transport = outer->transport;
    inlet_session(inlet)->from_start = true;
    return inlet;
}

void inlet_close(Inlet *inlet)
{
    session_close(inlet_session(inlet));
    free(inlet);
}

Session *inlet_session(Inlet *inlet)
{
    dissector_settle(inlet->dissector);
    Connection *connection = inlet->busy_session->connection;
    connection->stream_bytes = inlet->stream_bytes;
    connection->ledger.received += inlet->received;
    connection->ledger.credited += inlet->credited;
    inlet->received = inlet->credited = 0;
    connection->last_time = GREATER(connection->last_time, inlet->last_time);
    connection->pings = inlet->pings;
    return inlet->busy_session;
}

static void handle_arrival(const void *event, Bytes bytes)
{
    const Arrival *arrival = event;
    session_packet(arrival->session, &(Packet){.bytes = bytes,
                                               .stamp = arrival->stamp,
                                               .wire_bytes = arrival->wire_bytes,
                                               .stream = arrival->stream,
                                               .sent_bytes = arrival->sent_bytes,
                                               .from = arrival->from,
                                               .boundary = arrival->boundary,
                                               .compression = arrival->compression,
                                               .text = arrival->text});
}

const EventType arrival_event = {sizeof(Arrival), handle_arrival};

void inlet_cut_off(Inlet *inlet, Direction from, uint64_t bytes)
{
    Session *session = inlet_session(inlet);
    Connection *connection = session->connection;
    if (from == FROM_CLIENT || !ended_by(&connection->end, FROM_SERVER))
        connection->ledger.cut_off += bytes;
}

void inlet_report_gap(Inlet *inlet, Direction from, uint64_t size, Stamp stamp)
{
    Session *session = inlet_session(inlet);
    session_report(session, FINDING_CAPTURE_GAP, place_at(stamp),
                   "%" PRIu64 " byte%s from the %s never reached the capture", size, plural(size),
                   direction_name(from));
}

void inlet_report_refused_upgrade(Inlet *inlet, Bytes target, int status, Stamp stamp)
{
    Session *session = inlet_session(inlet);
    Buffer path = {};
    url_add_bare_path(&path, url_parse(target).target);
    session_report(session, FINDING_WEBSOCKET_REFUSED, place_at(stamp),
                   "the server refused the upgrade to %s with status %d",
                   text_quote(buffer_bytes(&path)).text, status);
    buffer_free(&path);
}

void inlet_refuse_stream(Inlet *inlet, Stamp stamp)
{
    Session *session = inlet_session(inlet);
    session_miss(session, CAUSE_LIMIT);
    if (!session->told_of_streams)
        session_report(session, FINDING_LIMIT_STREAMS, place_at(stamp),
                       "more than %d streams are open, and further ones are not read",
                       LIMIT_STREAMS);
    session->told_of_streams = true;
}
