#include "dissect/session/audition.h"

#include "dissect/base/limits.h"
#include "dissect/session/backlog.h"
#include "dissect/session/shared.h"

enum {
    /* A bot asks before it has been sent this much. */
    MOST_BYTES = 64 * MIB,
};

typedef struct {
    Session stand_in;
    Connection connection;
    Sink sink;
    Backlog backlog;
    bool saw_pixel_free;
} Audition;

static Audition *audition_of(const Session *session)
{
    return session->held;
}

static void on_messages(void *context, Connection *, const Packet *, const Message *messages,
                        size_t count)
{
    Audition *audition = context;
    for (const Message *message = messages; message < messages + count; message++)
        audition->saw_pixel_free |=
            message_defines_sprite(message) && message->sprite.encoding == ENCODING_PIXEL_FREE;
}

/* AUDIENCE_ALL where the recording does not tell. A raw packet has no client to ask. */
static Audience audience_of(const Audition *audition)
{
    const Connection *connection = &audition->connection;
    if (connection->sprites_off || (connection->origin == ORIGIN_FILE && audition->saw_pixel_free))
        return AUDIENCE_BOTS;
    return connection->missing ? AUDIENCE_ALL : AUDIENCE_WITH_PIXELS;
}

static void decide(Session *session)
{
    Audition *audition = audition_of(session);
    Audience audience = audience_of(audition);
    session->hold = nullptr;
    if (audience == session->dissector->options.audience) {
        session->sink = &session->dissector->sink;
        if (session->connection->init.state == INIT_INCOMPLETE)
            sink_init_ended(session->sink, session->connection);
        backlog_replay(&audition->backlog, session);
    } else {
        session->selected = false;
        session->ruled_out = audience != AUDIENCE_ALL;
        session->connection->missing = true;
    }
    if (audition->stand_in.state)
        audition->connection.protocol->close(&audition->stand_in);
    tallies_free(&audition->connection.messages);
    id_table_clear(&audition->connection.names);
    backlog_free(&audition->backlog);
    free(audition);
}

static void decide_if_known(Session *session)
{
    const Audition *audition = audition_of(session);
    if (audition->connection.sprites_off || audition->connection.init.state != INIT_OPEN ||
        audition->backlog.bytes > MOST_BYTES)
        decide(session);
}

static void add_packet(Session *session, const Packet *packet)
{
    Audition *audition = audition_of(session);
    Packet rehearsed = *packet;
    backlog_add_packet(&audition->backlog, packet);
    backlog_copy_last(&audition->backlog);
    session_pass_packet(&audition->stand_in, &rehearsed);
    decide_if_known(session);
}

static void add_loss(Session *session, Loss loss)
{
    backlog_add_loss(&audition_of(session)->backlog, loss);
    session_lose(&audition_of(session)->stand_in, loss);
    decide_if_known(session);
}

static void add_finding(Session *session, const Finding *finding)
{
    backlog_add_finding(&audition_of(session)->backlog, finding);
    decide_if_known(session);
}

void audition_begin(Session *session)
{
    static const Hold hold = {add_packet, add_loss, add_finding, nullptr, decide};
    const Protocol *protocol = session->connection->protocol;
    if (!protocol->game || !session->selected ||
        session->dissector->options.audience == AUDIENCE_ALL)
        return;
    assert(!session->hold);
    Audition *audition = NEW(Audition);
    audition->stand_in = *session;
    audition->connection = *session->connection;
    audition->connection.messages = (TypeTallies){};
    audition->connection.names = (NameCosts){};
    audition->sink = (Sink){.context = audition, .messages = on_messages, .takes_runs = true};
    audition->stand_in.connection = &audition->connection;
    audition->stand_in.sink = &audition->sink;
    session->hold = &hold;
    session->held = audition;
}
