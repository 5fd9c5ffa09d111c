#include "samples/village.h"

#include "analyzer/encode/sprite_messages.h"
#include "dissect/base/text.h"
#include "samples/art.h"

enum {
    DEFLATE_LEVEL = 9,
    CROWD_SIZE = 1000,
    TICKS_A_TINT = 10 * VILLAGE_TICKS_A_SECOND,
    TICKS_A_COIN = 12,

    WORLD_LAYER = 0,
    UI_LAYER = 1,

    /* Each is the first id of both its sprites and its objects. */
    ID_BACKDROP = 1,
    ID_MAP = 10,
    ID_PLAYER = 100,
    ID_TAG = 200,
    ID_PANEL = 300,
    ID_SCORE = 301,
    ID_HEART = 310,
    ID_CROWD = 1000,
};

typedef struct {
    int id;
    Phrase label;
    Encoding encoding; /* in a 0x08 */
    int source;        /* of a swap */
} Entry;

static void add_definition(Buffer *out, VillageForm form, Entry entry, const Canvas *canvas,
                           Bytes palette, Bytes rgba)
{
    Encoding encoding = form.encoded ? entry.encoding : ENCODING_SNAPPY;
    Buffer payload = {};
    if (form.sprites_off)
        encoding = ENCODING_PIXEL_FREE;
    else if (encoding == ENCODING_SNAPPY)
        encode_snappy(&payload, rgba);
    else if (encoding == ENCODING_DEFLATE)
        encode_zlib(&payload, rgba, DEFLATE_LEVEL);
    else if (encoding == ENCODING_INDEXED)
        encode_indexed(&payload, palette, buffer_bytes(&canvas->plane), DEFLATE_LEVEL);
    else
        encode_swap(&payload, (uint16_t)entry.source, palette);
    encode_message(
        out,
        &(Message){.type = form.encoded ? sprite_type(SPRITE_DEFINE_ENCODED_SPRITE)
                                        : sprite_type(SPRITE_DEFINE_SPRITE),
                   .sprite = {(uint16_t)entry.id, (uint16_t)canvas->width, (uint16_t)canvas->height,
                              encoding, buffer_bytes(&payload), bytes_of_text(entry.label.text)}});
    buffer_free(&payload);
}

/* Frees the canvas. */
static void define(Buffer *out, VillageForm form, Entry entry, Canvas canvas, Palette palette)
{
    Buffer rgba = {};
    for (size_t i = 0; i < canvas.plane.size; i++)
        buffer_add(&rgba, bytes_of(palette.rgba[canvas.plane.data[i]], 4));
    add_definition(out, form, entry, &canvas, bytes_of(&palette, sizeof palette),
                   buffer_bytes(&rgba));
    buffer_free(&rgba);
    buffer_free(&canvas.plane);
}

static void define_backdrop(Buffer *out, VillageForm form)
{
    Buffer rgba = art_backdrop();
    add_definition(out, form, (Entry){ID_BACKDROP, {"backdrop"}, ENCODING_DEFLATE},
                   &(Canvas){SCENE_WIDTH, BACKDROP_HEIGHT}, NO_BYTES, buffer_bytes(&rgba));
    buffer_free(&rgba);
}

static void define_score(Buffer *out, VillageForm form, uint32_t tick)
{
    uint32_t coins = 40 + tick / TICKS_A_COIN;
    Phrase label = phrase("{\"tick\":%u,\"coins\":%u,\"weather\":\"clear\"}", tick, coins);
    define(out, form, (Entry){ID_SCORE, label, ENCODING_DEFLATE}, art_score(coins), art_palette(0));
}

static void define_player(Buffer *out, VillageForm form, int player)
{
    for (int step = 0; step < 2; step++)
        define(out, form,
               (Entry){ID_PLAYER + player * 2 + step, phrase("player %d step %d", player + 1, step),
                       player ? ENCODING_SWAP : ENCODING_INDEXED, ID_PLAYER + step},
               art_player(step), art_player_palette(player));
    define(out, form, (Entry){ID_TAG + player, phrase("name tag %d", player + 1), ENCODING_SNAPPY},
           art_name_tag(player), art_palette(0));
}

static void add_layer(Buffer *out, Layer layer)
{
    encode_message(out, &(Message){.type = sprite_type(SPRITE_DEFINE_LAYER), .layer = layer});
    encode_message(out, &(Message){.type = sprite_type(SPRITE_SET_VIEWPORT), .layer = layer});
}

static void place(Buffer *out, uint8_t layer, int id, int sprite, int x, int y, int z)
{
    encode_message(out, &(Message){.type = sprite_type(SPRITE_DEFINE_OBJECT),
                                   .object = {(uint16_t)id, (int16_t)x, (int16_t)y, (int16_t)z,
                                              (uint16_t)sprite, layer}});
}

