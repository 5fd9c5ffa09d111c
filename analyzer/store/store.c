#include "analyzer/store/store.h"

uint64_t store_packet_of(const Store *store, uint64_t message, uint64_t hint)
{
    if (message >= store->message_count)
        return NO_KEY;
    for (uint64_t key = hint; key - hint < 4 && queue_has(&store->packets, key); key++)
        if (message >= store_first_message(store, key) &&
            message < store_first_message(store, key + 1))
            return key;
    return queue_search(&store->packets, sizeof(PacketEntry), offsetof(PacketEntry, first_message),
                        message);
}

uint64_t store_nearest_packet(const Store *store, uint32_t connection, uint64_t key, bool upward)
{
    const StoredConnection *stored = store_connection(store, connection);
    if (!stored || stored->last_packet == NO_KEY)
        return NO_KEY;
    uint64_t first = GREATER(stored->first_packet, store->packets.first);
    uint64_t last = stored->last_packet;
    for (key = upward ? GREATER(key, first) : LESSER(key, last); key >= first && key <= last;
         key = upward ? key + 1 : key - 1)
        if (store_packet(store, key)->connection == connection)
            return key;
    return NO_KEY;
}

uint64_t store_numbered_packet(const Store *store, uint32_t connection, uint64_t number)
{
    uint64_t key = store_nearest_packet(store, connection, 0, true);
    while (key != NO_KEY && store_packet(store, key)->number < number)
        key = store_nearest_packet(store, connection, key + 1, true);
    return key != NO_KEY && store_packet(store, key)->number == number ? key : NO_KEY;
}

const Finding *store_finding_in(const Store *store, uint64_t packet, uint64_t offset, uint64_t size)
{
    const Finding *worst = nullptr;
    if (!queue_has(&store->packets, packet) || store_packet(store, packet)->worst == SEVERITY_NOTE)
        return nullptr;
    for (size_t i = 0; i < store->findings.count; i++) {
        const Finding *finding = &store->findings.items[i].finding;
        if (store->findings.items[i].packet == packet &&
            (uint64_t)GREATER(finding->offset, 0) - offset < size &&
            (!worst || finding->severity > worst->severity))
            worst = finding;
    }
    return worst;
}
