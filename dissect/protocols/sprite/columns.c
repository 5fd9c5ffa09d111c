#include "dissect/protocols/sprite/columns.h"

#include "dissect/protocols/sprite/parse.h"

static bool is(const Message *message, SpriteCode code)
{
    return message->type->code == code;
}

static Value id(const Message *message)
{
    if (message_defines_sprite(message))
        return integer_value(message->sprite.id);
    if (is(message, SPRITE_DEFINE_OBJECT) || is(message, SPRITE_DELETE_OBJECT) ||
        is(message, SPRITE_IDENTITY))
        return integer_value(message->object.id);
    return NO_VALUE;
}

static Value label(const Message *message)
{
    if (message_defines_sprite(message))
        return bytes_value(message->sprite.label);
    return NO_VALUE;
}

static Value width(const Message *message)
{
    if (message_defines_sprite(message))
        return integer_value(message->sprite.width);
    if (is(message, SPRITE_SET_VIEWPORT))
        return integer_value(message->layer.width);
    return NO_VALUE;
}

static Value height(const Message *message)
{
    if (message_defines_sprite(message))
        return integer_value(message->sprite.height);
    if (is(message, SPRITE_SET_VIEWPORT))
        return integer_value(message->layer.height);
    return NO_VALUE;
}

static Value encoding(const Message *message)
{
    if (message_defines_sprite(message))
        return text_value(encoding_name(message->sprite.encoding));
    return NO_VALUE;
}

static Value source(const Message *message)
{
    PalettePayload parts;
    if (message_defines_sprite(message) && message->sprite.encoding == ENCODING_SWAP &&
        sprite_read_palette(&message->sprite, &parts))
        return integer_value(parts.source);
    return NO_VALUE;
}

static Value raw_bytes(const Message *message)
{
    if (message_defines_sprite(message))
        return count_value(sprite_raw_bytes(&message->sprite));
    return NO_VALUE;
}

static Value ratio(const Message *message)
{
    if (message_defines_sprite(message) && message->sprite.encoding != ENCODING_PIXEL_FREE)
        return ratio_value(sprite_raw_bytes(&message->sprite), message->size);
    return NO_VALUE;
}

static Value x(const Message *message)
{
    if (is(message, SPRITE_DEFINE_OBJECT))
        return integer_value(message->object.x);
    if (is(message, SPRITE_MOUSE_POSITION))
        return integer_value(message->numbers[MOUSE_X]);
    return NO_VALUE;
}

static Value y(const Message *message)
{
    if (is(message, SPRITE_DEFINE_OBJECT))
        return integer_value(message->object.y);
    if (is(message, SPRITE_MOUSE_POSITION))
        return integer_value(message->numbers[MOUSE_Y]);
    return NO_VALUE;
}

static Value layer(const Message *message)
{
    if (is(message, SPRITE_DEFINE_OBJECT))
        return integer_value(message->object.layer);
    if (is(message, SPRITE_DEFINE_LAYER) || is(message, SPRITE_SET_VIEWPORT))
        return integer_value(message->layer.id);
    if (is(message, SPRITE_MOUSE_POSITION) && message->numbers[MOUSE_LAYER] != NO_MOUSE_LAYER)
        return integer_value(message->numbers[MOUSE_LAYER]);
    return NO_VALUE;
}

static Value z(const Message *message)
{
    return is(message, SPRITE_DEFINE_OBJECT) ? integer_value(message->object.z) : NO_VALUE;
}

static Value sprite_id(const Message *message)
{
    return is(message, SPRITE_DEFINE_OBJECT) ? integer_value(message->object.sprite) : NO_VALUE;
}

static Value layer_type(const Message *message)
{
    return is(message, SPRITE_DEFINE_LAYER) ? integer_value(message->layer.type) : NO_VALUE;
}

static Value flags(const Message *message)
{
    return is(message, SPRITE_DEFINE_LAYER) ? integer_value(message->layer.flags) : NO_VALUE;
}

static Value button(const Message *message)
{
    return is(message, SPRITE_MOUSE_BUTTON) ? integer_value(message->numbers[MOUSE_BUTTON])
                                            : NO_VALUE;
}

static Value down(const Message *message)
{
    return is(message, SPRITE_MOUSE_BUTTON) ? integer_value(message->numbers[MOUSE_DOWN])
                                            : NO_VALUE;
}

static Value bits(const Message *message)
{
    return is(message, SPRITE_PLAYER_INPUT) ? integer_value(message->numbers[INPUT_BITS])
                                            : NO_VALUE;
}

