#include "dissect/base/hash.h"
#include "dissect/map/map.h"
#include "dissect/protocols/sprite/pixels.h"
#include "dissect/records/protocol.h"
#include "tests/fuzz/target.h"

enum {
    MOST_DECODED_PIXELS = 1 << 16,
    MOST_DESCRIBED = 4, /* of a run of messages */
};

void require(bool promise)
{
    if (!promise)
        abort();
}

static void touch(Bytes bytes)
{
    static volatile uint8_t sink;
    if (bytes.size)
        sink = (uint8_t)(sink ^ bytes.data[0] ^ bytes.data[bytes.size - 1]);
}

static void require_printable(const char *words)
{
    for (Bytes text = bytes_of_text(words); text.size;) {
        uint32_t character;
        size_t length = utf8_decode(text, &character);
        require(length && !text_is_control(character));
        text = bytes_skip(text, length);
    }
}

static void on_finding(void *, const Finding *finding)
{
    require(finding->code < FINDING_COUNT);
    require_printable(finding->text);
    touch(finding->label);
}

/* What the validator passes must decode. */
static void check_pixels(const Message *message)
{
    const SpriteDefinition *sprite = &message->sprite;
    if (message->undecodable || sprite_pixel_count(sprite) > MOST_DECODED_PIXELS ||
        sprite->encoding == ENCODING_SWAP || sprite->encoding == ENCODING_PIXEL_FREE)
        return;
    Buffer pixels = {};
    if (sprite->encoding == ENCODING_INDEXED)
        require(pixels_decode_plane(sprite, &pixels) && pixels.size == sprite_pixel_count(sprite));
    else
        require(pixels_decode_rgba(sprite, &pixels) && pixels.size == sprite_raw_bytes(sprite));
    buffer_free(&pixels);
}

static void check_fields(const Protocol *protocol, const Packet *packet, uint32_t offset)
{
    Fields fields = {};
    Buffer scratch = {};
    Bytes whole = protocol->describe(packet, offset, &fields, &scratch);
    FOR_EACH (field, fields.list) {
        require(field->bytes.size == 0 ||
                (field->bytes.data >= whole.data &&
                 field->bytes.data + field->bytes.size <= whole.data + whole.size));
        touch(field->name);
        touch(field->content);
    }
    free(fields.list.items);
    buffer_free(&scratch);
}

static void check_run(const Packet *packet, const Message *message)
{
    const uint8_t *start = packet->bytes.data + message->offset;
    ObjectRun run = message->run;
    require(message_places_object(message) &&
            message->size <= packet->bytes.size - message->offset);
    require(message->size == message_count(message) * run.object_bytes);
    require(run.first_sprite >= start && run.first_sprite + 2 <= start + run.object_bytes);
}

static void on_messages(void *, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        require(message_type_at(message_type_order(messages[i].type)) == messages[i].type);
        if (message_defines_sprite(&messages[i]))
            check_pixels(&messages[i]);
        if (messages[i].followers)
            check_run(packet, &messages[i]);
        if (i < MOST_DESCRIBED && connection->protocol->describe)
            check_fields(connection->protocol, packet, messages[i].offset);
    }
}

static void on_walk(void *, const Message *message)
{
    require(message_type_at(message_type_order(message->type)) == message->type);
}

static void on_packet(void *context, Connection *connection, const Packet *packet)
{
    touch(packet->bytes);
    if (!connection->protocol->walk)
        return;
    connection->protocol->walk(packet, on_walk, context);
    check_fields(connection->protocol, packet, 0);
}

void check_map(const Map *map)
{
    FOR_EACH (fault, map->faults)
        require_printable(fault->text);
    for (unsigned id = 0; id < 4; id++)
        require_printable(map_block_name(map, (uint8_t)id));
    (void)map_plain_bytes(map);
}

static void on_map(void *, Connection *, const Packet *, Map *map)
{
    check_map(map);
}

Sink checking_sink(Bytes input)
{
    return (Sink){.packet = on_packet,
                  .messages = on_messages,
                  .map = on_map,
                  .finding = on_finding,
                  .takes_runs = input.size % 3 == 0};
}
