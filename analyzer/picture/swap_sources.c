#include "analyzer/picture/swap_sources.h"

typedef struct {
    uint32_t key; /* the connection */
    SpriteSet sprites;
} Entry;

SwapSources swap_sources_new(void)
{
    return (SwapSources){TABLE_OF(Entry)};
}

void swap_sources_free(SwapSources *sources)
{
    for (size_t i = 0; i < sources->by_connection.count; i++)
        sprite_set_clear(&((Entry *)table_at(&sources->by_connection, i))->sprites);
    table_clear(&sources->by_connection);
}

Sprite *swap_sources_define(SwapSources *sources, const Connection *connection,
                            const Message *message)
{
    Entry *entry = table_obtain(&sources->by_connection, &connection->id, NULL);
    if (message->sprite.encoding == ENCODING_INDEXED || message->sprite.encoding == ENCODING_SWAP)
        return sprite_retain(sprite_set_define(&entry->sprites, message));
    sprite_set_forget(&entry->sprites, message->sprite.id);
    return sprite_new(message, NULL);
}

void swap_sources_close(SwapSources *sources, const Connection *connection)
{
    Entry *entry = table_find(&sources->by_connection, &connection->id);
    if (entry)
        sprite_set_clear(&entry->sprites);
    table_remove(&sources->by_connection, &connection->id);
}
