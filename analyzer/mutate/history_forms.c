/* Valid packets in which a definition rests on what came long before it: what a decoder must keep,
 * and what it must forget. Every plane is other noise, so a wrong one gives wrong pixels. */
#include "analyzer/encode/sprite_messages.h"
#include "analyzer/mutate/forge.h"

enum {
    COLORS = 16,
    MANY = 1100, /* more than a small cache holds */
};

/* A story is pairs of letters: a sprite from 'a' on, and what happens. It becomes a swap of the
 * sprite named, or Indexed, Snappy, Deflate, pixel-Free, or indexed and Wider or Narrower. Or there
 * comes an Object of it, a delete (X), Clear Objects, the Layer, the Viewport, an identity (Y), or
 * Many other sprites. */
static const struct {
    const char *story, *mutation;
} stories[] = {
    {"aI aI ba", "a swap takes the newer of two planes"},
    {"aI ba aI ca db", "a swap keeps its plane when its source gets another"},
    {"aI ba bI cb", "a swap's id gets a plane of its own"},
    {"aI bI ba cb", "an id trades its own plane for a swap's"},
    {"aI bI ca db", "a swap takes the plane named, not the last"},
    {"aI bS cD da", "a plane outlasts other encodings"},
    {"aI ba ca da", "one plane has several swaps"},
    {"aI aa aI aa ba", "a self swap follows a new plane"},
    {"aI aS aI ba", "a plane is lost to Snappy and gained again"},
    {"aI aD aI ba", "a plane is lost to deflate and gained again"},
    {"aI aF aI ba", "a plane is lost to a pixel-free sprite and gained again"},
    {"aI ba aF cb", "a swap outlasts its source's pixels"},
    {"aI ba aW ca", "a source grows"},
    {"aW ba aN ca", "a source shrinks"},
    {"aS aS aD aD aI aI", "an id gets other pixels under one label"},
    {"aI aO aC ba", "a plane outlasts Clear Objects"},
    {"aI ba aC aC cb", "a swap's plane outlasts Clear Objects"},
    {"aI aO aX ba", "a plane outlasts its deleted object"},
    {"aI aO ba aO bO cb", "a plane outlasts being placed"},
    {"aI aL ba", "a plane outlasts a layer's new definition"},
    {"aI aV ba", "a plane outlasts a new viewport"},
    {"aI aO aY ba", "a plane outlasts an identity"},
    {"aI aM ba", "a plane outlasts a thousand others"},
};

static void define(Forge *forge, uint16_t id, Encoding encoding)
{
    SpriteDefinition shape = forge->sprite;
    shape.id = id;
    shape.encoding = encoding;
    forge_add_noise(forge, shape, COLORS);
}

static void add_scene_message(Forge *forge, uint16_t id, char event)
{
    static const char events[] = "OXCYLV";
    static const uint8_t codes[] = {SPRITE_DEFINE_OBJECT, SPRITE_DELETE_OBJECT,
                                    SPRITE_CLEAR_OBJECTS, SPRITE_IDENTITY,
                                    SPRITE_DEFINE_LAYER,  SPRITE_SET_VIEWPORT};
    Layer layer = forge->seed->layer;
    Message message = {sprite_type(codes[strchr(events, event) - events]),
                       .object = {id, .sprite = id, .layer = layer.id}};
    if (event == 'L' || event == 'V')
        message.layer = (Layer){layer.id, layer.type, layer.flags, 77, 55};
    forge_add(forge, message);
}

