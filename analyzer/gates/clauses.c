#include "analyzer/gates/clauses.h"

#include "dissect/base/url.h"

Clause clause_new(unsigned line, const DissectOptions *choice, const GateRules *rules)
{
    Clause clause = {line, .rules = *rules};
    if (!choice)
        return clause;
    clause.connection = choice->connection;
    clause.audience = choice->audience;
    if (choice->path) {
        Buffer path = {};
        url_add_bare_path(&path, bytes_of_text(choice->path));
        clause.bare_path = (char *)buffer_text(&path);
    }
    return clause;
}

bool clause_takes(const Clause *clause, const Connection *connection)
{
    bool is_bot = connection->init.state == INIT_COMPLETE ? connection->init.sprites_off
                                                          : connection->sprites_off;
    return (!clause->connection || clause->connection == connection->id) &&
           (!clause->bare_path || bytes_is(connection_bare_path(connection), clause->bare_path)) &&
           clause->audience != (is_bot ? AUDIENCE_WITH_PIXELS : AUDIENCE_BOTS);
}

bool clauses_fail_on(const Clauses *clauses, const Finding *finding)
{
    bool is_taken = false;
    for (size_t i = 1; i < clauses->count; i++) {
        const Clause *clause = &clauses->items[i];
        if (finding->connection && !clause_takes(clause, finding->connection))
            continue;
        if (clause->rules.fails[finding->code])
            return true;
        is_taken = true;
    }
    return !is_taken && clauses->items[0].rules.fails[finding->code];
}

bool clauses_set_packet_limit(const Clauses *clauses, const Connection *connection)
{
    FOR_EACH (clause, *clauses)
        if (clause->sets_packet_limit && clause_takes(clause, connection))
            return true;
    return false;
}

void clauses_free(Clauses *clauses)
{
    FOR_EACH (clause, *clauses)
        free(clause->bare_path);
    free(clauses->items);
}
