/* The store's index of sprite definitions: what an id stood for at any moment. */
#pragma once

#include "analyzer/store/packet_reader.h"

typedef struct {
    uint64_t message, packet;
    uint64_t root; /* of a swap: the definition at the start of its chain, or NO_KEY */
    uint64_t label_position;
    uint32_t could_be; /* its size after repacking; 0 until that is known */
    uint16_t id, source, label_size;
    uint8_t could_be_encoding;
    bool is_swap, undecodable, init;
} Definition;

static inline Definition *store_definition(const Store *store, uint64_t key)
{
    return queue_at(&store->definitions, key, sizeof(Definition));
}

/* For the store: a definition in the newest packet, the oldest packet going, and the last. */
void definitions_add(Store *store, StoredConnection *stored, const Packet *packet,
                     const Message *message, uint64_t message_key);
void definitions_drop(Store *store, StoredConnection *stored, uint64_t packet);
void definitions_forget(StoredConnection *stored);

/* The last definition of `id` before a message, or NO_KEY if none is kept. */
uint64_t definition_before(const Store *store, uint32_t connection, uint16_t id, uint64_t message);

/* The caller releases these. They may be null. */
Sprite *definition_sprite(PacketReader *reader, uint64_t key);
/* What `id` stood for just before a message, even if that packet has been dropped. */
Sprite *sprite_before(PacketReader *reader, uint32_t connection, uint16_t id, uint64_t message);

/* The starts of recently used labels. Zeroed, it is empty. */
typedef struct {
    struct {
        uint64_t definition; /* + 1 */
        Buffer text;
    } slots[4096];
} LabelCache;

/* Likewise for the start of its label. Zeroed if there is no such sprite. */
Bytes label_before(LabelCache *cache, const Store *store, uint32_t connection, uint16_t id,
                   uint64_t message);
void label_cache_free(LabelCache *cache);
