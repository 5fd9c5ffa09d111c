#include "analyzer/input/referee.h"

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

static bool concerns_game(const Referee *referee, const Finding *finding)
{
    const Connection *connection = finding->connection;
    return !connection || connection->game || account_is_game_server(referee->account, connection);
}

static void judge(Referee *referee, Finding finding)
{
    finding.foreign = !concerns_game(referee, &finding);
    if (finding.foreign)
        referee->foreign_by_code[finding.code]++;
    else
        referee->outcome.by_code[finding.code]++;
    if (finding.foreign && finding.severity == SEVERITY_ERROR)
        account_excuse(referee->account, finding.connection);
    if (finding.foreign && referee->outcome.saw_game)
        finding.severity = SEVERITY_NOTE;
    pass_on(referee, &finding);
}

static void release_held(Referee *referee)
{
    FOR_EACH (finding, referee->held) {
        judge(referee, *finding);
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

static void on_finding(void *context, const Finding *finding)
{
    Referee *referee = context;
    if (finding->connection)
        look_at(referee, finding->connection);
    if (referee->outcome.saw_game || finding->severity == SEVERITY_NOTE ||
        concerns_game(referee, finding) || referee->held.count == MOST_HELD) {
        judge(referee, *finding);
        return;
    }
    PUSH(referee->held, *finding);
    LAST(referee->held).text = memory_copy(bytes_of_text(finding->text));
    connection_retain(finding->connection);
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
    referee->outcome.balance = account_balance(referee->account);
    referee->outcome.missing = balance_has_missing(&referee->outcome.balance);
}
