#include "dissect/protocols/sprite/parse.h"

/* Everything here is inlined into its callers. In those that pass no `fields`, the compiler
 * drops the tracing, so validation pays nothing for it. */
typedef struct {
    Cursor cursor;
    Fields *fields;
    Shortfall *shortfall;
} MessageParser;

ALWAYS_INLINE Bytes take(MessageParser *parser, const char *name, FieldKind kind, size_t size)
{
    if (parser->shortfall && !parser->cursor.overrun && size > parser->cursor.left)
        *parser->shortfall = (Shortfall){name, size, parser->cursor.left};
    Bytes bytes = cursor_bytes(&parser->cursor, size);
    if (parser->fields && !parser->cursor.overrun)
        fields_add(
            parser->fields,
            (Field){.name = bytes_of_text(name), .kind = kind, .bytes = bytes, .content = bytes});
    return bytes;
}

ALWAYS_INLINE Field *last_field(const MessageParser *parser)
{
    bool traced =
        parser->fields && !parser->cursor.overrun && parser->fields->list.count < MOST_FIELDS;
    return traced ? &LAST(parser->fields->list) : nullptr;
}

ALWAYS_INLINE uint32_t number(MessageParser *parser, const char *name, FieldKind kind, size_t size)
{
    Cursor ahead = parser->cursor;
    uint32_t value;
    if (size == 1)
        value = cursor_u8(&ahead);
    else
        value = size == 2 ? cursor_u16le(&ahead) : cursor_u32le(&ahead);
    take(parser, name, kind, size);
    if (last_field(parser))
        last_field(parser)->number =
            kind == FIELD_SIGNED ? (int64_t)(int16_t)value : (int64_t)value;
    return value;
}

ALWAYS_INLINE uint8_t u8(MessageParser *parser, const char *name)
{
    return (uint8_t)number(parser, name, FIELD_UNSIGNED, 1);
}

ALWAYS_INLINE uint16_t u16(MessageParser *parser, const char *name)
{
    return (uint16_t)number(parser, name, FIELD_UNSIGNED, 2);
}

ALWAYS_INLINE int16_t i16(MessageParser *parser, const char *name)
{
    return (int16_t)number(parser, name, FIELD_SIGNED, 2);
}

ALWAYS_INLINE uint32_t u32(MessageParser *parser, const char *name)
{
    return number(parser, name, FIELD_UNSIGNED, 4);
}

/* Says what the number just read means. */
ALWAYS_INLINE void explain(MessageParser *parser, const char *word)
{
    if (last_field(parser))
        last_field(parser)->word = word;
}

ALWAYS_INLINE bool read_palette(MessageParser *parser, Encoding encoding, PalettePayload *parts)
{
    parts->source = encoding == ENCODING_SWAP ? u16(parser, "source") : 0;
    parts->colors = (size_t)u8(parser, "colours - 1") + 1;
    parts->palette = take(parser, "palette", FIELD_BYTES, parts->colors * 4);
    parts->rest = cursor_rest(&parser->cursor);
    if (parts->rest.size)
        take(parser, encoding == ENCODING_SWAP ? "trailing bytes" : "index plane", FIELD_BYTES,
             parts->rest.size);
    return !parser->cursor.overrun;
}

bool sprite_read_palette(const SpriteDefinition *sprite, PalettePayload *parts)
{
    return read_palette(&(MessageParser){.cursor = cursor_of(sprite->payload)}, sprite->encoding,
                        parts);
}

static void list_payload_fields(Fields *fields, const SpriteDefinition *sprite)
{
    if (sprite->encoding != ENCODING_INDEXED && sprite->encoding != ENCODING_SWAP)
        return;
    fields->depth++;
    read_palette(&(MessageParser){cursor_of(sprite->payload), fields, nullptr}, sprite->encoding,
                 &(PalettePayload){});
    fields->depth--;
}

ALWAYS_INLINE FindingCode read_sprite(MessageParser *parser, SpriteDefinition *sprite, bool encoded,
                                      bool old)
{
    *sprite = (SpriteDefinition){.payload = NO_BYTES, .label = NO_BYTES};
    sprite->id = u16(parser, "id");
    sprite->width = u16(parser, "width");
    sprite->height = u16(parser, "height");
    if (old) {
        sprite->encoding = ENCODING_PICO8;
        sprite->payload = take(parser, "pixels", FIELD_BYTES, (size_t)sprite_pixel_count(sprite));
        return FINDING_NONE;
    }
    if (encoded) {
        uint8_t encoding = u8(parser, "encoding");
        if (encoding > ENCODING_SWAP)
            return FINDING_SPRITE_UNKNOWN_ENCODING;
        sprite->encoding = encoding;
        explain(parser, parser->fields ? encoding_name(encoding) : nullptr);
    }
    sprite->payload = take(parser, "payload", FIELD_BYTES, u32(parser, "payload length"));
    if (sprite->payload.size == 0)
        sprite->encoding = ENCODING_PIXEL_FREE;
    if (parser->fields)
        list_payload_fields(parser->fields, sprite);
    sprite->label = take(parser, "label", FIELD_TEXT, u16(parser, "label length"));
    return FINDING_NONE;
}

