#include "analyzer/store/packet_reader.h"

enum {
    WINDOW_BYTES = 64 * KIB,
    HELD_MESSAGES = 16384,
};

typedef struct {
    PacketReader *reader;
    uint64_t key; /* of the next message */
    uint64_t offset, found, visited;
} Walk;

void packet_reader_free(PacketReader *reader)
{
    buffer_free(&reader->window);
    free(reader->messages.items);
    free(reader->starts.items);
    *reader = packet_reader(reader->store);
}

static const uint8_t *fetch(PacketReader *reader, uint64_t position, size_t size)
{
    const Spool *spool = &reader->store->spool;
    if (position < reader->window_position ||
        position + size > reader->window_position + reader->window.size) {
        size_t ahead = (size_t)LESSER(WINDOW_BYTES, spool_end(spool) - position);
        reader->window_position = position;
        if (!spool_read(spool, position, GREATER(size, ahead), &reader->window))
            return nullptr;
    }
    return reader->window.data + (position - reader->window_position);
}

const Packet *packet_reader_load(PacketReader *reader, uint64_t key)
{
    if (!queue_has(&reader->store->packets, key))
        return nullptr;
    if (key == reader->key)
        return &reader->packet;
    reader->key = NO_KEY;
    reader->messages.count = reader->starts.count = 0;
    const PacketEntry *entry = store_packet(reader->store, key);
    SpooledPacket *header = &reader->header;
    const uint8_t *bytes = fetch(reader, entry->position, sizeof *header);
    if (!bytes)
        return nullptr;
    memcpy(header, bytes, sizeof *header);
    bytes = fetch(reader, entry->position, sizeof *header + header->packet.bytes.size);
    if (!bytes)
        return nullptr;
    reader->key = key;
    reader->connection = store_connection(reader->store, entry->connection)->connection;
    reader->packet = header->packet;
    reader->packet.bytes.data = bytes + sizeof *header;
    return &reader->packet;
}

void packet_reader_walk(const PacketReader *reader, MessageVisitor *visit, void *context)
{
    if (reader->header.protocol->walk)
        reader->header.protocol->walk(&reader->packet, visit, context);
}

static void hold(void *context, const Message *message)
{
    Walk *walk = context;
    PacketReader *reader = walk->reader;
    if (walk->visited++ == reader->starts.count * HELD_MESSAGES)
        PUSH(reader->starts, message->offset);
    if (walk->key++ - reader->first_message < HELD_MESSAGES) {
        PUSH(reader->messages, *message);
        LAST(reader->messages).offset += (uint32_t)walk->offset;
    }
}

/* Where a message needs none before it, a long packet is walked whole only once. */
static void hold_run(PacketReader *reader, size_t run)
{
    Walk walk = {reader, store_first_message(reader->store, reader->key)};
    reader->first_message = walk.key + run * HELD_MESSAGES;
    reader->messages.count = 0;
    if (run >= reader->starts.count || !reader->header.protocol->walks_from_anywhere) {
        packet_reader_walk(reader, hold, &walk);
        return;
    }
    Packet part = reader->packet;
    if (run + 1 < reader->starts.count)
        part.bytes = bytes_head(part.bytes, reader->starts.items[run + 1]);
    part.bytes = bytes_skip(part.bytes, reader->starts.items[run]);
    part.raw = true; /* so that no length passes for a stray screen frame */
    walk = (Walk){reader, reader->first_message, reader->starts.items[run]};
    reader->header.protocol->walk(&part, hold, &walk);
}

static const Message *held(const PacketReader *reader, uint64_t key)
{
    uint64_t index = key - reader->first_message;
    return index < reader->messages.count ? &reader->messages.items[index] : nullptr;
}

const Message *packet_reader_message(PacketReader *reader, uint64_t key)
{
    const Store *store = reader->store;
    if (held(reader, key) && reader->key >= store->packets.first)
        return held(reader, key);
    if (!packet_reader_load(reader, store_packet_of(store, key, reader->key)))
        return nullptr;
    hold_run(reader, (size_t)((key - store_first_message(store, reader->key)) / HELD_MESSAGES));
    return held(reader, key);
}

static void find_offset(void *context, const Message *message)
{
    Walk *walk = context;
    if (walk->offset - message->offset < message->size)
        walk->found = walk->key;
    walk->key++;
}

uint64_t packet_reader_message_at(PacketReader *reader, uint64_t offset)
{
    Walk walk = {reader, store_first_message(reader->store, reader->key), offset, NO_KEY};
    packet_reader_walk(reader, find_offset, &walk);
    return walk.found;
}

static void apply(void *scene, const Message *message)
{
    scene_apply(scene, message);
}

void packet_reader_apply(PacketReader *reader, uint64_t key, Scene *scene)
{
    if (packet_reader_load(reader, key) && reader->packet.from == FROM_SERVER)
        packet_reader_walk(reader, apply, scene);
}

uint64_t packet_reader_find_time(PacketReader *reader, Nanos time)
{
    const Store *store = reader->store;
    uint64_t found = store->packets.first, end = store->packets.end;
    while (found + 1 < end) {
        uint64_t middle = found + (end - found) / 2;
        const Packet *packet = packet_reader_load(reader, middle);
        if (packet && packet->stamp.time - store->start_time <= time)
            found = middle;
        else
            end = middle;
    }
    return found < end ? found : NO_KEY;
}
