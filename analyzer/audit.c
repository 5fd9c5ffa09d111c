#include "analyzer/audit.h"

#include <inttypes.h>

#include "analyzer/culprits.h"
#include "analyzer/labels.h"
#include "analyzer/map_chunks.h"
#include "analyzer/message_summary.h"
#include "analyzer/rate.h"
#include "analyzer/units.h"

/* One check on one connection. */
typedef struct {
    uint64_t worst, times;    /* `times` counts what was over the limit, or matched */
    Buffer place;             /* of the worst, in words */
    Totals *behind;           /* what the worst is made of */
    MessageType largest_type; /* of those messages, for a protocol without sprites */
    uint32_t largest_size;
    bool collecting;
} Score;

typedef struct {
    uint32_t key; /* the connection */
    Score *scores;
    Rate rate;
    Labels labels;
    bool saw_play;
} Watch;

const char *check_name(CheckKind kind)
{
    static const char *const names[] = {"--max-init", "--max-packet", "--max-sprite",
                                        "--max-rate", "--require",    "--deny"};
    return names[kind];
}

static Watch *watch_of(Audit *audit, const Connection *connection)
{
    Watch *watch = table_obtain(&audit->watches, &connection->id, NULL);
    if (!watch->scores)
        watch->scores = memory_zeroed(audit->checks.count, sizeof *watch->scores);
    return watch;
}

static void drop_culprits(Score *score)
{
    if (score->behind)
        totals_free(score->behind);
    free(score->behind);
    score->behind = NULL;
    score->largest_size = 0;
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

static void on_packet(void *context, Connection *connection, const Packet *packet)
{
    Audit *audit = context;
    if (!connection->game)
        return;
    Watch *watch = watch_of(audit, connection);
    bool is_play = packet->from == FROM_SERVER && !packet->init && !packet->raw;
    watch->saw_play |= is_play && connection->init.state != INIT_OPEN;
    for (size_t i = 0; i < audit->checks.count; i++) {
        const Check *check = &audit->checks.items[i];
        Score *score = &watch->scores[i];
        score->collecting =
            check->kind == CHECK_INIT ? packet->init : check->kind == CHECK_RATE && is_play;
        if (check->kind == CHECK_PACKET &&
            (score->collecting = measure(check, score, packet->bytes.size))) {
            buffer_printf(&score->place, "packet %" PRIu64, packet->number);
            drop_culprits(score);
        }
        if (check->kind == CHECK_RATE && is_play &&
            measure(check, score, rate_add(&watch->rate, packet->stamp.time, packet->bytes.size)))
            buffer_printf(&score->place, "the second up to packet %" PRIu64, packet->number);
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
        row->scratch->size = 0;
        message_summary(row->scratch, message, row->label);
        buffer_printf(&score->place, "packet %" PRIu64 ", offset %" PRIu32 ": %s ",
                      row->packet->number, message->offset, message_type_name(message->type));
        text_escape(&score->place, bytes_head(buffer_bytes(row->scratch), 100));
    }
}

static void collect(Score *score, const Connection *connection, const Packet *packet,
                    const Message *messages, size_t count)
{
    if (!score->behind)
        totals_init(score->behind = NEW(Totals));
    totals_add_messages(score->behind, connection, packet, messages, count);
    for (size_t i = 0; i < count && !protocol_has_sprites(connection->protocol); i++) {
        if (messages[i].size > score->largest_size) {
            score->largest_size = messages[i].size;
            score->largest_type = messages[i].type;
        }
    }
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
               .scratch = &audit->scratch};
    bool looks_inside = false;
    for (size_t i = 0; i < audit->checks.count; i++) {
        Score *score = &watch->scores[i];
        looks_inside |=
            audit->checks.items[i].filter || audit->checks.items[i].kind == CHECK_SPRITE;
        if (score->collecting)
            collect(score, connection, packet, messages, count);
    }
    for (row.message = messages; looks_inside && row.message < messages + count; row.message++) {
        row.label = labels_follow(&watch->labels, row.message);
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
        return check->sprite_v1_only ? connection->protocol == &protocol_sprite_v1
                                     : connection->traffic[FROM_SERVER].count > 0;
    case CHECK_SPRITE:
        return protocol_has_sprites(connection->protocol);
    case CHECK_RATE:
        return watch->saw_play;
    default:
        return connection->protocol->game;
    }
}

static bool is_all_seen(const Check *check, const Connection *connection)
{
    return connection->init.state != INIT_INCOMPLETE &&
           (check->kind == CHECK_INIT || !connection->missing);
}

/* These two return whether the check is broken, and then have added how. */
static bool judge_rule(Check *check, Score *score, const Connection *connection, Buffer *out)
{
    check->worst += score->times;
    if (check->kind == CHECK_REQUIRE) {
        buffer_printf(out, "no message matches --require %s", check->expression);
        return score->times == 0 && is_all_seen(check, connection);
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
        drop_culprits(score);
    }
}

static bool judge_budget(Check *check, Score *score, const Connection *connection, Buffer *out)
{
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
    if (score->behind && protocol_has_sprites(connection->protocol))
        name_culprits(out, score->behind,
                      check->kind == CHECK_RATE ? "; play goes to " : "; it goes to ");
    else if (score->behind)
        buffer_printf(out, "; the largest message is %s (%s uncompressed)",
                      message_type_name(score->largest_type),
                      format_size(score->largest_size).text);
    return true;
}

static void start_sentence(Buffer *out, const Connection *connection)
{
    out->size = 0;
    buffer_printf(out, "conn %" PRIu32 "%s", connection->id, connection->path ? " " : "");
    text_escape(out, bytes_head(connection_bare_path(connection), 100));
    buffer_add_text(out, ": ");
}

static void on_closed(void *context, Connection *connection)
{
    Audit *audit = context;
    if (!connection->game)
        return;
    Watch *watch = watch_of(audit, connection);
    Buffer sentence = {0};
    for (size_t i = 0; i < audit->checks.count; i++) {
        Check *check = &audit->checks.items[i];
        start_sentence(&sentence, connection);
        check->connections += applies(check, watch, connection);
        check->partly_seen += applies(check, watch, connection) && !is_all_seen(check, connection);
        if (applies(check, watch, connection) &&
            (check->filter ? judge_rule : judge_budget)(check, &watch->scores[i], connection,
                                                        &sentence)) {
            check->breaches++;
            audit->breach(audit->context, buffer_text(&sentence));
        }
        buffer_free(&watch->scores[i].place);
        drop_culprits(&watch->scores[i]);
    }
    start_sentence(&sentence, connection);
    buffer_add_text(
        &sentence,
        connection->missing
            ? "some of its traffic is missing from the recording; 'spritecap validate' says what"
            : "the recording stops before its init is known to be over");
    if (connection->missing || connection->init.state == INIT_INCOMPLETE)
        audit->unseen(audit->context, buffer_text(&sentence));
    buffer_free(&sentence);
    free(watch->scores);
    rate_free(&watch->rate);
    labels_clear(&watch->labels);
    table_remove(&audit->watches, &connection->id);
}

Sink audit_sink(Audit *audit)
{
    audit->watches = TABLE_OF(Watch);
    return (Sink){.context = audit,
                  .packet = on_packet,
                  .messages = on_messages,
                  .map = on_map,
                  .closed = on_closed};
}

void audit_free(Audit *audit)
{
    FOR_EACH (check, audit->checks)
        filter_free(check->filter);
    free(audit->checks.items);
    table_clear(&audit->watches);
    buffer_free(&audit->scratch);
}
