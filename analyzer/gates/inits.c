#include "analyzer/gates/inits.h"

#include "dissect/base/hash.h"
#include "dissect/base/text.h"

typedef struct {
    uint64_t key; /* the hash of a path and Sprites Off */
    size_t index;
} EndpointIndex;

void inits_init(Inits *inits)
{
    *inits = (Inits){.indices = TABLE_OF(EndpointIndex)};
}

static void discard(void *list)
{
    PacketList *packets = list;
    FOR_EACH (packet, *packets)
        free((void *)packet->bytes.data);
    free(packets->items);
}

void inits_free(Inits *inits)
{
    FOR_EACH (endpoint, inits->endpoints) {
        free(endpoint->path);
        connection_release(endpoint->connection);
        discard(&endpoint->packets);
    }

    world_free(&inits->world);
    free(inits->endpoints.items);

    table_clear(&inits->indices);
}

/* The init of a connection, while it is still coming. */
static PacketList *open_init(const Inits *inits, Connection *connection)
{
    static const SlotType type = {sizeof(PacketList), discard};
    return slots_obtain(&connection->sink_states, inits, &type);
}

static void on_packet(void *context, Connection *connection, const Packet *packet)
{
    if (!packet->init)
        return;
    PacketList *packets = open_init(context, connection);
    PUSH(*packets, *packet);
    LAST(*packets).bytes.data = memory_copy(packet->bytes);
}

static void on_map(void *context, Connection *connection, const Packet *packet, Map *map)
{
    world_add(&((Inits *)context)->world, connection, packet, map);
}

const Endpoint *inits_find(const Inits *inits, const Endpoint *like)
{
    uint64_t key = hash_bytes(bytes_of_text(like->path ? like->path : ""), like->sprites_off);
    const EndpointIndex *entry = table_find(&inits->indices, &key);
    return entry ? &inits->endpoints.items[entry->index] : nullptr;
}

static Endpoint *endpoint_of(Inits *inits, const Connection *connection)
{
    Bytes path = connection_bare_path(connection);
    uint64_t key = hash_bytes(path, connection->sprites_off);
    bool added;
    EndpointIndex *entry = table_obtain(&inits->indices, &key, &added);
    if (added) {
        entry->index = inits->endpoints.count;
        PUSH(inits->endpoints, (Endpoint){.path = connection->path ? memory_copy(path) : nullptr,
                                          .sprites_off = connection->sprites_off,
                                          .protocol = connection->protocol,
                                          .smallest = UINT64_MAX});
    }
    return &inits->endpoints.items[entry->index];
}

/* Whether its client went away where another's init went on. */
static bool left_sooner(const Connection *connection, const Connection *other)
{
    return ended_by(&connection->end, FROM_CLIENT) && !connection->init.end_seen &&
           connection->init.packets < other->init.packets;
}

static bool stands_before(const Connection *a, const Connection *b)
{
    return left_sooner(b, a) || (a->id < b->id && !left_sooner(a, b));
}

static void on_init_ended(void *context, Connection *connection)
{
    Inits *inits = context;
    PacketList ended = *open_init(inits, connection);
    *open_init(inits, connection) = (PacketList){};
    Endpoint *endpoint = endpoint_of(inits, connection);
    bool complete = connection->init.state == INIT_COMPLETE;
    if (complete) {
        endpoint->complete++;
        endpoint->smallest = LESSER(endpoint->smallest, connection->init.bytes);
        endpoint->largest = GREATER(endpoint->largest, connection->init.bytes);
    }
    if (!complete || (endpoint->connection && stands_before(endpoint->connection, connection))) {
        discard(&ended);
        return;
    }
    discard(&endpoint->packets);
    connection_release(endpoint->connection);
    endpoint->connection = connection_retain(connection);
    endpoint->protocol = connection->protocol;
    endpoint->packets = ended;
}

Sink inits_sink(Inits *inits)
{
    return (Sink){
        .context = inits, .packet = on_packet, .map = on_map, .init_ended = on_init_ended};
}

const char *endpoint_name(const Endpoint *endpoint, Buffer *scratch)
{
    bool raw = endpoint->connection && endpoint->connection->origin == ORIGIN_FILE;
    scratch->size = 0;
    if (endpoint->path)
        text_escape(scratch, bytes_of_text(endpoint->path));
    else
        buffer_add_text(scratch, raw ? "(raw packet)" : "(unknown path)");
    buffer_add_text(scratch, endpoint->sprites_off ? " (sprites off)" : "");
    return buffer_text(scratch);
}
