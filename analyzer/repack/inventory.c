#include "analyzer/repack/inventory.h"

#include "analyzer/input/run.h"

typedef struct {
    Inventory *inventory;
    SpriteSet current;
} Reader;

static void on_messages(void *context, Connection *, const Packet *packet, const Message *messages,
                        size_t count)
{
    Reader *reader = context;
    Inventory *inventory = reader->inventory;
    if (packet->from != FROM_SERVER)
        return;
    for (const Message *message = messages; message < messages + count; message++) {
        if (message_defines_sprite(message)) {
            PUSH(inventory->sprites, sprite_retain(sprite_set_define(&reader->current, message)));
            PUSH(inventory->places, inventory->others.size);
        } else {
            buffer_add(&inventory->others,
                       bytes_of(packet->bytes.data + message->offset, message->size));
        }
    }
}

static void on_finding(void *context, const Finding *finding)
{
    Inventory *inventory = ((Reader *)context)->inventory;
    if (finding_kinds[finding->code].severity != SEVERITY_ERROR || inventory->errors++ > 0)
        return;
    Buffer words = {};
    buffer_printf(&words, "%s: %s", finding_kinds[finding->code].code, finding->text);
    inventory->first_error = memory_copy(buffer_bytes(&words));
    buffer_free(&words);
}

bool inventory_read(Inventory *inventory, Bytes file, const Protocol *protocol, uint32_t connection,
                    Error *error)
{
    *inventory = (Inventory){};
    Reader reader = {.inventory = inventory};
    InputOptions options = {.dissect = {.protocol = protocol, .connection = connection}};
    Sink sink = {.context = &reader, .messages = on_messages, .finding = on_finding};
    bool read = run_bytes(&options, file, sink, &(Outcome){}, error);
    sprite_set_clear(&reader.current);
    return read;
}

void inventory_free(Inventory *inventory)
{
    FOR_EACH (sprite, inventory->sprites)
        sprite_release(*sprite);
    free(inventory->sprites.items);
    free(inventory->places.items);
    buffer_free(&inventory->others);
    free(inventory->first_error);
}
