/* The rows of `messages` and `sprites`. A field that a message lacks is absent. */
#include "analyzer/rows/columns.h"
#include "analyzer/rows/message_summary.h"
#include "dissect/protocols/sprite/parse.h"

enum {
    CHUNK_CELLS = 4096,
};

#define IS(name) (message->type == MESSAGE_##name)
#define IS_SPRITE message_defines_sprite(message)
#define IS_LAYER (IS(DEFINE_LAYER) || IS(SET_VIEWPORT))

/* Defines the getter `name`, whose expression may use `message`. */
#define GETTER(name, expression)               \
    static Value name(const Row *row)          \
    {                                          \
        const Message *message = row->message; \
        return (expression);                   \
    }
#define WHEN(condition, integer) ((condition) ? integer_value(integer) : NO_VALUE)

GETTER(offset, integer_value(message->offset))
GETTER(type, text_value(message_type_name(message->type)))
GETTER(wire_bytes, integer_value(message->size))
GETTER(id, IS_SPRITE ? integer_value(message->sprite.id)
           : message_is_engine_packet(message)
               ? integer_value(message->engine.id)
               : WHEN(IS(DEFINE_OBJECT) || IS(DELETE_OBJECT) || IS(IDENTITY), message->object.id))
GETTER(width, IS_SPRITE ? integer_value(message->sprite.width)
                        : WHEN(IS(SET_VIEWPORT), message->layer.width))
GETTER(height, IS_SPRITE ? integer_value(message->sprite.height)
                         : WHEN(IS(SET_VIEWPORT), message->layer.height))
GETTER(encoding, IS_SPRITE ? text_value(encoding_name(message->sprite.encoding)) : NO_VALUE)
GETTER(label, IS_SPRITE ? bytes_value(message->sprite.label) : NO_VALUE)
GETTER(raw_bytes, IS_SPRITE ? count_value(sprite_raw_bytes(&message->sprite))
                            : WHEN(IS(MAP_CHUNK), CHUNK_CELLS))
GETTER(ratio, IS_SPRITE && message->sprite.encoding != ENCODING_PIXEL_FREE
                  ? ratio_value(sprite_raw_bytes(&message->sprite), message->size)
              : IS(MAP_CHUNK) ? ratio_value(CHUNK_CELLS, message->size)
                              : NO_VALUE)
GETTER(x, IS(DEFINE_OBJECT) ? integer_value(message->object.x)
          : IS(MAP_CHUNK)   ? integer_value(message->chunk.origin.x)
                            : WHEN(IS(MOUSE_POSITION), message->mouse.x))
GETTER(y, IS(DEFINE_OBJECT) ? integer_value(message->object.y)
          : IS(MAP_CHUNK)   ? integer_value(message->chunk.origin.y)
                            : WHEN(IS(MOUSE_POSITION), message->mouse.y))
GETTER(z, IS(DEFINE_OBJECT) ? integer_value(message->object.z)
                            : WHEN(IS(MAP_CHUNK), message->chunk.origin.z))
GETTER(layer, IS(DEFINE_OBJECT) ? integer_value(message->object.layer)
              : IS_LAYER
                  ? integer_value(message->layer.id)
                  : WHEN(IS(MOUSE_POSITION) && message->mouse.has_layer, message->mouse.layer))
GETTER(sprite_id, WHEN(IS(DEFINE_OBJECT), message->object.sprite))

GETTER(layer_type, WHEN(IS(DEFINE_LAYER), message->layer.type))
GETTER(flags, WHEN(IS(DEFINE_LAYER), message->layer.flags))
GETTER(button, WHEN(IS(MOUSE_BUTTON), message->mouse.button))
GETTER(down, WHEN(IS(MOUSE_BUTTON), message->mouse.down))
GETTER(bits, WHEN(IS(PLAYER_INPUT) || IS(BUTTONS), message->buttons))
GETTER(text, IS(INPUT_TEXT) || IS(CHAT) || IS(TEXT) ? bytes_value(message->content) : NO_VALUE)
GETTER(blocks, WHEN(IS(MAP_CHUNK), message->chunk.blocks))
GETTER(distinct_ids, WHEN(IS(MAP_CHUNK), message->chunk.distinct_ids))
GETTER(tick,
       WHEN(message_is_engine_packet(message) && message->engine.has_tick, message->engine.tick))
GETTER(items, WHEN(message_is_engine_packet(message), message->engine.items))

static Value init(const Row *row)
{
    return integer_value(row->packet->init);
}

static Value sprite_label(const Row *row)
{
    const Message *message = row->message;
    if (IS_SPRITE)
        return bytes_value(message->sprite.label);
    return IS(DEFINE_OBJECT) && row->label.data ? bytes_value(row->label) : NO_VALUE;
}

