#include "analyzer/mutate/seed.h"

#include "analyzer/encode/sprite_messages.h"
#include "analyzer/mutate/forge.h"
#include "analyzer/picture/sprite.h"
#include "dissect/codec/tree.h"
#include "dissect/map/map.h"
#include "dissect/records/protocol.h"

enum {
    MOST_PICTURES = 8,
    CROP_SIDE = 16, /* so that any crop fits a palette */
    SMALL_MESSAGE_BYTES = 1024,
    SHORT_LABEL_BYTES = 40,
};

void seed_init(Seed *seed)
{
    *seed = (Seed){.layer = {.flags = 1},
                   .viewport = {.width = 128, .height = 128},
                   .object = {.id = 1, .x = 8, .y = 8}};
}

void seed_free(Seed *seed)
{
    FOR_EACH (picture, seed->pictures) {
        image_free(&picture->image);
        buffer_free(&picture->label);
    }
    free(seed->pictures.items);
    buffer_free(&seed->definition);
    for (size_t type = 0; type < UINT8_MAX + 1; type++)
        buffer_free(&seed->client[type]);
    map_release(seed->map);
}

static Image crop_middle(const SpriteDefinition *sprite, Bytes rgba)
{
    uint32_t width = sprite->width, height = sprite->height;
    Image crop = image_new(LESSER(width, CROP_SIDE), LESSER(height, CROP_SIDE));
    size_t left = (width - crop.width) / 2, top = (height - crop.height) / 2;
    size_t stride = (size_t)crop.width * 4;
    for (size_t y = 0; y < crop.height; y++)
        memcpy(crop.rgba.data + y * stride, rgba.data + ((top + y) * width + left) * 4, stride);
    return crop;
}

static Bytes short_label(Bytes label)
{
    Bytes start = bytes_head(label, SHORT_LABEL_BYTES);
    while (!utf8_is_valid(start))
        start.size--;
    return start;
}

static void take_picture(Seed *seed, const Message *message)
{
    Sprite *sprite = sprite_new(message, nullptr);
    Buffer rgba = {};
    if (sprite_decode(sprite, &rgba)) {
        SeedPicture picture = {.id = message->sprite.id,
                               .image = crop_middle(&message->sprite, buffer_bytes(&rgba))};
        buffer_add(&picture.label, short_label(message->sprite.label));
        PUSH(seed->pictures, picture);
    }
    buffer_free(&rgba);
    sprite_release(sprite);
}

static void take_definition(Seed *seed, Message message)
{
    SpriteDefinition *sprite = &message.sprite;
    Buffer payload = {};
    if (message.size > SMALL_MESSAGE_BYTES && sprite->payload.size) {
        const Image *crop = &LAST(seed->pictures).image;
        add_payload_as(&payload, sprite->encoding, buffer_bytes(&crop->rgba));
        sprite->width = (uint16_t)crop->width;
        sprite->height = (uint16_t)crop->height;
        sprite->payload = buffer_bytes(&payload);
    }
    sprite->label = short_label(sprite->label);
    encode_message(&seed->definition, &message);
    seed->object.sprite = sprite->id;
    buffer_free(&payload);
}

static void take_sprite(Seed *seed, const Message *message)
{
    if (message->sprite.encoding == ENCODING_SWAP || seed->pictures.count == MOST_PICTURES)
        return;
    take_picture(seed, message);
    if (!seed->definition.size && (seed->pictures.count || !message->sprite.payload.size))
        take_definition(seed, *message);
}

static void take_first(Seed *seed, const Packet *packet, const Message *message)
{
    if (packet->from == FROM_CLIENT) {
        encode_message(&seed->client[message->type->code], message);
    } else if (message->type->code == SPRITE_DEFINE_LAYER) {
        seed->layer = message->layer;
    } else if (message->type->code == SPRITE_SET_VIEWPORT) {
        seed->viewport = message->layer;
    } else if (message->type->code == SPRITE_DEFINE_OBJECT) {
        uint16_t sprite = seed->object.sprite;
        seed->object = message->object;
        seed->object.sprite = sprite;
    }
}

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Seed *seed = context;
    if (!connection->protocol->has_mutants)
        return;
    for (const Message *message = messages; message < messages + count; message++) {
        if (message->faulty)
            continue;
        seed->heard[packet->from] = true;
        if (message_defines_sprite(message)) {
            take_sprite(seed, message);
        } else if (!packet->text && !seed->seen[message->type->code] &&
                   message->size <= SMALL_MESSAGE_BYTES) {
            seed->seen[message->type->code] = true;
            take_first(seed, packet, message);
        }
    }
}

static void on_payload(void *context, Connection *, const Packet *packet,
                       const MessagePayload *payload)
{
    Seed *seed = context;
    if (!payload->rule || (seed->heard_known_keys[packet->from] && seed->has_records))
        return;
    seed->heard_known_keys[packet->from] = true;
    FOR_EACH (node, payload->tree->nodes)
        seed->has_records |= node_is_record(payload->tree, node);
}

static void on_map(void *context, Connection *, const Packet *, Map *map)
{
    Seed *seed = context;
    if (!seed->map && !map_has_errors(map) && !map->over_limit)
        seed->map = map_retain(map);
}

Sink seed_sink(Seed *seed)
{
    return (Sink){.context = seed, .messages = on_messages, .payload = on_payload, .map = on_map};
}
