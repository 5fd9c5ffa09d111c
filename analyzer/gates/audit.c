#include "analyzer/gates/audit.h"

#include <inttypes.h>

#include "analyzer/picture/labels.h"
#include "analyzer/report/culprits.h"
#include "analyzer/report/rate.h"
#include "analyzer/words/units.h"
#include "dissect/map/chunk_messages.h"
#include "dissect/records/protocol.h"

static constexpr Nanos LONGEST_INIT_REST = 5 * SECOND;

/* One check on one connection. */
typedef struct {
    uint64_t worst, times; /* `times` counts what was over the limit, or matched */
    Buffer place;          /* of the worst, in words */
    Totals *behind;        /* what the init, the packet or the second is made of */
    Buffer culprits;       /* of the worst, in words */
    bool is_worst;         /* `behind` is of the worst, and not yet put into words */
    Bytes largest_kind;    /* the name or type of the largest of those messages, without sprites */
    uint32_t largest_size;
    bool collecting;
} Score;

typedef struct {
    Score *scores; /* by check */
    size_t score_count;
    Rate rate;
    Nanos init_lost_time;
    Nanos last_play_time, last_silence; /* since then, up to the client's latest packet */
    uint32_t clock_steps;
    bool saw_play;
} Watch;

const char *check_name(CheckKind kind)
{
    static const char *const names[] = {"--max-init", "--max-packet", "--max-sprite", "--max-rate",
                                        "--max-gap",  "--require",    "--deny"};
    return names[kind];
}

static Totals *totals_behind(const Check *check, Score *score)
{
    if (!score->behind) {
        totals_init(score->behind = NEW(Totals));
        score->behind->is_window = check->kind != CHECK_INIT;
    }
    return score->behind;
}

static void free_score(Score *score)
{
    if (score->behind)
        totals_free(score->behind);
    free(score->behind);
    buffer_free(&score->place);
    buffer_free(&score->culprits);
}

static void clear_watch(void *state)
{
    Watch *watch = state;
    for (size_t i = 0; i < watch->score_count; i++)
        free_score(&watch->scores[i]);
    free(watch->scores);
    rate_free(&watch->rate);
}

static Watch *watch_of(Audit *audit, Connection *connection)
{
    static const SlotType type = {sizeof(Watch), clear_watch};
    Watch *watch = slots_obtain(&connection->sink_states, audit, &type);
    if (!watch->scores) {
        watch->scores = memory_zeroed(audit->checks.count, sizeof *watch->scores);
        watch->score_count = audit->checks.count;
    }
    return watch;
}

/* Called before the window moves on from the worst. */
static void describe_worst(Score *score, const Connection *connection)
{
    if (!score->is_worst || !score->behind)
        return;
    score->is_worst = false;
    score->culprits.size = 0;
    if (connection->protocol->has_sprites)
        name_culprits(&score->culprits, score->behind, "; it goes to ");
    else if (score->largest_size)
        buffer_printf(&score->culprits, "; the largest message is %s (%s uncompressed)",
                      text_quote(score->largest_kind).text, format_size(score->largest_size).text);
}

/* Returns whether this is the worst so far and over the limit, so that its place is wanted. */
static bool measure(const Check *check, Score *score, uint64_t bytes)
{
    bool worst = bytes > score->worst && bytes > check->limit;
    score->worst = GREATER(score->worst, bytes);
    score->times += bytes > check->limit;
    if (worst)
        score->place.size = 0;
    return worst;
}

static void measure_packet(const Check *check, Score *score, const Packet *packet)
{
    score->collecting = measure(check, score, packet->bytes.size);
    if (!score->collecting)
        return;
    buffer_printf(&score->place, "packet %" PRIu64, packet->number);
    totals_slide(totals_behind(check, score), packet->number);
    score->largest_size = 0;
    score->is_worst = true;
}

static void measure_rate(const Check *check, Score *score, Rate *rate, const Connection *connection,
                         const Packet *packet)
{
    if (measure(check, score, rate_add(rate, connection, packet))) {
        buffer_printf(&score->place, "the second up to packet %" PRIu64, packet->number);
        score->is_worst = true;
    } else {
        describe_worst(score, connection);
    }
    totals_slide(totals_behind(check, score), rate_first_packet(rate));
    score->collecting = true;
}

/* Where the start of an init was lost, its rest would pass for a burst of play. */
static bool may_be_init(Watch *watch, const Connection *connection, const Packet *packet)
{
    if (packet->init || connection->init.state == INIT_OPEN)
        return true;
    if (connection->init.state != INIT_INCOMPLETE || watch->saw_play)
        return false;
    if (!watch->init_lost_time)
        watch->init_lost_time = packet->stamp.time;
    return packet->stamp.time - watch->init_lost_time < LONGEST_INIT_REST;
}

