#include "tui/screens/message_parts.h"

#include <inttypes.h>

#include "analyzer/store/definitions.h"

static Picture picture_of_screen(const PacketReader *reader, const Message *message)
{
    Scene *scene = scene_new();
    scene_apply(scene, message);
    Picture picture = picture_of_scene(scene, reader->connection->id, reader->packet.number);
    scene_free(scene);
    return picture;
}

static Picture picture_of_id(PacketReader *reader, uint16_t id, uint64_t before)
{
    Sprite *sprite = sprite_before(reader, reader->connection->id, id, before);
    Picture picture = picture_of_sprite(sprite, id);
    sprite_release(sprite);
    return picture;
}

bool picture_of_message(const Store *store, uint64_t key, Picture *picture)
{
    PacketReader reader = packet_reader(store);
    const Message *message = packet_reader_message(&reader, key);
    bool has_picture = true;
    if (message && message_defines_sprite(message))
        *picture = picture_of_id(&reader, message->sprite.id, key + 1);
    else if (message && message_places_object(message))
        *picture = picture_of_id(&reader, message->object.sprite, key);
    else if (message && message->type->effect == EFFECT_SHOW_SCREEN)
        *picture = picture_of_screen(&reader, message);
    else
        has_picture = false;
    packet_reader_free(&reader);
    return has_picture;
}

void save_message(View *view, uint64_t key)
{
    PacketReader reader = packet_reader(view->store);
    const Message *message = packet_reader_message(&reader, key);
    if (message) {
        Fields fields = {};
        Buffer inflated = {};
        Bytes all =
            reader.header.protocol->describe(&reader.packet, message->offset, &fields, &inflated);
        save_bytes(view, bytes_head(bytes_skip(all, message->offset), message->size),
                   phrase("message-%u-%" PRIu64 "-%u", reader.connection->id, reader.packet.number,
                          message->offset));
        free(fields.list.items);
        buffer_free(&inflated);
    }
    packet_reader_free(&reader);
}
