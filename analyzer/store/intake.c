#include "analyzer/store/intake.h"

#include "analyzer/store/definitions.h"
#include "analyzer/store/packet_reader.h"
#include "dissect/map/map.h"

enum {
    CONNECTION_RATE_STEPS = 64,
    BANDWIDTH_STEPS = 512,
    FINDING_LABEL_BYTES = 128,
};

Store *store_new(Error *error)
{
    Store *store = NEW(Store);
    if (!spool_open(&store->spool, NO_SPOOL_LIMIT, error)) {
        free(store);
        return nullptr;
    }
    store->dropper = NEW(PacketReader);
    *store->dropper = packet_reader(store);
    return store;
}

void store_limit(Store *store, uint64_t bytes)
{
    store->spool.capacity = GREATER(bytes, LEAST_SPOOL_CHARGE);
}

static void forget_sprites(StoredConnection *stored)
{
    definitions_forget(stored);
    scene_free(stored->dropped);
    stored->dropped = nullptr;
}

void store_free(Store *store)
{
    if (!store)
        return;
    FOR_EACH (stored, store->connections) {
        if (!*stored)
            continue;
        forget_sprites(*stored);
        connection_release((*stored)->connection);
        free((*stored)->rate.bytes.items);
        free(*stored);
    }
    FOR_EACH (stored, store->findings) {
        free((void *)stored->finding.text);
        free((void *)stored->finding.label.data);
    }
    FOR_EACH (stored, store->maps)
        map_release(stored->map);
    free(store->connections.items);
    free(store->findings.items);
    free(store->maps.items);
    free(store->bandwidth.bytes.items);
    spread_free(&store->sizes);
    spread_free(&store->gaps);
    queue_free(&store->packets);
    queue_free(&store->definitions);
    packet_reader_free(store->dropper);
    free(store->dropper);
    spool_close(&store->spool);
    free(store);
}

static StoredConnection *keep_connection(Store *store, Connection *connection)
{
    store->version++;
    while (store->connections.count <= connection->id)
        PUSH(store->connections, nullptr);
    StoredConnection **slot = &store->connections.items[connection->id];
    if (!*slot) {
        *slot = NEW(StoredConnection);
        **slot = (StoredConnection){connection_retain(connection), NO_KEY, NO_KEY};
    }
    return *slot;
}

static void forget_if_gone(Store *store, StoredConnection *stored)
{
    if (!stored->connection->open && !queue_has(&store->packets, stored->last_packet))
        forget_sprites(stored);
}

/* Sprites and objects outlive the packet that defined them, so it goes into a scene. */
static void drop_oldest_packet(Store *store)
{
    uint64_t key = store->packets.first;
    StoredConnection *stored = store_connection(store, store_packet(store, key)->connection);
    if (stored->connection->protocol->has_sprites) {
        if (!stored->dropped)
            stored->dropped = scene_new();
        packet_reader_apply(store->dropper, key, stored->dropped);
    }
    definitions_drop(store, stored, key);
    store->packets.first++;
    forget_if_gone(store, stored);
}

static void make_room(Store *store, uint64_t size)
{
    const Spool *spool = &store->spool;
    while (queue_count(&store->packets) >= spool->capacity / LEAST_SPOOL_CHARGE ||
           (queue_count(&store->packets) &&
            spool_end(spool) + size - store_packet(store, store->packets.first)->position >
                spool->capacity))
        drop_oldest_packet(store);
}

static void measure(Store *store, StoredConnection *stored, const Packet *packet)
{
    Nanos time = packet->stamp.time;
    uint32_t size = (uint32_t)packet->bytes.size;
    timeline_add(&store->bandwidth, time, size, BANDWIDTH_STEPS);
    timeline_add(&stored->rate, time, packet->init ? 0 : size, CONNECTION_RATE_STEPS);
    spread_add(&store->sizes, size);
    Tally *alike = &store->sizes_by_bits[size ? 32 - __builtin_clz(size) : 0];
    *alike = (Tally){alike->count + 1, alike->bytes + size};
    if (packet->gap > (Nanos)store->gaps.largest)
        store->after_longest_gap = store->packets.end;
    if (packet->gap != NO_GAP)
        spread_add(&store->gaps, (uint64_t)packet->gap);
}