/* A server that falls silent for good leaves no gap between two packets. A client that goes on
 * sending shows that it was still there. */
static void follow_silence(Watch *watch, const Connection *connection, const Packet *packet)
{
    if (packet->from == FROM_SERVER) {
        watch->last_play_time = packet->stamp.time;
        watch->clock_steps = connection->clock_steps;
        watch->last_silence = 0;
    } else if (watch->saw_play && watch->clock_steps == connection->clock_steps &&
               connection->end.how == END_OPEN) {
        watch->last_silence = GREATER(packet->stamp.time - watch->last_play_time, 0);
    }
}

static void on_packet(void *context, Connection *connection, const Packet *packet)
{
    Audit *audit = context;
    if (!connection->game)
        return;
    Watch *watch = watch_of(audit, connection);
    bool is_play =
        packet->from == FROM_SERVER && !packet->raw && !may_be_init(watch, connection, packet);
    watch->saw_play |= is_play;
    follow_silence(watch, connection, packet);
    for (size_t i = 0; i < audit->checks.count; i++) {
        const Check *check = &audit->checks.items[i];
        Score *score = &watch->scores[i];
        score->collecting = check->kind == CHECK_INIT && packet->init;
        score->is_worst |= score->collecting;
        if (check->kind == CHECK_PACKET)
            measure_packet(check, score, packet);
        if (check->kind == CHECK_RATE && is_play && !connection->untimed)
            measure_rate(check, score, &watch->rate, connection, packet);
    }
}

static void check_message(const Check *check, Score *score, const Row *row)
{
    const Message *message = row->message;
    if (check->kind == CHECK_SPRITE && message_defines_sprite(message) &&
        measure(check, score, message->size))
        buffer_printf(&score->place, "sprite %u %s in packet %" PRIu64, message->sprite.id,
                      text_quote(message->sprite.label).text, row->packet->number);
    if (check->filter && filter_matches(check->filter, row) && score->times++ == 0) {
        message_summarize(row->scratch, message, row->label);
        buffer_printf(&score->place, "packet %" PRIu64 ", offset %" PRIu32 ": %s ",
                      row->packet->number, message->offset, message->type->name);
        text_escape(&score->place, bytes_head(buffer_bytes(row->scratch), 100));
    }
}

static void collect(const Check *check, Score *score, Connection *connection, const Packet *packet,
                    const Message *messages, size_t count)
{
    if (!score->collecting) {
        if (check->kind == CHECK_PACKET || check->kind == CHECK_RATE)
            totals_learn_labels(totals_behind(check, score), connection, messages, count);
        return;
    }
    totals_add_messages(totals_behind(check, score), connection, packet, messages, count);
    for (size_t i = 0; i < count && !connection->protocol->has_sprites; i++) {
        if (messages[i].size > score->largest_size) {
            score->largest_size = messages[i].size;
            score->largest_kind =
                packet->name ? packet->name->text : bytes_of_text(messages[i].type->name);
        }
    }
}

static bool looks_at_each_message(const Audit *audit)
{
    FOR_EACH (check, audit->checks)
        if (check->filter || check->kind == CHECK_SPRITE)
            return true;
    return false;
}

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Audit *audit = context;
    if (!connection->game)
        return;
    Watch *watch = watch_of(audit, connection);
    Row row = {.start_time = run_start_time(*audit->run),
               .connection = connection,
               .packet = packet,
               .field_paths = &audit->field_paths,
               .scratch = &audit->scratch};
    for (size_t i = 0; i < audit->checks.count; i++)
        collect(&audit->checks.items[i], &watch->scores[i], connection, packet, messages, count);
    if (!looks_at_each_message(audit))
        return;
    for (row.message = messages; row.message < messages + count; row.message++) {
        row.label = labels_follow(connection, row.message);
        for (size_t i = 0; i < audit->checks.count; i++)
            check_message(&audit->checks.items[i], &watch->scores[i], &row);
    }
}

typedef struct {
    Audit *audit;
    Connection *connection;
    const Packet *packet;
} ChunkVisit;

static void on_chunk(void *context, const Message *chunk)
{
    const ChunkVisit *visit = context;
    on_messages(visit->audit, visit->connection, visit->packet, chunk, 1);
}

static void on_map(void *context, Connection *connection, const Packet *packet, Map *map)
{
    map_visit_chunks(map, on_chunk, &(ChunkVisit){context, connection, packet});
}