/* Goes from 0 to `length` and back. */
static int to_and_fro(uint32_t tick, int length)
{
    return length - abs((int)(tick % (uint32_t)(2 * length)) - length);
}

static void place_players(Buffer *out, uint32_t tick)
{
    const int places[PLAYER_COUNT][2] = {{8 + to_and_fro(tick, 230), STREET_Y - 11},
                                         {240 - to_and_fro(tick * 2 / 3, 200), STREET_Y - 9},
                                         {LANE_X - 4, 144 - to_and_fro(tick / 3, 50)},
                                         {100 + to_and_fro(tick / 2, 70), STREET_Y - 7}};
    for (int player = 0; player < PLAYER_COUNT; player++) {
        int x = places[player][0], y = places[player][1], step = (int)(tick / 4 % 2);
        place(out, WORLD_LAYER, ID_PLAYER + player, ID_PLAYER + player * 2 + step, x, y, 2);
        place(out, WORLD_LAYER, ID_TAG + player, ID_TAG + player, x + 2, y - 8, 3);
    }
}

void village_init(Buffer *out, VillageForm form)
{
    add_layer(out, (Layer){WORLD_LAYER, .type = 0, .flags = 1, SCENE_WIDTH, SCENE_HEIGHT});
    add_layer(out, (Layer){UI_LAYER, .type = 1, .flags = 2, 86, 17});
    define_backdrop(out, form);
    for (int tint = 0; tint < TINT_COUNT; tint++)
        define(out, form,
               (Entry){ID_MAP + tint, tint ? phrase("map dusk %d", tint) : phrase("map"),
                       tint ? ENCODING_SWAP : ENCODING_INDEXED, ID_MAP},
               art_map(), art_palette(tint));
    for (int player = 0; player < PLAYER_COUNT; player++)
        define_player(out, form, player);
    define(out, form, (Entry){ID_PANEL, {"panel"}, ENCODING_INDEXED}, art_panel(), art_palette(0));
    define(out, form, (Entry){ID_HEART, {"heart"}, ENCODING_SNAPPY}, art_heart(), art_palette(0));
    define_score(out, form, 0);

    place(out, WORLD_LAYER, ID_BACKDROP, ID_BACKDROP, 0, 0, 0);
    place(out, WORLD_LAYER, ID_MAP, ID_MAP, 0, 0, 1);
    place_players(out, 0);
    place(out, UI_LAYER, ID_PANEL, ID_PANEL, 3, 3, 0);
    place(out, UI_LAYER, ID_SCORE, ID_SCORE, 61, 6, 1);
    for (int heart = 0; heart < 3; heart++)
        place(out, UI_LAYER, ID_HEART + heart, ID_HEART, 39 + heart * 6, 6, 1);
}

void village_tick(Buffer *out, VillageForm form, uint32_t tick)
{
    int tint = to_and_fro(tick / TICKS_A_TINT, TINT_COUNT - 1);
    place(out, WORLD_LAYER, ID_MAP, ID_MAP + tint, 0, 0, 1);
    place_players(out, tick);
    if (tick % TICKS_A_COIN == 0)
        define_score(out, form, tick);
}

void village_crowd(Buffer *out, VillageForm form, uint32_t tick)
{
    define_backdrop(out, form);
    for (int i = 0; i < CROWD_SIZE; i++)
        place(out, WORLD_LAYER, ID_CROWD + i, ID_PLAYER + i % (2 * PLAYER_COUNT),
              to_and_fro(tick + noise(i, 6), SCENE_WIDTH), 50 + (int)(noise(i, 7) % 100), 2);
}

void village_input(Buffer *out, uint32_t tick)
{
    if (tick == 1)
        encode_message(out, &(Message){.type = sprite_type(SPRITE_PLAYER_READY)});
    if (tick % 8 == 2)
        encode_message(out, &(Message){.type = sprite_type(SPRITE_PLAYER_INPUT),
                                       .numbers[INPUT_BITS] = (uint8_t)(1U << tick / 8 % 4)});
    if (tick == 20) {
        Message mouse = {
            .type = sprite_type(SPRITE_MOUSE_POSITION),
            .numbers = {[MOUSE_X] = 96, [MOUSE_Y] = 80, [MOUSE_BUTTON] = 1, [MOUSE_DOWN] = 1}};
        encode_message(out, &mouse);
        mouse.type = sprite_type(SPRITE_MOUSE_BUTTON);
        encode_message(out, &mouse);
    }
    if (tick == 30)
        encode_message(out, &(Message){.type = sprite_type(SPRITE_INPUT_TEXT),
                                       .content = LITERAL("good morning")});
}