static bool spool_packet(Store *store, const SpooledPacket *header, Bytes bytes)
{
    if (store->failed || sizeof *header + bytes.size > store->spool.capacity)
        return false;
    make_room(store, sizeof *header + bytes.size);
    store->failed = !spool_add(&store->spool, bytes_of(header, sizeof *header), &store->failure) ||
                    !spool_add(&store->spool, bytes, &store->failure);
    return !store->failed;
}

static void on_packet(void *context, Connection *connection, const Packet *packet)
{
    Store *store = context;
    StoredConnection *stored = keep_connection(store, connection);
    if (packet->from == FROM_SERVER)
        measure(store, stored, packet);
    SpooledPacket header = {*packet, connection->protocol};
    uint64_t position = spool_end(&store->spool);
    if (!spool_packet(store, &header, packet->bytes)) {
        store->packets_left_out++;
        return;
    }
    store->current = packet;
    stored->last_packet = store->packets.end;
    stored->first_packet = LESSER(stored->first_packet, stored->last_packet);
    *(PacketEntry *)queue_add(&store->packets, sizeof(PacketEntry)) =
        (PacketEntry){position, store->message_count, connection->id, packet->number & 0x3fffffff};
}

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Store *store = context;
    if (!store->current)
        return;
    for (size_t i = 0; i < count; i++)
        if (message_defines_sprite(&messages[i]))
            definitions_add(store, store_connection(store, connection->id), packet, &messages[i],
                            store->message_count + i);
    store->message_count += count;
}

static void on_packet_done(void *context, Connection *, const Packet *)
{
    ((Store *)context)->current = nullptr;
}

static uint64_t packet_of_finding(const Store *store, const Finding *finding)
{
    if (!finding->connection || !finding->packet)
        return NO_KEY;
    if (store->current && store->current->number == finding->packet)
        return store->packets.end - 1;
    return store->findings.count < MOST_STORED_FINDINGS
               ? store_numbered_packet(store, finding->connection->id, finding->packet)
               : NO_KEY;
}

static void on_finding(void *context, const Finding *finding)
{
    Store *store = context;
    store->version++;
    store->severities[finding->severity]++;
    if (finding->connection)
        keep_connection(store, finding->connection);
    StoredFinding stored = {*finding, packet_of_finding(store, finding)};
    if (stored.packet != NO_KEY && finding->severity > store_packet(store, stored.packet)->worst)
        store_packet(store, stored.packet)->worst = finding->severity & 3;
    if (store->findings.count == MOST_STORED_FINDINGS) {
        store->findings_left_out++;
        return;
    }
    stored.finding.text = memory_copy(bytes_of_text(finding->text));
    stored.finding.label = bytes_head(finding->label, FINDING_LABEL_BYTES);
    if (finding->label.data)
        stored.finding.label.data = memory_copy(stored.finding.label);
    PUSH(store->findings, stored);
}

static void on_map(void *context, Connection *connection, const Packet *packet, Map *map)
{
    Store *store = context;
    keep_connection(store, connection);
    if (store->map_bytes >= MOST_STORED_MAP_BYTES) {
        store->maps_left_out++;
        return;
    }
    store->map_bytes += sizeof *map + map->voxels.slices * SLICE_CELLS +
                        map->voxels.chunks.count * sizeof(Chunk) +
                        (uint64_t)map->tiles.width * map->tiles.height * sizeof *map->tiles.grid;
    StoredMap stored = {map_retain(map), connection, *packet};
    stored.packet.bytes = NO_BYTES;
    PUSH(store->maps, stored);
}

static void on_closed(void *context, Connection *connection)
{
    forget_if_gone(context, keep_connection(context, connection));
}

Sink store_sink(Store *store)
{
    return (Sink){.context = store,
                  .packet = on_packet,
                  .messages = on_messages,
                  .packet_done = on_packet_done,
                  .map = on_map,
                  .finding = on_finding,
                  .closed = on_closed};
}
