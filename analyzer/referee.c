#include "analyzer/referee.h"

enum {
    MOST_HELD = 10000,
};

static void pass_on(Referee *referee, const Finding *finding)
{
    referee->outcome.by_severity[finding->severity]++;
    if (finding->connection)
        finding->connection->findings[finding->severity]++;
    if (referee->sink.finding)
        referee->sink.finding(referee->sink.context, finding);
}

static void pass_on_foreign(Referee *referee, Finding finding)
{
    if (referee->outcome.saw_game)
        finding.severity = SEVERITY_NOTE;
    pass_on(referee, &finding);
}

static void release_held(Referee *referee)
{
    FOR_EACH (finding, referee->held) {
        pass_on_foreign(referee, *finding);
        connection_release(finding->connection);
        free((void *)finding->text);
    }
    free(referee->held.items);
    memset(&referee->held, 0, sizeof referee->held);
}

static void look_at(Referee *referee, const Connection *connection)
{
    if (connection->game && !referee->outcome.saw_game) {
        referee->outcome.saw_game = true;
        release_held(referee);
    }
}

static void on_foreign_finding(Referee *referee, const Finding *finding)
{
    referee->foreign_by_code[finding->code]++;
    if (referee->outcome.saw_game || finding->severity == SEVERITY_NOTE ||
        referee->held.count == MOST_HELD) {
        pass_on_foreign(referee, *finding);
        return;
    }
    PUSH(referee->held, *finding);
    LAST(referee->held).text = memory_copy(bytes_of_text(finding->text));
    connection_retain(finding->connection);
}

static void on_finding(void *context, const Finding *finding)
{
    Referee *referee = context;
    FindingCode code = finding->code;
    if (!finding_concerns_game(finding)) {
        on_foreign_finding(referee, finding);
        return;
    }
    if (finding->connection)
        look_at(referee, finding->connection);
    referee->outcome.by_code[code]++;
    /* These may have hidden whole connections, which would have no gap to show for it. */
    referee->outcome.missing |= code == FINDING_CAPTURE_DAMAGED || code == FINDING_CAPTURE_DROPPED;
    pass_on(referee, finding);
}

static void on_packet(void *context, Connection *connection, const Packet *packet)
{
    Referee *referee = context;
    look_at(referee, connection);
    if (referee->latest != connection) {
        connection_release(referee->latest);
        referee->latest = connection_retain(connection);
    }
    if (referee->sink.packet)
        referee->sink.packet(referee->sink.context, connection, packet);
}

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    const Sink *sink = &((Referee *)context)->sink;
    sink->messages(sink->context, connection, packet, messages, count);
}

static void on_packet_done(void *context, Connection *connection, const Packet *packet)
{
    const Sink *sink = &((Referee *)context)->sink;
    sink->packet_done(sink->context, connection, packet);
}

static void on_map(void *context, Connection *connection, const Packet *packet, Map *map)
{
    const Sink *sink = &((Referee *)context)->sink;
    sink->map(sink->context, connection, packet, map);
}

static void on_init_ended(void *context, Connection *connection)
{
    const Sink *sink = &((Referee *)context)->sink;
    sink->init_ended(sink->context, connection);
}

static void on_closed(void *context, Connection *connection)
{
    Referee *referee = context;
    look_at(referee, connection);
    referee->outcome.connections++;
    referee->outcome.missing |= connection->game && connection->missing;
    if (referee->sink.closed)
        referee->sink.closed(referee->sink.context, connection);
}

Sink referee_sink(Referee *referee)
{
    const Sink *sink = &referee->sink;
    return (Sink){.context = referee,
                  .packet = on_packet,
                  .messages = sink->messages ? on_messages : NULL,
                  .packet_done = sink->packet_done ? on_packet_done : NULL,
                  .map = sink->map ? on_map : NULL,
                  .finding = on_finding,
                  .init_ended = sink->init_ended ? on_init_ended : NULL,
                  .closed = on_closed};
}

void referee_finish(Referee *referee)
{
    release_held(referee);
    for (size_t code = 0; code < FINDING_COUNT && !referee->outcome.saw_game; code++)
        referee->outcome.by_code[code] += referee->foreign_by_code[code];
    memset(referee->foreign_by_code, 0, sizeof referee->foreign_by_code);
    connection_release(referee->latest);
    referee->latest = NULL;
}
