#include "analyzer/input/referee.h"

enum {
    MOST_HELD = 10000,
};

static void pass_on(Referee *referee, const Finding *finding)
{
    referee->outcome.by_severity[finding->severity]++;
    if (finding->connection)
        finding->connection->findings[finding->severity]++;
    sink_finding(&referee->sink, finding);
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

static void on_packet(void *context, Connection *connection, const Packet *)
{
    Referee *referee = context;
    look_at(referee, connection);
    if (referee->latest != connection) {
        connection_release(referee->latest);
        referee->latest = connection_retain(connection);
    }
}

static void on_closed(void *context, Connection *connection)
{
    Referee *referee = context;
    look_at(referee, connection);
    referee->outcome.connections++;
    referee->outcome.saw_plain |= !connection->game && connection->traffic[FROM_SERVER].count > 0;
}

Sink referee_sink(Referee *referee)
{
    return (Sink){.context = referee,
                  .packet = on_packet,
                  .finding = on_finding,
                  .closed = on_closed,
                  .next = &referee->sink,
                  .holds_findings = true};
}

void referee_finish(Referee *referee)
{
    release_held(referee);
    for (size_t code = 0; code < FINDING_COUNT && !referee->outcome.saw_game; code++)
        referee->outcome.by_code[code] += referee->foreign_by_code[code];
    memset(referee->foreign_by_code, 0, sizeof referee->foreign_by_code);
    connection_release(referee->latest);
    referee->latest = nullptr;
    referee->outcome.balance = account_balance(referee->account);
    referee->outcome.missing = balance_has_missing(&referee->outcome.balance);
}