static bool applies(const Check *check, const Watch *watch, const Connection *connection)
{
    switch (check->kind) {
    case CHECK_INIT:
        return connection->init.state != INIT_NONE || connection->origin == ORIGIN_FILE;
    case CHECK_PACKET:
        return check->is_proxy_limit ? connection->protocol->has_proxy_limit
                                     : connection->traffic[FROM_SERVER].count > 0;
    case CHECK_SPRITE:
        return connection->protocol->has_sprites;
    case CHECK_RATE:
        return watch->saw_play;
    case CHECK_GAP:
        return watch->saw_play && (connection->gaps.count || connection->untimed);
    default:
        return connection->protocol->game &&
               (connection->traffic[FROM_SERVER].count || connection->traffic[FROM_CLIENT].count);
    }
}

static bool is_all_seen(const Check *check, const Watch *watch, const Connection *connection)
{
    if (check->kind == CHECK_RATE && (connection->untimed || watch->rate.stepped_at))
        return false;
    if (check->kind == CHECK_GAP && (connection->untimed || connection->gap_at_step))
        return false;
    return connection->init.state != INIT_INCOMPLETE &&
           (check->kind == CHECK_INIT || !connection->missing);
}

/* These two return whether the check is broken, and then have added how. */
static bool judge_rule(Check *check, Score *score, bool all_seen, Buffer *out)
{
    check->worst += score->times;
    if (check->kind == CHECK_REQUIRE) {
        buffer_printf(out, "no message matches --require %s", check->expression);
        return score->times == 0 && all_seen;
    }
    buffer_printf(out, "%s message%s --deny %s, first in %s", format_count(score->times).text,
                  score->times == 1 ? " matches" : "s match", check->expression,
                  buffer_text(&score->place));
    return score->times > 0;
}

/* What only the end of a connection can tell. */
static void measure_at_close(const Check *check, Score *score, const Connection *connection)
{
    const Traffic *sent = &connection->traffic[FROM_SERVER];
    bool is_file = connection->origin == ORIGIN_FILE;
    if (check->kind == CHECK_INIT &&
        measure(check, score, is_file ? sent->bytes : connection->init.bytes))
        buffer_add_text(&score->place, connection->init.state == INIT_INCOMPLETE
                                           ? "what was captured of the init"
                                           : "the init");
    if (check->kind == CHECK_PACKET && sent->largest > score->worst &&
        measure(check, score, sent->largest)) {
        buffer_add_text(&score->place,
                        is_file ? "the file" : "a packet that was not captured whole");
        score->culprits.size = 0;
    }
}

static bool judge_budget(Check *check, Score *score, const Connection *connection, Buffer *out)
{
    describe_worst(score, connection);
    measure_at_close(check, score, connection);
    check->worst = GREATER(check->worst, score->worst);
    if (score->times == 0)
        return false;
    buffer_printf(out, "%s is %s bytes, over %s %s", buffer_text(&score->place),
                  format_count(score->worst).text, check_name(check->kind),
                  format_count(check->limit).text);
    if (score->times > 1 && check->kind != CHECK_RATE)
        buffer_printf(out, " (as %s %s more)", score->times == 2 ? "is" : "are",
                      format_count(score->times - 1).text);
    buffer_add(out, buffer_bytes(&score->culprits));
    return true;
}

static bool judge_gaps(Check *check, Nanos last_silence, const Connection *connection, Buffer *out)
{
    uint64_t longest = GREATER(connection->gaps.largest, (uint64_t)last_silence);
    check->worst = GREATER(check->worst, longest);
    Phrase when = longest > connection->gaps.largest
                      ? phrase("after its last packet")
                      : phrase("before packet %" PRIu64, connection->after_longest_gap);
    buffer_printf(out, "the server is silent for %s %s, over --max-gap %s",
                  format_duration((Nanos)longest).text, when.text,
                  format_duration((Nanos)check->limit).text);
    return longest > check->limit;
}

static void start_sentence(Buffer *out, const Connection *connection)
{
    out->size = 0;
    buffer_printf(out, "conn %" PRIu32 "%s", connection->id, connection->path ? " " : "");
    text_escape(out, bytes_head(connection_bare_path(connection), 100));
    buffer_add_text(out, ": ");
}

static Phrase line_of(const Audit *audit, const Check *check)
{
    unsigned line = audit->clauses.items[check->clause].line;
    return line ? phrase("line %u: ", line) : (Phrase){""};
}

static bool is_subject(const Audit *audit, const Check *check, const Connection *connection)
{
    if (check->is_proxy_limit)
        return !clauses_set_packet_limit(&audit->clauses, connection);
    return clause_takes(&audit->clauses.items[check->clause], connection);
}

