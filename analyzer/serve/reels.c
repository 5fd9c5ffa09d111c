#include "analyzer/serve/reels.h"

#include "analyzer/words/units.h"
#include "dissect/base/url.h"
#include "dissect/transport/websocket_frame.h"

/* Whatever a file claims, so that times cannot overflow. */
static constexpr Nanos LONGEST_PAUSE = 3600 * SECOND;

enum {
    MOST_REELS = 64,
};

bool reels_open(Reels *reels, double speed, Error *error)
{
    *reels = (Reels){.speed = speed};
    return spool_open(&reels->spool, UINT64_MAX, error);
}

static unsigned merit_of(const Connection *connection)
{
    return 2U * connection->game + !connection->sprites_off;
}

/* Null for a connection that an earlier one stands for. */
static Reel *reel_for(Reels *reels, Connection *connection)
{
    FOR_EACH (reel, reels->reels)
        if ((*reel)->connection == connection)
            return *reel;
    if (connection->traffic[FROM_SERVER].count > 1 || reels->reels.count == MOST_REELS)
        return nullptr;
    FOR_EACH (reel, reels->reels)
        if (bytes_equal(connection_bare_path((*reel)->connection),
                        connection_bare_path(connection)) &&
            merit_of((*reel)->connection) >= merit_of(connection))
            return nullptr;
    PUSH(reels->reels, NEW(Reel));
    LAST(reels->reels)->connection = connection_retain(connection);
    return LAST(reels->reels);
}

static void on_packet(void *context, Connection *connection, const Packet *packet)
{
    Reels *reels = context;
    Reel *reel =
        packet->from == FROM_SERVER && !reels->failed ? reel_for(reels, connection) : nullptr;
    if (!reel)
        return;
    Nanos time = reel->packets.count
                     ? LAST(reel->packets).time + LESSER(GREATER(packet->gap, 0), LONGEST_PAUSE)
                     : 0;
    PUSH(reel->packets, (ReelPacket){spool_end(&reels->spool), LESSER(time, 24 * LONGEST_PAUSE),
                                     (uint32_t)packet->bytes.size, packet->text});
    reels->failed = !spool_add(&reels->spool, packet->bytes, &reels->failure);
}

Sink reels_sink(Reels *reels)
{
    return (Sink){reels, .packet = on_packet};
}

void reels_free(Reels *reels)
{
    FOR_EACH (reel, reels->reels) {
        connection_release((*reel)->connection);
        free((*reel)->packets.items);
        free(*reel);
    }
    free(reels->reels.items);
    spool_close(&reels->spool);
}

const Reel *reels_choose(const Reels *reels, Bytes target)
{
    Buffer path = {};
    url_add_bare_path(&path, target);
    const Reel *best = nullptr;
    unsigned best_merit = 0;
    FOR_EACH (reel, reels->reels) {
        const Connection *connection = (*reel)->connection;
        bool has_path =
            target.size && bytes_equal(connection_bare_path(connection), buffer_bytes(&path));
        unsigned merit = 1 + merit_of(connection) + 4U * has_path;
        if (merit > best_merit)
            best = *reel;
        best_merit = GREATER(best_merit, merit);
    }
    buffer_free(&path);
    return best;
}

void reels_play(void *context, Guest *guest)
{
    const Reels *reels = context;
    const Reel *reel = reels_choose(reels, buffer_bytes(&guest->target));
    Nanos start = clock_steady();
    Buffer bytes = {};
    FOR_EACH (packet, reel->packets) {
        guest_listen(guest,
                     start + (reels->speed > 0 ? (Nanos)((double)packet->time / reels->speed) : 0));
        if (!guest_is_playing(guest) ||
            !spool_read(&reels->spool, packet->position, packet->size, &bytes))
            break;
        guest_send(guest, packet->is_text ? OPCODE_TEXT : OPCODE_BINARY, buffer_bytes(&bytes));
    }
    buffer_free(&bytes);
    guest_listen(guest, INT64_MAX);
    guest_close(guest);
}
