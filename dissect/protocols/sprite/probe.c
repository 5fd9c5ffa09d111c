#include "dissect/protocols/sprite/probe.h"

#include "dissect/codec/tree_readers.h"
#include "dissect/protocols/sprite/parse.h"

bool sprite_path_is_known(Bytes path)
{
    static const char *const paths[] = {"/global", "/replay",  "/admin",
                                        "/player", "/player2", "/sprite_player"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (bytes_is(path, paths[i]))
            return true;
    return false;
}

/* Whether chance is an unlikely author: a Snappy length, a zlib header or a swap's length fits. */
static bool is_convincing(const SpriteDefinition *sprite, Bytes payload)
{
    Cursor cursor = cursor_of(payload);
    if (sprite_pixel_count(sprite) == 0)
        return false;
    if (sprite->encoding == ENCODING_SNAPPY)
        return cursor_varint(&cursor) == sprite_raw_bytes(sprite);
    if (sprite->encoding == ENCODING_SWAP)
        return payload.size > 3 && payload.size == 7 + (size_t)payload.data[2] * 4;
    if (sprite->encoding == ENCODING_INDEXED)
        cursor_skip(&cursor, 4 + (size_t)cursor_u8(&cursor) * 4);
    uint16_t header = cursor_u16be(&cursor);
    return header % 31 == 0 && (header >> 8 & 0xf) == 8;
}

/* The same for a definition that the end of the packet cuts short. */
static bool cut_sprite_is_convincing(Bytes rest)
{
    Cursor cursor = cursor_of(rest);
    uint8_t type = cursor_u8(&cursor);
    SpriteDefinition sprite = {.id = cursor_u16le(&cursor)};
    sprite.width = cursor_u16le(&cursor);
    sprite.height = cursor_u16le(&cursor);
    bool encoded = type == SPRITE_DEFINE_ENCODED_SPRITE;
    uint8_t encoding = encoded ? cursor_u8(&cursor) : ENCODING_SNAPPY;
    cursor_skip(&cursor, 4);
    if (encoding > ENCODING_SWAP || !(encoded || type == SPRITE_DEFINE_SPRITE))
        return false;
    sprite.encoding = encoding;
    return is_convincing(&sprite, cursor_rest(&cursor));
}

typedef struct {
    bool frames, sprite, layer, viewport;
    size_t weighty; /* messages with several fields */
} PacketTraits;

static PacketTraits shape_of(Bytes packet)
{
    PacketTraits shape = {};
    SpriteReader reader = sprite_reader(packet, DIALECT_V1);
    Message message;
    for (size_t read = 0; read < SPRITE_TELLING_MESSAGES && sprite_read(&reader, &message, 1);
         read++) {
        shape.sprite |= message_defines_sprite(&message) &&
                        is_convincing(&message.sprite, message.sprite.payload);
        shape.layer |=
            message.type->code == SPRITE_DEFINE_LAYER && layer_type_name(message.layer.type);
        shape.viewport |= message.type->code == SPRITE_SET_VIEWPORT && message.layer.width &&
                          message.layer.height;
        shape.weighty += message.size > 3;
    }
    shape.frames = reader.fault == FINDING_NONE;
    shape.sprite |= !shape.frames && cut_sprite_is_convincing(bytes_skip(packet, reader.offset));
    return shape;
}

static bool is_screen(const Packet *packet)
{
    return packet->bytes.size == SCREEN_BYTES && !sprite_frames(packet->bytes, DIALECT_V1);
}

/* A file has no neighbours to vouch for it, so a few messages before a fault are enough. */
static bool probe_raw_v1(const Packet *packet)
{
    if (packet->from == FROM_CLIENT) {
        SpriteReader reader = sprite_reader(packet->bytes, DIALECT_CLIENT);
        Message first[2];
        return sprite_read(&reader, first, 2) == 2 || reader.fault == FINDING_NONE;
    }
    PacketTraits shape = shape_of(packet->bytes);
    return shape.frames || shape.sprite || (shape.layer && shape.viewport) || shape.weighty >= 3;
}

/* Games of JSON and MessagePack use the same paths, and a map of the second can frame as input. */
static bool is_all_documents(const Evidence *evidence, Direction from)
{
    for (const Packet *packet = evidence->packets; packet < evidence->packets + evidence->count;
         packet++)
        if (packet->from == from && packet_is_telling(packet) && !bytes_are_document(packet->bytes))
            return false;
    return true;
}

bool probe_sprite_v1(const Evidence *evidence)
{
    if (evidence->raw)
        return probe_raw_v1(evidence->packets);
    size_t telling[2] = {}, framing[2] = {}, weighty = 0;
    bool opens_well = false;
    for (const Packet *packet = evidence->packets; packet < evidence->packets + evidence->count;
         packet++) {
        if (!packet_is_telling(packet))
            continue;
        telling[packet->from]++;
        if (packet->from == FROM_CLIENT) {
            framing[FROM_CLIENT] += sprite_frames(packet->bytes, DIALECT_CLIENT);
            continue;
        }
        PacketTraits shape = shape_of(packet->bytes);
        if (shape.sprite && shape.frames)
            return true;
        opens_well |=
            !is_screen(packet) &&
            (shape.sprite || (telling[FROM_SERVER] == 1 && shape.layer && shape.viewport));
        framing[FROM_SERVER] += shape.frames;
        weighty += shape.frames ? shape.weighty : 0;
    }
    if (!evidence->enough ||
        is_all_documents(evidence, telling[FROM_SERVER] ? FROM_SERVER : FROM_CLIENT))
        return false;
    bool known = sprite_path_is_known(evidence->path);
    if (telling[FROM_SERVER] == 0)
        return framing[FROM_CLIENT] * 2 > telling[FROM_CLIENT] &&
               (known || telling[FROM_CLIENT] >= 4);
    return known || opens_well || (framing[FROM_SERVER] * 2 > telling[FROM_SERVER] && weighty > 0);
}

static bool has_old_sprite(Bytes packet)
{
    SpriteReader reader = sprite_reader(packet, DIALECT_V0);
    Message message;
    for (size_t read = 0; read < SPRITE_TELLING_MESSAGES && sprite_read(&reader, &message, 1);
         read++) {
        if (message.type->code != SPRITE_DEFINE_SPRITE || message.sprite.payload.size == 0)
            continue;
        Bytes pixels = message.sprite.payload;
        while (pixels.size && pixels.data[0] <= 16)
            pixels = bytes_skip(pixels, 1);
        return pixels.size == 0;
    }
    return false;
}

bool probe_sprite_v0(const Evidence *evidence)
{
    bool needs_v0 = false;
    for (const Packet *packet = evidence->packets; packet < evidence->packets + evidence->count;
         packet++) {
        if (packet->from == FROM_CLIENT || !packet_is_telling(packet))
            continue;
        if (sprite_frames(packet->bytes, DIALECT_V0))
            needs_v0 |= !sprite_frames(packet->bytes, DIALECT_V1) && has_old_sprite(packet->bytes);
        else if (packet->bytes.size != SCREEN_BYTES && packet->boundary == BOUNDARY_KNOWN)
            return false;
    }
    return needs_v0;
}

bool probe_bitscreen(const Evidence *evidence, bool (*frames)(const Packet *packet))
{
    if (!evidence->enough || evidence->raw)
        return false;
    size_t telling[2] = {}, fitting[2] = {};
    for (const Packet *packet = evidence->packets; packet < evidence->packets + evidence->count;
         packet++) {
        if (!packet_is_telling(packet))
            continue;
        telling[packet->from]++;
        fitting[packet->from] += packet->from == FROM_SERVER ? is_screen(packet) : frames(packet);
    }
    bool clients_fit = fitting[FROM_CLIENT] == telling[FROM_CLIENT];
    if (bytes_is(evidence->path, "/player"))
        return telling[FROM_SERVER] ? fitting[FROM_SERVER] * 2 >= telling[FROM_SERVER]
                                    : telling[FROM_CLIENT] && clients_fit;
    /* Audio and file transfers come in blocks of 8192 too, so a strange path needs a player. */
    bool vouched =
        telling[FROM_CLIENT] || evidence->path.size == 0 || sprite_path_is_known(evidence->path);
    return telling[FROM_SERVER] && fitting[FROM_SERVER] == telling[FROM_SERVER] && clients_fit &&
           vouched;
}