static Value text(const Message *message)
{
    return is(message, SPRITE_INPUT_TEXT) ? bytes_value(message->content) : NO_VALUE;
}

static const MessageColumn columns[] = {
    {"id", KIND_NUMBER, .get = id},
    {"label", KIND_TEXT, .get = label},
    {"width", KIND_NUMBER, .get = width},
    {"height", KIND_NUMBER, .get = height},
    {"encoding", KIND_TEXT, .get = encoding, .choice = encoding_choice},
    {"source", KIND_NUMBER, .get = source},
    {"raw_bytes", KIND_SIZE, .get = raw_bytes},
    {"ratio", KIND_RATIO, .get = ratio},
    {"x", KIND_NUMBER, .get = x},
    {"y", KIND_NUMBER, .get = y},
    {"z", KIND_NUMBER, .get = z},
    {"layer", KIND_NUMBER, .get = layer},
    {"sprite_id", KIND_NUMBER, .get = sprite_id},
    {"layer_type", KIND_NUMBER, .get = layer_type},
    {"flags", KIND_NUMBER, .get = flags},
    {"button", KIND_NUMBER, .get = button},
    {"down", KIND_NUMBER, .get = down},
    {"bits", KIND_NUMBER, .get = bits},
    {"text", KIND_TEXT, .get = text},
};

void add_held_buttons(Buffer *out, uint8_t buttons)
{
    static const char *const names[] = {"up", "down", "left", "right", "select", "A", "B", "bit 7"};
    for (unsigned bit = 0; bit < 8; bit++)
        if (buttons >> bit & 1)
            buffer_printf(out, "%s%s", out->size ? "+" : "", names[bit]);
    if (buttons == 0)
        buffer_add_text(out, "none");
}

static void summarize_sprite(Buffer *out, const SpriteDefinition *sprite)
{
    add_named_number(out, "", sprite->id);
    add_quoted_start(out, sprite->label);
    add_named_number(out, " ", sprite->width);
    add_named_number(out, "x", sprite->height);
    buffer_printf(out, " %s", encoding_name(sprite->encoding));
}

static void summarize_object(Buffer *out, const Object *object, Bytes sprite_label)
{
    add_named_number(out, "", object->id);
    add_named_number(out, " at ", object->x);
    add_named_number(out, ",", object->y);
    add_named_number(out, " sprite ", object->sprite);
    add_quoted_start(out, sprite_label);
}

static void summarize_layer(Buffer *out, const Layer *defined)
{
    const char *type = layer_type_name(defined->type);
    buffer_printf(out, "layer %u %s", defined->id, type ? type : "of no known type");
}

static void summarize(Buffer *out, const Message *message, Bytes sprite_label)
{
    switch (message->type->code) {
    case SPRITE_DEFINE_SPRITE:
    case SPRITE_DEFINE_ENCODED_SPRITE:
        summarize_sprite(out, &message->sprite);
        break;
    case SPRITE_DEFINE_OBJECT:
        summarize_object(out, &message->object, sprite_label);
        break;
    case SPRITE_DELETE_OBJECT:
    case SPRITE_IDENTITY:
        add_named_number(out, "", message->object.id);
        break;
    case SPRITE_SET_VIEWPORT:
        buffer_printf(out, "layer %u %ux%u", message->layer.id, message->layer.width,
                      message->layer.height);
        break;
    case SPRITE_DEFINE_LAYER:
        summarize_layer(out, &message->layer);
        break;
    case SPRITE_INPUT_TEXT:
        add_quoted_start(out, message->content);
        break;
    case SPRITE_MOUSE_POSITION:
        add_named_number(out, "at ", message->numbers[MOUSE_X]);
        add_named_number(out, ",", message->numbers[MOUSE_Y]);
        break;
    case SPRITE_MOUSE_BUTTON:
        add_named_number(out, "button ", message->numbers[MOUSE_BUTTON]);
        buffer_add_text(out, message->numbers[MOUSE_DOWN] ? " down" : " up");
        break;
    case SPRITE_PLAYER_INPUT:
        add_held_buttons(out, (uint8_t)message->numbers[INPUT_BITS]);
        break;
    default:
        break;
    }
}

const MessageSet sprite_messages = {sprite_types, SPRITE_SERVER_TYPES + SPRITE_CLIENT_TYPES,
                                    columns, COUNT_OF(columns), summarize};
