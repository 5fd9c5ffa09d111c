#include "analyzer/encode/sprite_messages.h"
#include "analyzer/mutate/forge.h"

enum {
    /* Of the server's mutants, one in this many is sent inside debug-sprites. */
    NESTED_SHARE = 2,
};

static Message stand_in(Forge *forge, const MessageType *type)
{
    Message message = {.type = type};
    if (type->code == SPRITE_INPUT_TEXT) {
        message.content = LITERAL("hello");
    } else if (type->code == SPRITE_DEBUG_SPRITES) {
        message.content = LITERAL("\x04"); /* clear-objects */
    } else if (type->code == SPRITE_PLAYER_INPUT) {
        message.numbers[INPUT_BITS] = forge_random(forge, 128);
    } else {
        message.numbers[MOUSE_X] = forge_random(forge, 1024);
        message.numbers[MOUSE_Y] = forge_random(forge, 1024);
        message.numbers[MOUSE_LAYER] = 0;
        message.numbers[MOUSE_BUTTON] = message.numbers[MOUSE_DOWN] = 1;
    }
    return message;
}

static void vary_messages(Forge *forge)
{
    for (size_t i = 0; i < SPRITE_CLIENT_TYPES; i++) {
        const MessageType *type = sprite_client_type(i);
        if (forge->rounds == 0)
            buffer_add(&forge->body, buffer_bytes(&forge->seed->client[type->code]));
        if (forge->body.size == 0)
            forge_add(forge, stand_in(forge, type));
        forge_vary_fields(forge, 0, DIALECT_CLIENT, type->name);
    }
}

static void emit_content(Forge *forge, uint8_t code, Bytes content, const char *mutation)
{
    forge_add(forge, (Message){.type = sprite_type(code), .content = content});
    forge_emit(forge, "%s", mutation);
}

static void vary_forms(Forge *forge)
{
    Message mouse = stand_in(forge, sprite_type(SPRITE_MOUSE_POSITION));
    mouse.numbers[MOUSE_LAYER] = NO_MOUSE_LAYER;
    for (size_t i = 0; i < SPRITE_CLIENT_TYPES; i++) {
        const MessageType *next = sprite_client_type(i);
        forge_add(forge, mouse);
        forge_add(forge, stand_in(forge, next));
        forge_emit(forge, "mouse without layer: followed by %s", next->name);
    }
    emit_content(forge, SPRITE_INPUT_TEXT, NO_BYTES, "input-text content: empty");
    emit_content(forge, SPRITE_INPUT_TEXT, LITERAL("\b\r\n\x1b\x7f\0"),
                 "input-text content: control codes");
    emit_content(forge, SPRITE_DEBUG_SPRITES, NO_BYTES, "debug-sprites content: empty");
    emit_content(forge, SPRITE_DEBUG_SPRITES, LITERAL("\x85"),
                 "debug-sprites content: a client's message");
    Buffer text = {};
    buffer_fill(&text, 'x', forge->rounds ? UINT8_MAX + 1 : UINT16_MAX);
    emit_content(forge, SPRITE_INPUT_TEXT, buffer_bytes(&text),
                 phrase("long text: %zu bytes", text.size).text);
    buffer_free(&text);
}

static void nest(void *context, Bytes mutant, const char *mutation)
{
    Forge *forge = context;
    if (forge_random(forge, NESTED_SHARE) > 0)
        return;
    forge_add(forge, (Message){.type = sprite_type(SPRITE_DEBUG_SPRITES), .content = mutant});
    forge_emit(forge, "inside debug-sprites: %s", mutation);
}

/* Two sound messages come first, since a raw file is known for a client's packet by them. */
static void frame_mutants(Forge *forge)
{
    const Buffer *real = &forge->seed->client[SPRITE_PLAYER_INPUT];
    Message release = {.type = sprite_type(SPRITE_PLAYER_INPUT)};
    buffer_add(&forge->prelude, buffer_bytes(real));
    if (!real->size)
        encode_message(&forge->prelude, &release);
    encode_message(&forge->prelude, &release);
    encode_message(&forge->tail, &release);
}

void mutate_client_packet(const Seed *seed, uint64_t random_seed, size_t wanted,
                          MutantVisitor *visit, void *context)
{
    Forge forge = {.seed = seed, .random = random_seed, .visit = visit, .context = context};
    Forge nested = {.seed = seed, .random = ~random_seed, .visit = nest, .context = &forge};
    frame_mutants(&forge);
    for (size_t i = 0; i < SPRITE_CLIENT_TYPES; i++)
        buffer_add(&forge.body, buffer_bytes(&seed->client[sprite_client_type(i)->code]));
    forge_emit(&forge, "unchanged");
    for (; forge.made <= wanted; forge.rounds++) {
        vary_messages(&forge);
        vary_forms(&forge);
        forge_server_round(&nested);
    }
    forge_free(&nested);
    forge_free(&forge);
}
