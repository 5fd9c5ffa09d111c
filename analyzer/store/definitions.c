#include "analyzer/store/definitions.h"

#include "dissect/protocols/sprite/parse.h"

enum {
    CACHED_LABEL_BYTES = 256,
};

typedef struct {
    uint64_t message, definition;
} Use;

uint64_t definition_before(const Store *store, uint32_t connection, uint16_t id, uint64_t message)
{
    const StoredConnection *stored = store_connection(store, connection);
    const Queue *uses = stored && stored->definitions
                            ? id_table_find(stored->definitions, id, sizeof *uses)
                            : nullptr;
    if (!uses || message == 0)
        return NO_KEY;
    uint64_t use = queue_search(uses, sizeof(Use), offsetof(Use, message), message - 1);
    return use == NO_KEY ? NO_KEY : ((const Use *)queue_at(uses, use, sizeof(Use)))->definition;
}

void definitions_add(Store *store, StoredConnection *stored, const Packet *packet,
                     const Message *message, uint64_t message_key)
{
    const SpriteDefinition *sprite = &message->sprite;
    Definition definition = {.message = message_key,
                             .packet = stored->last_packet,
                             .root = NO_KEY,
                             .id = sprite->id,
                             .label_size = (uint16_t)sprite->label.size,
                             .undecodable = message->undecodable,
                             .init = packet->init};
    /* A label ends its message, and this packet ends the spool. */
    definition.label_position = spool_end(&store->spool) - packet->bytes.size + message->offset +
                                message->size - sprite->label.size;
    PalettePayload parts;
    if (sprite->encoding == ENCODING_SWAP && sprite_read_palette(sprite, &parts)) {
        uint64_t key = definition_before(store, stored->connection->id, parts.source, message_key);
        const Definition *source = key == NO_KEY ? nullptr : store_definition(store, key);
        definition.is_swap = true;
        definition.source = parts.source;
        definition.root = source && source->is_swap ? source->root : key;
    }
    if (!stored->definitions)
        stored->definitions = NEW(IdTable);
    Queue *uses = id_table_obtain(stored->definitions, sprite->id, sizeof *uses);
    *(Use *)queue_add(uses, sizeof(Use)) = (Use){message_key, store->definitions.end};
    *(Definition *)queue_add(&store->definitions, sizeof definition) = definition;
}

void definitions_drop(Store *store, StoredConnection *stored, uint64_t packet)
{
    for (Queue *all = &store->definitions; queue_count(all); all->first++) {
        const Definition *definition = store_definition(store, all->first);
        if (definition->packet != packet)
            break;
        ((Queue *)id_table_obtain(stored->definitions, definition->id, sizeof(Queue)))->first++;
    }
}

void definitions_forget(StoredConnection *stored)
{
    if (!stored->definitions)
        return;
    Queue *uses;
    for (uint32_t at = 0; (uses = id_table_next(stored->definitions, &at, sizeof *uses));)
        queue_free(uses);
    id_table_clear(stored->definitions);
    free(stored->definitions);
    stored->definitions = nullptr;
}

static Sprite *dropped_sprite(const Store *store, uint32_t connection, uint16_t id)
{
    const StoredConnection *stored = store_connection(store, connection);
    return stored && stored->dropped ? scene_sprite(stored->dropped, id) : nullptr;
}

/* A sprite that has the index plane of this swap. */
static Sprite *plane_of(PacketReader *reader, const Definition *swap)
{
    const Store *store = reader->store;
    if (queue_has(&store->definitions, swap->root))
        return definition_sprite(reader, swap->root);
    uint32_t connection = store_packet(store, swap->packet)->connection;
    for (uint64_t key;
         (key = definition_before(store, connection, swap->source, swap->message)) != NO_KEY;)
        swap = store_definition(store, key);
    return sprite_retain(dropped_sprite(store, connection, swap->source));
}

Sprite *definition_sprite(PacketReader *reader, uint64_t key)
{
    if (!queue_has(&reader->store->definitions, key))
        return nullptr;
    const Definition *definition = store_definition(reader->store, key);
    Sprite *source = definition->is_swap ? plane_of(reader, definition) : nullptr,
           *sprite = nullptr;
    const Message *found = packet_reader_message(reader, definition->message);
    if (found) {
        Message message = *found;
        message.undecodable = definition->undecodable;
        sprite = sprite_new(&message, source);
    }
    sprite_release(source);
    return sprite;
}

Sprite *sprite_before(PacketReader *reader, uint32_t connection, uint16_t id, uint64_t message)
{
    uint64_t key = definition_before(reader->store, connection, id, message);
    return key == NO_KEY ? sprite_retain(dropped_sprite(reader->store, connection, id))
                         : definition_sprite(reader, key);
}

Bytes label_before(LabelCache *cache, const Store *store, uint32_t connection, uint16_t id,
                   uint64_t message)
{
    uint64_t key = definition_before(store, connection, id, message);
    if (key == NO_KEY) {
        const Sprite *sprite = dropped_sprite(store, connection, id);
        return sprite ? bytes_head(sprite->definition.label, CACHED_LABEL_BYTES) : (Bytes){};
    }
    size_t slot = key % COUNT_OF(cache->slots);
    Buffer *text = &cache->slots[slot].text;
    if (cache->slots[slot].definition != key + 1) {
        const Definition *definition = store_definition(store, key);
        cache->slots[slot].definition = key + 1;
        if (!spool_read(&store->spool, definition->label_position,
                        LESSER(definition->label_size, CACHED_LABEL_BYTES), text))
            text->size = 0;
    }
    return buffer_bytes(text);
}

void label_cache_free(LabelCache *cache)
{
    for (size_t slot = 0; cache && slot < COUNT_OF(cache->slots); slot++)
        buffer_free(&cache->slots[slot].text);
    free(cache);
}
