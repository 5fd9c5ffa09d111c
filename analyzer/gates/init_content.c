#include "analyzer/gates/init_content.h"

static void add_definition(InitContent *content, const Message *message)
{
    uint32_t *index = id_table_obtain(&content->indices, message->sprite.id, sizeof *index);
    if (!*index) {
        PUSH(content->sprites, (DefinedSprite){});
        *index = (uint32_t)content->sprites.count;
    }
    DefinedSprite *defined = &content->sprites.items[*index - 1];
    *defined = (DefinedSprite){sprite_set_define(&content->set, message),
                               defined->bytes + message->size, defined->times + 1};
}

static void add_message(void *context, const Message *message)
{
    InitContent *content = context;
    if (message_defines_sprite(message)) {
        add_definition(content, message);
        return;
    }
    tallies_add(&content->others, message->type, cost_of_size(message->size));
    if (message->type->effect != EFFECT_DEFINE_LAYER &&
        message->type->effect != EFFECT_SET_VIEWPORT)
        return;
    DefinedLayer *known = &content->layers[message->layer.id];
    layer_apply(&known->layer, message);
    if (message->type->effect == EFFECT_DEFINE_LAYER)
        known->defined = true;
    else
        known->has_viewport = true;
}

InitContent *init_content_new(const Endpoint *endpoint)
{
    InitContent *content = NEW(InitContent);
    FOR_EACH (packet, endpoint->packets)
        endpoint->protocol->walk(packet, add_message, content);
    return content;
}

void init_content_free(InitContent *content)
{
    free(content->sprites.items);
    tallies_free(&content->others);
    id_table_clear(&content->indices);
    sprite_set_clear(&content->set);
    free(content);
}

const DefinedSprite *init_content_find(const InitContent *content, uint16_t id)
{
    const uint32_t *index = id_table_find(&content->indices, id, sizeof *index);
    return index && *index ? &content->sprites.items[*index - 1] : nullptr;
}