/* Play is nearly all objects, and a store for each number takes longer than all the rest. Where the
 * processor has the wire's byte order, the first four are copied as one. */
ALWAYS_INLINE void read_object(MessageParser *parser, Object *object)
{
    const uint8_t *start = parser->cursor.at;
    Object read = {.id = u16(parser, "id")};
    read.x = i16(parser, "x");
    read.y = i16(parser, "y");
    read.z = i16(parser, "z");
    read.layer = u8(parser, "layer");
    read.sprite = u16(parser, "sprite");
    bool is_copy = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && !parser->cursor.overrun;
    memcpy(object, is_copy ? (const void *)start : &read, offsetof(Object, sprite));
    object->sprite = read.sprite;
    object->layer = read.layer;
}

ALWAYS_INLINE void read_layer(MessageParser *parser, Layer *layer, bool viewport)
{
    *layer = (Layer){.id = u8(parser, "layer")};
    if (viewport) {
        layer->width = u16(parser, "width");
        layer->height = u16(parser, "height");
        return;
    }
    layer->type = u8(parser, "layer type");
    explain(parser, layer_type_name(layer->type));
    layer->flags = u8(parser, "flags");
}

ALWAYS_INLINE void read_mouse_position(MessageParser *parser, int64_t *numbers)
{
    numbers[MOUSE_X] = i16(parser, "x");
    numbers[MOUSE_Y] = i16(parser, "y");
    numbers[MOUSE_LAYER] = NO_MOUSE_LAYER;
    if (parser->cursor.left && !sprite_is_client_code(*parser->cursor.at))
        numbers[MOUSE_LAYER] = u8(parser, "layer");
}

ALWAYS_INLINE FindingCode read_body(MessageParser *parser, uint8_t code, Dialect dialect,
                                    Message *message)
{
    switch (code) {
    case SPRITE_DEFINE_SPRITE:
        return read_sprite(parser, &message->sprite, false, dialect == DIALECT_V0);
    case SPRITE_DEFINE_ENCODED_SPRITE:
        return read_sprite(parser, &message->sprite, true, false);
    case SPRITE_DEFINE_OBJECT:
        read_object(parser, &message->object);
        break;
    case SPRITE_DELETE_OBJECT:
    case SPRITE_IDENTITY:
        message->object = (Object){.id = u16(parser, "id")};
        break;
    case SPRITE_SET_VIEWPORT:
    case SPRITE_DEFINE_LAYER:
        read_layer(parser, &message->layer, code == SPRITE_SET_VIEWPORT);
        break;
    case SPRITE_INPUT_TEXT:
        message->content = take(parser, "text", FIELD_TEXT, u16(parser, "length"));
        break;
    case SPRITE_MOUSE_POSITION:
        read_mouse_position(parser, message->numbers);
        break;
    case SPRITE_MOUSE_BUTTON:
        message->numbers[MOUSE_BUTTON] = u8(parser, "button");
        message->numbers[MOUSE_DOWN] = u8(parser, "down");
        break;
    case SPRITE_PLAYER_INPUT:
        message->numbers[INPUT_BITS] = u8(parser, "buttons");
        break;
    case SPRITE_DEBUG_SPRITES:
        message->content = take(parser, "messages", FIELD_BYTES, u32(parser, "length"));
        break;
    default:
        break;
    }
    return FINDING_NONE;
}

ALWAYS_INLINE FindingCode read_message(MessageParser *parser, size_t packet_size, Dialect dialect,
                                       Message *message)
{
    size_t left = parser->cursor.left;
    uint8_t code = u8(parser, "type");
    bool known =
        dialect == DIALECT_CLIENT ? sprite_is_client_code(code) : sprite_is_server_code(code);
    message->type = sprite_type(known ? code : SPRITE_UNKNOWN);
    message->offset = (uint32_t)(packet_size - left);
    message->faulty = message->undecodable = message->was_present = false;
    message->followers = 0;
    explain(parser, parser->fields ? message->type->name : nullptr);
    if (!known)
        return FINDING_SPRITE_UNKNOWN_TYPE;
    FindingCode fault = read_body(parser, code, dialect, message);
    message->size = (uint32_t)(left - parser->cursor.left);
    return parser->cursor.overrun ? FINDING_SPRITE_TRUNCATED : fault;
}

