#include "analyzer/picture/swap_sources.h"

static void clear_sources(void *sources)
{
    sprite_set_clear(sources);
}

Sprite *swap_sources_define(Connection *connection, const Message *message)
{
    static const SlotType type = {sizeof(SpriteSet), clear_sources};
    assert(message_defines_sprite(message));
    SpriteSet *sources = slots_obtain(&connection->sink_states, &type, &type);
    if (message->sprite.encoding == ENCODING_INDEXED || message->sprite.encoding == ENCODING_SWAP)
        return sprite_retain(sprite_set_define(sources, message));
    sprite_set_forget(sources, message->sprite.id);
    return sprite_new(message, nullptr);
}
