#include "dissect/session/audition.h"

#include "dissect/base/limits.h"
#include "dissect/session/backlog.h"
#include "dissect/session/shared.h"

enum {
    /* A bot asks before it has been sent this much. */
    MOST_BYTES = 64 * MIB,
};

struct Audition {
    Session stand_in;
    Connection connection;
    Sink sink;
    Backlog backlog;
    bool saw_pixel_free;
};

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Audition *audition = context;
    (void)connection;
    (void)packet;
    for (const Message *message = messages; message < messages + count; message++)
        audition->saw_pixel_free |=
            message_defines_sprite(message) && message->sprite.encoding == ENCODING_PIXEL_FREE;
}

Audition *audition_new(const Session *session)
{
    Audition *audition = NEW(Audition);
    audition->stand_in = *session;
    audition->connection = *session->connection;
    audition->connection.messages = (TypeTallies){0};
    audition->sink = (Sink){.context = audition, .messages = on_messages};
    audition->stand_in.connection = &audition->connection;
    audition->stand_in.sink = &audition->sink;
    return audition;
}

/* AUDIENCE_ALL where the recording does not tell. A raw packet has no client to ask. */
static Audience audience_of(const Audition *audition)
{
    const Connection *connection = &audition->connection;
    if (connection->sprites_off || (connection->origin == ORIGIN_FILE && audition->saw_pixel_free))
        return AUDIENCE_BOTS;
    return connection->missing ? AUDIENCE_ALL : AUDIENCE_WITH_PIXELS;
}

void audition_close(Session *session)
{
    Audition *audition = session->audition;
    Audience audience = audience_of(audition);
    session->audition = NULL;
    if (audience == session->dissector->options.audience) {
        session->sink = &session->dissector->sink;
        if (session->connection->init.state == INIT_INCOMPLETE && session->sink->init_ended)
            session->sink->init_ended(session->sink->context, session->connection);
        backlog_replay(&audition->backlog, session);
    } else {
        session->selected = false;
        session->ruled_out = audience != AUDIENCE_ALL;
        session->connection->missing = true;
    }
    if (audition->stand_in.state)
        audition->connection.protocol->close(&audition->stand_in);
    tallies_free(&audition->connection.messages);
    backlog_free(&audition->backlog);
    free(audition);
}

static void decide_if_known(Session *session)
{
    const Audition *audition = session->audition;
    if (audition->connection.sprites_off || audition->connection.init.state != INIT_OPEN ||
        audition->backlog.bytes > MOST_BYTES)
        audition_close(session);
}

void audition_add_packet(Session *session, const Packet *packet)
{
    Audition *audition = session->audition;
    Packet rehearsed = *packet;
    backlog_add_packet(&audition->backlog, packet);
    backlog_copy_last(&audition->backlog);
    session_deliver(&audition->stand_in, &rehearsed);
    decide_if_known(session);
}

void audition_add_loss(Session *session, Loss loss)
{
    backlog_add_loss(&session->audition->backlog, loss);
    session_deliver_loss(&session->audition->stand_in, loss);
    decide_if_known(session);
}

void audition_add_finding(Session *session, const Finding *finding)
{
    backlog_add_finding(&session->audition->backlog, finding);
    decide_if_known(session);
}