/* Play is nearly all objects. Knowing their size, the compiler drops every check. Returns how many
 * came next. */
ALWAYS_INLINE size_t read_objects(MessageParser *parser, size_t packet_size, Message *first,
                                  size_t most)
{
    const uint8_t *at = parser->cursor.at;
    size_t offset = packet_size - parser->cursor.left;
    Message *message = first;
    const Message *end = first + LESSER(most, parser->cursor.left / SPRITE_OBJECT_BYTES);
    for (; message < end && *at == SPRITE_DEFINE_OBJECT; message++, at += SPRITE_OBJECT_BYTES) {
        MessageParser whole = {{at, SPRITE_OBJECT_BYTES, false}, parser->fields, nullptr};
        offset += SPRITE_OBJECT_BYTES;
        read_message(&whole, offset, DIALECT_V1, message);
    }
    cursor_skip(&parser->cursor, (size_t)(at - parser->cursor.at));
    return (size_t)(message - first);
}

/* Makes one message of the objects that come next, if there are two or more. Returns their number.
 */
ALWAYS_INLINE size_t read_run(MessageParser *parser, size_t packet_size, Message *run, size_t most)
{
    const uint8_t *start = parser->cursor.at, *at = start;
    const uint8_t *end =
        start + LESSER(most, parser->cursor.left / SPRITE_OBJECT_BYTES) * SPRITE_OBJECT_BYTES;
    while (at < end && *at == SPRITE_DEFINE_OBJECT)
        at += SPRITE_OBJECT_BYTES;
    uint32_t size = (uint32_t)(at - start), count = size / SPRITE_OBJECT_BYTES;
    if (count < 2)
        return 0;
    run->type = sprite_type(SPRITE_DEFINE_OBJECT);
    run->offset = (uint32_t)(packet_size - parser->cursor.left);
    run->size = size;
    run->faulty = run->undecodable = run->was_present = false;
    run->followers = (uint16_t)(count - 1);
    run->run = (ObjectRun){start + SPRITE_OBJECT_SPRITE_AT, SPRITE_OBJECT_BYTES};
    cursor_skip(&parser->cursor, size);
    return count;
}

ALWAYS_INLINE size_t read_messages(SpriteReader *reader, MessageParser parser, Message *messages,
                                   size_t most, bool makes_runs)
{
    parser.cursor = cursor_of(bytes_skip(reader->packet, reader->offset));
    size_t size = reader->packet.size, left = most;
    Dialect dialect = reader->dialect;
    Message *message = messages;
    FindingCode fault = FINDING_NONE;
    for (;; message++, left--) {
        if (dialect != DIALECT_CLIENT) {
            size_t objects = makes_runs ? read_run(&parser, size, message, left)
                                        : read_objects(&parser, size, message, left);
            message += makes_runs ? objects > 0 : objects;
            left -= objects;
        }
        if (left == 0 || parser.cursor.left == 0)
            break;
        fault = read_message(&parser, size, dialect, message);
        if (fault != FINDING_NONE) {
            reader->fault = fault;
            break;
        }
    }
    reader->offset = fault == FINDING_NONE ? size - parser.cursor.left : message->offset;
    reader->count += most - left;
    return (size_t)(message - messages);
}

size_t sprite_read(SpriteReader *reader, Message *messages, size_t most)
{
    return read_messages(reader, (MessageParser){}, messages, most, false);
}

size_t sprite_read_runs(SpriteReader *reader, Message *messages, size_t most)
{
    assert(most <= UINT16_MAX);
    return read_messages(reader, (MessageParser){}, messages, most, true);
}

bool sprite_read_fields(SpriteReader *reader, Message *message, Fields *fields,
                        Shortfall *shortfall)
{
    *message = (Message){};
    return read_messages(reader, (MessageParser){.fields = fields, .shortfall = shortfall}, message,
                         1, false) == 1;
}

bool sprite_frames(Bytes packet, Dialect dialect)
{
    SpriteReader reader = sprite_reader(packet, dialect);
    Message batch[32];
    while (reader.count < SPRITE_TELLING_MESSAGES && reader.fault == FINDING_NONE &&
           sprite_read_runs(&reader, batch, COUNT_OF(batch)))
        continue;
    return reader.fault == FINDING_NONE;
}
