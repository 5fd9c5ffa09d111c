#include "samples/art.h"

#include "dissect/base/text.h"

enum {
    CLEAR,
    INK,
    PINE,
    LEAF,
    GRASS,
    SPROUT,
    DEEP,
    WATER,
    SAND,
    EARTH,
    WOOD,
    BRICK,
    ROOF,
    CREAM,
    GOLD,
    STONE,
};

static void set_color(uint8_t *rgba, uint32_t rgb)
{
    memcpy(rgba, (uint8_t[]){(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, 255}, 4);
}

Palette art_palette(int tint)
{
    static const uint32_t colors[] = {0,        0x2b2137, 0x24594a, 0x3a8a4c, 0x6dba55, 0xa0d867,
                                      0x3172b8, 0x55b0e3, 0xebcf94, 0xc49a62, 0x7d4f36, 0xa63a3e,
                                      0xe0604a, 0xfff3dc, 0xffd04d, 0x8d96ad};
    static const int percent[TINT_COUNT][3] = {
        {100, 100, 100}, {100, 86, 70}, {80, 60, 72}, {36, 40, 66}};
    Palette palette = {};
    for (size_t i = 1; i < COUNT_OF(colors); i++) {
        set_color(palette.rgba[i], colors[i]);
        /* The windows stay lit. */
        for (size_t part = 0; part < 3 && i != GOLD; part++)
            palette.rgba[i][part] = (uint8_t)(palette.rgba[i][part] * percent[tint][part] / 100);
    }
    return palette;
}

Palette art_player_palette(int player)
{
    static const uint32_t shirts[PLAYER_COUNT] = {0xe0604a, 0x3f6fe0, 0xb558d6, 0x19b3a6};
    static const uint32_t hair[PLAYER_COUNT] = {0x7d4f36, 0xffd04d, 0x2b2137, 0xd9722b};
    Palette palette = art_palette(0);
    set_color(palette.rgba[ROOF], shirts[player]);
    set_color(palette.rgba[WOOD], hair[player]);
    set_color(palette.rgba[SAND], 0xf7b98f);
    return palette;
}

/* A smooth wave from -height to height. Integers keep the samples the same on every machine. */
static int wave(int at, int period, int height)
{
    int half = period / 2, along = at % half;
    return (at / half % 2 ? -4 : 4) * height * along * (half - along) / (half * half);
}

static uint8_t meadow_ink(int x, int y)
{
    int river = abs(x - 204 - wave(y, 110, 9)), river_width = 3 + (y - 40) / 14;
    int street = abs(y - STREET_Y - wave(x + 20, 150, 2));
    int lane = y > STREET_Y ? abs(x - LANE_X - wave(y, 80, 2)) : SCENE_WIDTH;
    int path = LESSER(street, lane + 1) + (noise(x / 2, y / 2) % 5 == 0);
    if (river <= river_width - 3)
        return noise(x / 4, y) % 13 ? DEEP : WATER;
    if (river <= river_width)
        return noise(x / 2, y) % 17 ? WATER : CREAM;
    if (path <= 7)
        return path == 7 || noise(x / 2, y) % 37 == 0 ? EARTH : SAND;
    if (river <= river_width + 1)
        return EARTH;
    return y < 50 + wave(x, 70, 2) + (x + y) % 2 * 2 ? LEAF : GRASS;
}

static void draw_meadow(Canvas *map)
{
    static const char *const plants[] = {"5.5 .5. ", "3.3 .3. ",     "5.5 .5. ",
                                         "3.3 .3. ", ".d. ded .d. ", ".c. cec .3. "};
    for (int x = 0; x < SCENE_WIDTH; x++)
        for (int y = 45 + wave(x, 120, 2); y < SCENE_HEIGHT; y++)
            canvas_dot(map, x, y, meadow_ink(x, y));
    for (int i = 0; i < 230; i++) {
        int x = (int)(noise(i, 1) % SCENE_WIDTH), y = (int)(noise(i, 2) % SCENE_HEIGHT);
        if (canvas_get(map, x - 1, y - 1) == GRASS && canvas_get(map, x + 3, y + 3) == GRASS)
            canvas_stamp(map, x, y, plants[noise(i, 3) % COUNT_OF(plants)]);
    }
}

/* Trees and houses stand on the point that is given. */
static void draw_oak(Canvas *map, int x, int y)
{
    canvas_oval(map, x + 2, y, 7, 2, LEAF);
    canvas_box(map, x - 1, y - 6, 3, 7, WOOD);
    canvas_oval(map, x, y - 12, 9, 8, PINE);
    canvas_oval(map, x - 1, y - 13, 7, 6, LEAF);
    canvas_oval(map, x - 2, y - 15, 4, 3, GRASS);
    canvas_stamp(map, x - 5, y - 17,
                 "..55..... .5....... .......c. ....3.... ......... .c....... "
                 ".....2.2. ......2.. ");
}

static void draw_pine(Canvas *map, int x, int y)
{
    canvas_box(map, x - 1, y - 3, 2, 3, WOOD);
    for (int row = 0; row < 15; row++) {
        int reach = 1 + row % 5 * 2 / 3 + row / 5 * 3 / 2;
        canvas_box(map, x - reach, y - 17 + row, 2 * reach, 1, PINE);
        canvas_box(map, x - reach + 1, y - 17 + row, row % 5 == 4 ? 0 : reach - 1, 1, LEAF);
    }
}

static void draw_roof(Canvas *map, int left, int top, int width, uint8_t light, uint8_t dark)
{
    for (int row = 0; row < 13; row++) {
        int start = left + 3 - row / 2, end = left + width - 3 + row / 2;
        for (int x = start; x < end; x++) {
            bool edge = row == 0 || row == 12 || x == start || x == end - 1;
            bool joint = row % 3 == 0 || (x + row / 3 * 2) % 5 == 0;
            canvas_dot(map, x, top + row, edge ? INK : joint ? dark : light);
        }
    }
    canvas_stamp(map, left + width - 10, top - 4, "11111 1fff1 1fdf1 1fff1 1fff1 1fff1 .111. ");
}

static void draw_house(Canvas *map, int x, int y, int width, uint8_t light, uint8_t dark)
{
    int left = x - width / 2;
    canvas_box(map, left + 2, y - 10, width + 2, 12, LEAF);
    canvas_box(map, x - 3, y, 7, y < STREET_Y ? STREET_Y - y : 3, SAND);
    canvas_box(map, left, y - 15, width, 15, WOOD);
    canvas_box(map, left + 1, y - 14, width - 2, 11, CREAM);
    canvas_box(map, left + 1, y - 14, width - 2, 1, EARTH);
    canvas_box(map, left + 1, y - 3, width - 2, 2, STONE);
    canvas_stamp(
        map, x - 3, y - 10,
        "..111.. .1aaa1. 1aaaaa1 1aaaaa1 1aaaaa1 1aaaea1 1aaaaa1 1aaaaa1 1aaaaa1 fffffff ");
    for (int side = 0; side < 2; side++)
        canvas_stamp(map, side ? left + width - 10 : left + 3, y - 11,
                     "aaaaaaa aeeaeea aeeaeea aaaaaaa aeeaeea 3c33c33 ");
    draw_roof(map, left, y - 27, width, light, dark);
}

static void draw_field(Canvas *map, int x, int y)
{
    canvas_box(map, x, y, 50, 25, EARTH);
    for (int row = 0; row < 4; row++) {
        canvas_box(map, x + 1, y + 4 + row * 6, 48, 1, WOOD);
        for (int column = 0; column < 8; column++)
            canvas_stamp(map, x + 2 + column * 6, y + 1 + row * 6,
                         row % 2 ? ".3.. ccc. cbc. " : "5.5. .53. .3.. ");
    }
    for (int post = 0; post < 9; post++) {
        canvas_stamp(map, x - 2 + post * 6, y - 6, "d..... dddddd d..... dddddd d3.... ");
        canvas_stamp(map, x - 2 + post * 6, y + 25, "d..... dddddd d..... dddddd d3.... ");
    }
}

static void draw_bridge(Canvas *map, int x, int y)
{
    canvas_box(map, x, y, 28, 16, EARTH);
    for (int plank = 0; plank < 28; plank += 3)
        canvas_box(map, x + plank, y, 1, 16, WOOD);
    for (int i = 0; i < 8; i++)
        canvas_stamp(map, x + i % 4 * 7, y - 3 + i / 4 * 16, "9.....9 aaaaaaa a.....a 1111111 ");
}

Canvas art_map()
{
    static const int oaks[][2] = {{62, 70},  {172, 66},  {8, 88},  {240, 84},  {226, 70},
                                  {86, 134}, {238, 136}, {8, 158}, {186, 156}, {250, 158}};
    Canvas map = canvas_new(SCENE_WIDTH, SCENE_HEIGHT);
    draw_meadow(&map);
    for (int x = 3; x < SCENE_WIDTH; x += 7)
        if (noise(x, 4) % 4 && abs(x - 207) > 11)
            draw_pine(&map, x, 52 + (int)(noise(x, 5) % 7));
    draw_bridge(&map, 186, STREET_Y - 9);
    draw_field(&map, 20, 122);
    for (size_t i = 0; i < COUNT_OF(oaks); i++)
        draw_oak(&map, oaks[i][0], oaks[i][1]);
    draw_house(&map, 38, 89, 33, ROOF, BRICK);
    draw_house(&map, 96, 86, 41, WATER, DEEP);
    draw_house(&map, 152, 90, 31, GOLD, EARTH);
    draw_house(&map, 152, 148, 37, ROOF, BRICK);
    canvas_stamp(&map, 121, 79,
                 "..1111111.. .1ccccccc1. 1bbbbbbbbb1 .a...1...a. .a...9...a. .a1111111a. "
                 "1f6666666f1 1ff77777ff1 1fdfffdfff1 1fffdfffdf1 .1111111113 ");
    return map;
}

Canvas art_player(int step)
{
    Canvas player = canvas_new(8, 13);
    canvas_stamp(&player, 0, 0,
                 "..1111.. .1aaaa1. 1aaaaaa1 1a8888a1 18188181 .188881. .1cccc1. 1cccccc1 "
                 "18cccc81 .1cccc1. .166661. ");
    canvas_stamp(&player, 0, 11, step ? ".161111. .11..... " : ".111161. .....11. ");
    return player;
}

Canvas art_name_tag(int player)
{
    Canvas tag = canvas_new(5, 7);
    canvas_box(&tag, 0, 0, 5, 7, INK);
    canvas_write(&tag, 1, 1, phrase("%d", player + 1).text, CREAM);
    return tag;
}

Canvas art_panel()
{
    Canvas panel = canvas_new(80, 11);
    canvas_box(&panel, 1, 0, 78, 11, CREAM);
    canvas_box(&panel, 0, 1, 80, 9, CREAM);
    canvas_box(&panel, 1, 1, 78, 9, INK);
    canvas_write(&panel, 4, 3, "VILLAGE", CREAM);
    return panel;
}

Canvas art_heart()
{
    Canvas heart = canvas_new(5, 5);
    canvas_stamp(&heart, 0, 0, "cc.cc cdccc ccccb .ccb. ..b.. ");
    return heart;
}

Canvas art_score(uint32_t coins)
{
    Canvas score = canvas_new(18, 5);
    canvas_stamp(&score, 0, 0, ".eee. ede9e eee9e eee9e .eee. ");
    canvas_write(&score, 7, 0, phrase("%03u", coins % 1000).text, GOLD);
    return score;
}

/* Moves a colour towards `rgb` by `share` hundredths. */
static void blend(uint8_t *rgba, uint32_t rgb, int share)
{
    uint8_t other[4];
    set_color(other, rgb);
    share = GREATER(0, LESSER(share, 100));
    for (size_t part = 0; part < 3; part++)
        rgba[part] = (uint8_t)((rgba[part] * (100 - share) + other[part] * share) / 100);
}

static void paint_sky(uint8_t *rgba, int x, int y, const Canvas *clouds)
{
    int from_sun = (x - 206) * (x - 206) + (y - 15) * (y - 15);
    int far_ridge = 12 + abs((x + 18) % 84 - 42) / 2 + wave(x, 22, 2) + x / 40;
    int near_ridge = 35 + wave(x + 30, 130, 5) + wave(x, 36, 2);
    set_color(rgba, 0x4f97e8);
    blend(rgba, 0xffe6c4, y * 5 / 2);
    blend(rgba, 0xfff6c8, from_sun < 44 ? 100 : 30000 / (from_sun + 380));
    if (canvas_get(clouds, x, y))
        blend(rgba, 0xffffff, 85);
    if (y >= far_ridge) {
        set_color(rgba, y < 21 + wave(x, 8, 2) ? 0xf4f6ff : 0x7f86c2);
        blend(rgba, 0x4d5596, (x + 18) % 84 > 42 + wave(y, 10, 2) ? 0 : 25);
        blend(rgba, 0xe9d9d6, (y - 20) * 3);
    }
    if (y >= near_ridge) {
        set_color(rgba, 0x5f9f96);
        blend(rgba, 0x2f7560, (y - near_ridge) * 6);
    }
}

Buffer art_backdrop()
{
    static const int places[][2] = {{104, 11}, {160, 17}, {238, 9}, {56, 22}};
    Canvas clouds = canvas_new(SCENE_WIDTH, BACKDROP_HEIGHT);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        canvas_oval(&clouds, places[i][0], places[i][1], 15, 2, CREAM);
        canvas_oval(&clouds, places[i][0] - 3, places[i][1] - 3, 6, 3, CREAM);
        canvas_oval(&clouds, places[i][0] + 5, places[i][1] - 2, 5, 2, CREAM);
    }
    Buffer rgba = {};
    for (int i = 0; i < SCENE_WIDTH * BACKDROP_HEIGHT; i++) {
        paint_sky(buffer_room(&rgba, 4), i % SCENE_WIDTH, i / SCENE_WIDTH, &clouds);
        rgba.size += 4;
    }
    buffer_free(&clouds.plane);
    return rgba;
}
