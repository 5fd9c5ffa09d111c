#include "dissect/session/backlog.h"

void backlog_add_packet(Backlog *backlog, const Packet *packet)
{
    PUSH(backlog->packets, *packet);
    PUSH(backlog->events, (BacklogEvent){.kind = EVENT_PACKET});
    backlog->bytes += sizeof(BacklogEvent) + packet->bytes.size;
}

void backlog_copy_last(Backlog *backlog)
{
    Bytes *bytes = &LAST(backlog->packets).bytes;
    bytes->data = LAST(backlog->events).owned = memory_copy(*bytes);
}

void backlog_add_loss(Backlog *backlog, Loss loss)
{
    loss.head = NO_BYTES;
    PUSH(backlog->events, (BacklogEvent){.kind = EVENT_LOSS, .loss = loss});
    backlog->bytes += sizeof(BacklogEvent);
}

void backlog_add_finding(Backlog *backlog, const Finding *finding)
{
    BacklogEvent event = {.kind = EVENT_FINDING, .finding = *finding};
    event.finding.text = event.owned = memory_copy(bytes_of_text(finding->text));
    PUSH(backlog->events, event);
    backlog->bytes += sizeof(BacklogEvent);
}

void backlog_replay(Backlog *backlog, Session *session)
{
    Packet *packet = backlog->packets.items;
    FOR_EACH (event, backlog->events) {
        if (event->kind == EVENT_PACKET)
            session_pass_packet(session, packet++);
        else if (event->kind == EVENT_LOSS)
            session_lose(session, event->loss);
        else
            session_pass_finding(session, &event->finding);
    }
}

void backlog_free(Backlog *backlog)
{
    FOR_EACH (event, backlog->events)
        free(event->owned);
    free(backlog->events.items);
    free(backlog->packets.items);
}