static Value source(const Row *row)
{
    const Message *message = row->message;
    PalettePayload parts;
    bool is_swap = IS_SPRITE && message->sprite.encoding == ENCODING_SWAP &&
                   sprite_read_palette(&message->sprite, &parts);
    return WHEN(is_swap, parts.source);
}

static Value summary(const Row *row)
{
    row->scratch->size = 0;
    message_summary(row->scratch, row->message, row->label);
    return bytes_value(buffer_bytes(row->scratch));
}

static Value colors(const Row *row)
{
    PixelFacts facts;
    return WHEN(row->sprite && pixel_facts(row->facts, row->sprite, &facts), facts.colors);
}

static Value rgba_crc32(const Row *row)
{
    PixelFacts facts;
    return WHEN(row->sprite && pixel_facts(row->facts, row->sprite, &facts), facts.crc32);
}

static const char *type_choice(size_t index)
{
    return index < MESSAGE_TYPE_COUNT ? message_type_name((MessageType)index) : NULL;
}

static const char *encoding_choice(size_t index)
{
    return index < ENCODING_COUNT ? encoding_name((Encoding)index) : NULL;
}

static const Column message_columns[] = {
    {"conn", KIND_NUMBER, column_conn, 4, .always = true},
    {"time", KIND_TIME, column_time, 7, .always = true},
    {"frame", KIND_NUMBER, column_frame, .always = true},
    {"packet", KIND_NUMBER, column_packet, 6, .always = true},
    {"from", KIND_TEXT, column_from, 6, .choice = direction_choice},
    {"offset", KIND_NUMBER, offset},
    {"type", KIND_TEXT, type, 21, .choice = type_choice},
    {"wire_bytes", KIND_SIZE, wire_bytes, 10},
    {"init", KIND_FLAG, init},
    {"id", KIND_NUMBER, id},
    {"label", KIND_TEXT, label},
    {"width", KIND_NUMBER, width},
    {"height", KIND_NUMBER, height},
    {"encoding", KIND_TEXT, encoding, .choice = encoding_choice},
    {"source", KIND_NUMBER, source},
    {"raw_bytes", KIND_SIZE, raw_bytes},
    {"ratio", KIND_RATIO, ratio},
    {"x", KIND_NUMBER, x},
    {"y", KIND_NUMBER, y},
    {"z", KIND_NUMBER, z},
    {"layer", KIND_NUMBER, layer},
    {"sprite_id", KIND_NUMBER, sprite_id},
    {"layer_type", KIND_NUMBER, layer_type},
    {"flags", KIND_NUMBER, flags},
    {"button", KIND_NUMBER, button},
    {"down", KIND_NUMBER, down},
    {"bits", KIND_NUMBER, bits},
    {"text", KIND_TEXT, text},
    {"blocks", KIND_COUNT, blocks},
    {"distinct_ids", KIND_COUNT, distinct_ids, .unsummed = true},
    {"tick", KIND_NUMBER, tick},
    {"items", KIND_COUNT, items},
    {"sprite_label", KIND_TEXT, sprite_label},
    {"path", KIND_TEXT, column_path, .text_only = true},
    {"summary", KIND_TEXT, summary, 20, .text_only = true},
};

const RowType message_rows = {"messages", message_columns, COUNT_OF(message_columns)};

static const Column sprite_columns[] = {
    {"conn", KIND_NUMBER, column_conn, 4},
    {"time", KIND_TIME, column_time},
    {"packet", KIND_NUMBER, column_packet, 6},
    {"offset", KIND_NUMBER, offset},
    {"init", KIND_FLAG, init},
    {"id", KIND_NUMBER, id, 5},
    {"width", KIND_NUMBER, width, 5},
    {"height", KIND_NUMBER, height, 6},
    {"encoding", KIND_TEXT, encoding, 12, .choice = encoding_choice},
    {"source", KIND_NUMBER, source},
    {"wire_bytes", KIND_SIZE, wire_bytes, 10},
    {"raw_bytes", KIND_SIZE, raw_bytes},
    {"ratio", KIND_RATIO, ratio, 7, .always = true},
    {"colors", KIND_COUNT, colors, 6, .always = true, .unsummed = true},
    {"rgba_crc32", KIND_NUMBER, rgba_crc32, .always = true},
    {"label", KIND_TEXT, label, 10},
    {"path", KIND_TEXT, column_path, .text_only = true},
};

const RowType sprite_rows = {"sprites", sprite_columns, COUNT_OF(sprite_columns)};