static void judge(Audit *audit, Check *check, Score *score, const Watch *watch,
                  const Connection *connection)
{
    bool all_seen = is_all_seen(check, watch, connection);
    Buffer sentence = {};
    start_sentence(&sentence, connection);
    check->connections++;
    check->partly_seen += !all_seen && !connection_left_init(connection);
    bool is_broken;
    if (check->filter)
        is_broken = judge_rule(check, score, all_seen, &sentence);
    else if (check->kind == CHECK_GAP)
        is_broken = judge_gaps(check, all_seen ? watch->last_silence : 0, connection, &sentence);
    else
        is_broken = judge_budget(check, score, connection, &sentence);
    check->breaches += is_broken;
    if (is_broken)
        verdict_fault(&audit->verdict, "%s%s", line_of(audit, check).text, buffer_text(&sentence));
    buffer_free(&sentence);
}

static bool has_check(const Audit *audit, CheckKind kind, const Connection *connection)
{
    FOR_EACH (check, audit->checks)
        if (check->kind == kind && is_subject(audit, check, connection))
            return true;
    return false;
}

/* What the checks could not see although no traffic is missing, which the run's account tells. */
static void tell_of_unseen(Audit *audit, const Watch *watch, const Connection *connection)
{
    const Init *init = &connection->init;
    Buffer sentence = {};
    start_sentence(&sentence, connection);
    size_t start = sentence.size;
    if (init->state == INIT_INCOMPLETE && !init->stops_short && !connection->missing)
        buffer_add_text(&sentence, "it stops before its init is known to be over");
    else if (watch->saw_play && connection->untimed && has_check(audit, CHECK_RATE, connection))
        buffer_add_text(&sentence, "its packets were recorded without times, so it has no rate");
    else if (watch->saw_play && (connection->untimed || connection->gap_at_step) &&
             has_check(audit, CHECK_GAP, connection))
        buffer_add_text(&sentence,
                        "the recording's times are missing or step back, so some gaps are unknown");
    else if (watch->rate.stepped_at && has_check(audit, CHECK_RATE, connection))
        buffer_printf(&sentence,
                      "the recording's clock steps back at packet %" PRIu64
                      ", so that second has no rate",
                      watch->rate.stepped_at);
    if (sentence.size > start)
        verdict_unseen(&audit->verdict, "%s", buffer_text(&sentence));
    buffer_free(&sentence);
}

static void on_closed(void *context, Connection *connection)
{
    Audit *audit = context;
    if (!connection->game)
        return;
    Watch *watch = watch_of(audit, connection);
    FOR_EACH (clause, audit->clauses)
        clause->connections += clause_takes(clause, connection);
    for (size_t i = 0; i < audit->checks.count; i++) {
        Check *check = &audit->checks.items[i];
        if (is_subject(audit, check, connection) && applies(check, watch, connection))
            judge(audit, check, &watch->scores[i], watch, connection);
    }
    tell_of_unseen(audit, watch, connection);
}

static void on_finding(void *context, const Finding *finding)
{
    Audit *audit = context;
    Sink groups = finding_groups_sink(&audit->findings);
    if (clauses_fail_on(&audit->clauses, finding))
        sink_finding(&groups, finding);
}

Sink audit_sink(Audit *audit)
{
    audit->findings = finding_groups_new(false);
    return (Sink){.context = audit,
                  .finding = on_finding,
                  .packet = on_packet,
                  .messages = on_messages,
                  .map = on_map,
                  .closed = on_closed,
                  .takes_runs = !looks_at_each_message(audit)};
}

void audit_conclude(Audit *audit, const InputOptions *input)
{
    const Outcome *outcome = run_outcome(*audit->run);
    Verdict *verdict = &audit->verdict;
    verdict_add_findings(verdict, nullptr, &audit->findings, "");
    if (!outcome->saw_game)
        verdict_unseen(verdict, "%s", why_no_game(input, outcome));
    verdict_add_missing(verdict, outcome, "");
    FOR_EACH (clause, audit->clauses)
        if (outcome->saw_game && clause->line && clause->connections == 0)
            verdict_unseen(
                verdict,
                "line %u: no game connection matches it; 'spritecap report' lists those there are",
                clause->line);
    FOR_EACH (check, audit->checks)
        if (audit->clauses.items[check->clause].connections && check->connections == 0 &&
            !check->is_proxy_limit)
            verdict_unseen(
                verdict, "%sno connection has %s for %s to check", line_of(audit, check).text,
                check->kind == CHECK_RATE || check->kind == CHECK_GAP ? "any play" : "anything",
                check_name(check->kind));
}

void audit_free(Audit *audit)
{
    FOR_EACH (check, audit->checks) {
        filter_free(check->filter);
        free(check->expression);
    }
    free(audit->checks.items);
    clauses_free(&audit->clauses);
    finding_groups_free(&audit->findings);
    verdict_free(&audit->verdict);
    field_paths_free(&audit->field_paths);
    buffer_free(&audit->scratch);
}