static void add_event(Forge *forge, char letter, char event)
{
    uint16_t first = forge->sprite.id, id = (uint16_t)(first + letter - 'a');
    if (event == 'W' || event == 'N')
        forge->sprite.width = event == 'W' ? 40 : 2;
    if (event >= 'a')
        forge_add_swap(forge, id, (uint16_t)(first + event - 'a'), COLORS);
    else if (strchr("IWN", event))
        define(forge, id, ENCODING_INDEXED);
    else if (strchr("SD", event))
        define(forge, id, event == 'S' ? ENCODING_SNAPPY : ENCODING_DEFLATE);
    else if (event == 'F')
        forge_add_sprite(forge, id, ENCODING_INDEXED, NO_BYTES);
    else if (event != 'M')
        add_scene_message(forge, id, event);
    for (unsigned i = 0; event == 'M' && i < MANY; i++)
        define(forge, (uint16_t)(first + 8 + i), ENCODING_INDEXED);
}

static void tell_stories(Forge *forge)
{
    SpriteDefinition usual = forge->sprite;
    for (size_t i = 0; i < COUNT_OF(stories); i++) {
        for (Bytes story = bytes_of_text(stories[i].story); story.size;
             story = bytes_skip(story, 3))
            add_event(forge, (char)story.data[0], (char)story.data[1]);
        forge->sprite = usual;
        forge_emit(forge, "%s", stories[i].mutation);
    }
}

/* Each pair differs in bits that a narrower or a signed id loses. */
static void vary_ids(Forge *forge)
{
    static const struct {
        uint16_t first, second;
        const char *mutation;
    } pairs[] = {
        {0, 256, "lowest ids"},
        {255, 511, "ids at the end of a byte"},
        {32767, 65535, "highest ids"},
        {32768, 0, "ids a sign apart"},
        {4097, 1, "ids that a small table confuses"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        define(forge, pairs[i].first, ENCODING_INDEXED);
        define(forge, pairs[i].second, ENCODING_INDEXED);
        forge_add_swap(forge, 7, pairs[i].first, COLORS);
        forge_add_swap(forge, pairs[i].first, pairs[i].second, COLORS);
        forge_add_swap(forge, 7, pairs[i].first, COLORS);
        forge_emit(forge, "%s: %u and %u are sources", pairs[i].mutation, pairs[i].first,
                   pairs[i].second);
    }
}

static void add_with_palette(Forge *forge, uint16_t id, Bytes palette, Bytes plane)
{
    Buffer payload = {};
    encode_indexed(&payload, palette, plane, 6);
    forge_add_sprite(forge, id, ENCODING_INDEXED, buffer_bytes(&payload));
    buffer_free(&payload);
}

/* For decoders that remember by colour, by stream or by payload. */
static void vary_likenesses(Forge *forge)
{
    SpriteDefinition usual = forge->sprite;
    Buffer plane = {}, one_color = {}, colors = {};
    forge_noise(forge, &plane, (size_t)sprite_pixel_count(&usual), COLORS);
    forge_noise(forge, &colors, (size_t)COLORS * 4, 256);
    buffer_fill(&one_color, 0, (size_t)COLORS * 4);
    add_with_palette(forge, 1, buffer_bytes(&one_color), buffer_bytes(&plane));
    forge_add_swap(forge, 2, 1, COLORS);
    forge_emit(forge, "a swap tells apart indices that its source paints alike");
    add_with_palette(forge, 1, buffer_bytes(&colors), buffer_bytes(&plane));
    add_with_palette(forge, 2, buffer_bytes(&one_color), buffer_bytes(&plane));
    add_with_palette(forge, 3, buffer_bytes(&colors), buffer_bytes(&plane));
    forge_add_swap(forge, 4, 3, COLORS);
    forge_emit(forge, "several ids have one stream, or one payload");
    define(forge, 0, ENCODING_INDEXED);
    for (unsigned id = 0; id < MANY; id++)
        forge_add_swap(forge, (uint16_t)(id + 1), (uint16_t)id, COLORS);
    forge_emit(forge, "a chain of a thousand swaps");
    buffer_free(&plane);
    buffer_free(&one_color);
    buffer_free(&colors);
}

void forge_history_forms(Forge *forge)
{
    tell_stories(forge);
    vary_ids(forge);
    vary_likenesses(forge);
}
