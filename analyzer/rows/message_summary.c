#include "analyzer/rows/message_summary.h"

#include "analyzer/words/units.h"
#include "dissect/protocols/sprite/parse.h"

enum {
    SHOWN_TEXT_BYTES = 256,
};

/* These lines are made by the million, so the common ones do without printf. */
static void add_number(Buffer *out, const char *before, int64_t number)
{
    buffer_add_text(out, before);
    add_integer(out, number);
}

static void add_quoted(Buffer *out, Bytes text)
{
    if (text.size == 0)
        return;
    buffer_add_text(out, out->size ? " '" : "'");
    buffer_add(out, bytes_head(text, SHOWN_TEXT_BYTES));
    buffer_add_byte(out, '\'');
}

static void add_buttons(Buffer *out, uint8_t buttons)
{
    static const char *const names[] = {"up", "down", "left", "right", "select", "A", "B", "bit 7"};
    for (unsigned bit = 0; bit < 8; bit++)
        if (buttons >> bit & 1)
            buffer_printf(out, "%s%s", out->size ? "+" : "", names[bit]);
    if (buttons == 0)
        buffer_add_text(out, "none");
}

static void add_server_summary(Buffer *out, const Message *message, Bytes label)
{
    const Layer *layer = &message->layer;
    if (message_defines_sprite(message)) {
        add_number(out, "", message->sprite.id);
        add_quoted(out, message->sprite.label);
        add_number(out, " ", message->sprite.width);
        add_number(out, "x", message->sprite.height);
        buffer_printf(out, " %s", encoding_name(message->sprite.encoding));
    } else if (message->type == MESSAGE_DEFINE_OBJECT) {
        add_number(out, "", message->object.id);
        add_number(out, " at ", message->object.x);
        add_number(out, ",", message->object.y);
        add_number(out, " sprite ", message->object.sprite);
        add_quoted(out, label);
    } else if (message->type == MESSAGE_SET_VIEWPORT) {
        buffer_printf(out, "layer %u %ux%u", layer->id, layer->width, layer->height);
    } else if (message->type == MESSAGE_DEFINE_LAYER) {
        buffer_printf(out, "layer %u %s", layer->id,
                      layer_type_name(layer->type) ? layer_type_name(layer->type)
                                                   : "of no known type");
    } else if (message->type != MESSAGE_CLEAR_OBJECTS) {
        add_number(out, "", message->object.id);
    }
}

void message_summary(Buffer *out, const Message *message, Bytes label)
{
    MessageType type = message->type;
    const ChunkSummary *chunk = &message->chunk;
    if (type <= MESSAGE_DEFINE_ENCODED_SPRITE)
        add_server_summary(out, message, label);
    else if (type == MESSAGE_INPUT_TEXT || type == MESSAGE_CHAT || type == MESSAGE_TEXT)
        add_quoted(out, message->content);
    else if (type == MESSAGE_PLAYER_INPUT || type == MESSAGE_BUTTONS)
        add_buttons(out, message->buttons);
    else if (type == MESSAGE_MOUSE_POSITION)
        buffer_printf(out, "at %d,%d", message->mouse.x, message->mouse.y);
    else if (type == MESSAGE_MOUSE_BUTTON)
        buffer_printf(out, "button %u %s", message->mouse.button,
                      message->mouse.down ? "down" : "up");
    else if (type == MESSAGE_MAP_CHUNK)
        buffer_printf(out, "%d,%d,%d: %u blocks, %u ids", chunk->origin.x, chunk->origin.y,
                      chunk->origin.z, chunk->blocks, chunk->distinct_ids);
    else if (type == MESSAGE_UNKNOWN)
        buffer_printf(out, "id %u", message->engine.id);
    else if (message_is_engine_packet(message) && message->engine.items)
        buffer_printf(out, "%u item%s", message->engine.items, plural(message->engine.items));
}
