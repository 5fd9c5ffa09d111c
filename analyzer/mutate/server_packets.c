#include "analyzer/encode/sprite_messages.h"
#include "analyzer/mutate/forge.h"

enum {
    LARGEST_SQUARE = 8192,
    WITNESS_ID = 0xabcd,
};

/* The seed's parts, all on one layer. */
static Message layer_message(const Seed *seed)
{
    return (Message){.type = sprite_type(SPRITE_DEFINE_LAYER), .layer = seed->layer};
}

static Message viewport_message(const Seed *seed)
{
    Message message = {.type = sprite_type(SPRITE_SET_VIEWPORT), .layer = seed->viewport};
    message.layer.id = seed->layer.id;
    return message;
}

static Message object_message(const Seed *seed, uint16_t sprite)
{
    Message message = {.type = sprite_type(SPRITE_DEFINE_OBJECT), .object = seed->object};
    message.object.layer = seed->layer.id;
    message.object.sprite = sprite;
    return message;
}

static void vary_message(Forge *forge, Message message)
{
    size_t offset = forge->body.size;
    forge_add(forge, message);
    forge_vary_fields(forge, offset, DIALECT_V1, message.type->name);
}

static void vary_scene(Forge *forge)
{
    const Seed *seed = forge->seed;
    Message object = object_message(seed, forge->sprite.id);
    vary_message(forge, layer_message(seed));
    vary_message(forge, viewport_message(seed));
    forge_add_plain(forge, forge->sprite.id, ENCODING_SNAPPY);
    vary_message(forge, object);
    const uint8_t after_object[] = {SPRITE_DELETE_OBJECT, SPRITE_IDENTITY, SPRITE_CLEAR_OBJECTS};
    for (size_t i = 0; i < COUNT_OF(after_object); i++) {
        forge_add(forge, object);
        vary_message(forge,
                     (Message){.type = sprite_type(after_object[i]), .object = object.object});
    }
    forge_add(forge, object);
    forge_add_plain(forge, forge->sprite.id, ENCODING_SNAPPY);
    forge_emit(forge, "order: an object before its sprite");
    Message other_layer = layer_message(seed);
    object.object.layer = ++other_layer.layer.id;
    forge_add(forge, object);
    forge_add(forge, other_layer);
    forge_emit(forge, "order: an object before its layer");
}

static void vary_definitions(Forge *forge)
{
    uint16_t id = forge->sprite.id;
    if (forge->rounds == 0 && forge->seed->definition.size) {
        buffer_add(&forge->body, buffer_bytes(&forge->seed->definition));
        forge_vary_fields(forge, 0, DIALECT_V1, "real sprite");
    }
    for (Encoding encoding = ENCODING_SNAPPY; encoding <= ENCODING_INDEXED; encoding++) {
        forge_add_plain(forge, id, encoding);
        forge_vary_fields(forge, 0, DIALECT_V1, encoding_name(encoding));
    }
    forge_add_plain(forge, id, ENCODING_INDEXED);
    size_t offset = forge->body.size;
    forge_add_swap(forge, (uint16_t)(id + 1), id, forge->palette.size / 4);
    forge_vary_fields(forge, offset, DIALECT_V1, encoding_name(ENCODING_SWAP));

    Buffer block = {};
    encode_snappy(&block, buffer_bytes(&forge->rgba));
    forge_add_sprite(forge, id, ENCODING_PIXEL_FREE, buffer_bytes(&block));
    forge_emit(forge, "encoding 0: Snappy inside a 0x08");
    buffer_free(&block);
    for (Encoding encoding = ENCODING_SNAPPY; encoding <= ENCODING_PIXEL_FREE; encoding++) {
        forge_add_sprite(forge, id, encoding, NO_BYTES);
        forge_emit(forge, "pixel-free: type 0x%02x, encoding %u", forge->body.data[0],
                   encoding % ENCODING_PIXEL_FREE);
    }
}

static void vary_shapes(Forge *forge)
{
    static const uint16_t shapes[][2] = {{0, 0},
                                         {UINT16_MAX, 1},
                                         {LARGEST_SQUARE, LARGEST_SQUARE},
                                         {LARGEST_SQUARE, LARGEST_SQUARE + 1},
                                         {32768, 32768},
                                         {UINT16_MAX, UINT16_MAX}};
    SpriteDefinition usual = forge->sprite;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        forge->sprite.width = shapes[i][0];
        forge->sprite.height = shapes[i][1];
        forge_add_sprite(forge, usual.id, ENCODING_SNAPPY, NO_BYTES);
        forge_emit(forge, "pixel-free size: %ux%u", shapes[i][0], shapes[i][1]);
        for (Encoding encoding = ENCODING_SNAPPY; encoding <= ENCODING_INDEXED; encoding++) {
            forge_add_plain(forge, usual.id, encoding);
            forge_emit(forge, "size: %ux%u over the pixels of %ux%u (%s)", shapes[i][0],
                       shapes[i][1], usual.width, usual.height, encoding_name(encoding));
        }
    }
    forge->sprite = usual;
}

static void emit_labelled(Forge *forge, Bytes label, const char *mutation)
{
    Bytes usual = forge->sprite.label;
    forge->sprite.label = label;
    forge_add_plain(forge, forge->sprite.id, ENCODING_SNAPPY);
    forge->sprite.label = usual;
    forge_emit(forge, "%s", mutation);
}

static void vary_labels(Forge *forge)
{
    emit_labelled(forge, NO_BYTES, "label: empty");
    emit_labelled(forge, LITERAL("a\0b\n"), "label: a zero byte and a line feed");
    emit_labelled(forge, LITERAL("\xc3\xa9\xe2\x82\xac\xf0\x9f\x8e\xae"),
                  "label: characters of two to four bytes");
    emit_labelled(forge, LITERAL("caf\xe9"), "label: Latin-1");
    emit_labelled(forge, LITERAL("\xed\xa0\x80"), "label: a lone surrogate");
    forge_add_plain(forge, forge->sprite.id, ENCODING_SNAPPY);
    emit_labelled(forge, LITERAL("another label"), "label: one id is defined under two");
    Buffer label = {};
    buffer_fill(&label, 'x', forge->rounds ? UINT8_MAX + 1 : UINT16_MAX);
    emit_labelled(forge, buffer_bytes(&label), phrase("long label: %zu bytes", label.size).text);
    buffer_free(&label);
}

static void frame_mutants(Forge *forge, uint16_t sprite)
{
    const Message parts[] = {layer_message(forge->seed), viewport_message(forge->seed),
                             object_message(forge->seed, sprite)};
    forge->prelude.size = forge->tail.size = 0;
    encode_message(&forge->prelude, &parts[0]);
    encode_message(&forge->prelude, &parts[1]);
    encode_message(&forge->tail, &parts[2]);
}

/* A decoder that has lost its place gives no pixels for this last sprite, or wrong ones. */
static void add_witness(Forge *forge)
{
    SpriteDefinition witness = {
        WITNESS_ID, 1, 1, ENCODING_SNAPPY, LITERAL("\x04\x0c\x10\x20\x30\xff"), LITERAL("last")};
    encode_message(&forge->tail,
                   &(Message){sprite_definition_type(witness.encoding), .sprite = witness});
}

void forge_server_round(Forge *forge)
{
    forge_pick_sprite(forge);
    frame_mutants(forge, forge->sprite.id);
    add_witness(forge);
    vary_scene(forge);
    vary_definitions(forge);
    vary_shapes(forge);
    vary_labels(forge);
    forge_snappy_forms(forge);
    forge_zlib_forms(forge);
    forge_palette_forms(forge);
    if (forge->rounds ==
        0) { /* these are large, and a second round would differ only in its noise */
        forge_history_forms(forge);
        forge_size_forms(forge);
        forge_stream_forms(forge);
    }
    forge->rounds++;
}

void mutate_server_packet(const Seed *seed, uint64_t random_seed, size_t wanted,
                          MutantVisitor *visit, void *context)
{
    Forge forge = {.seed = seed, .random = random_seed, .visit = visit, .context = context};
    frame_mutants(&forge, seed->object.sprite);
    buffer_add(&forge.body, buffer_bytes(&seed->definition));
    forge_emit(&forge, "unchanged");
    while (forge.made <= wanted)
        forge_server_round(&forge);
    forge_free(&forge);
}
