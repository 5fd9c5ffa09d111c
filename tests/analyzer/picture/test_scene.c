/* Layers, objects and frames, drawn as the client draws them. */
#include "analyzer/encode/sprite_messages.h"
#include "analyzer/picture/scene.h"
#include "analyzer/picture/scene_layout.h"
#include "analyzer/picture/scene_picture.h"
#include "dissect/protocols/sprite/parse.h"
#include "tests/support/suite.h"

static constexpr uint32_t RED = 0xff0000ff;
static constexpr uint32_t GREEN = 0x00ff00ff;
static constexpr uint32_t BLUE = 0x0000ffff;
static constexpr uint32_t BLACK = 0x000000ff;

static void release_scene(void *scene)
{
    scene_free(scene);
}

static void add_layer(Scene *scene, uint8_t id, uint8_t type, uint16_t width, uint16_t height)
{
    Layer layer = {id, type, type == LAYER_MAP ? 1 : 2, width, height};
    scene_apply(scene, &(Message){sprite_type(SPRITE_DEFINE_LAYER), .layer = layer});
    scene_apply(scene, &(Message){sprite_type(SPRITE_SET_VIEWPORT), .layer = layer});
}

static Scene *map_of(uint16_t width, uint16_t height)
{
    Scene *scene = arena_adopt(scene_new(), release_scene);
    add_layer(scene, 0, LAYER_MAP, width, height);
    return scene;
}

static void add_square(Scene *scene, uint16_t id, uint16_t side, uint32_t color)
{
    Bytes payload = game_snappy(make_repeated(make_be(color, 4), (size_t)side * side));
    scene_apply(scene, &(Message){sprite_type(SPRITE_DEFINE_SPRITE),
                                  .sprite = {id, side, side, ENCODING_SNAPPY, payload, NO_BYTES}});
}

static void put(Scene *scene, Object object)
{
    scene_apply(scene, &(Message){sprite_type(SPRITE_DEFINE_OBJECT), .object = object});
}

static Image drawn(const Scene *scene)
{
    Image image;
    assert_true(scene_draw(scene, &image, &(Error){}));
    arena_adopt(image.rgba.data, free);
    return image;
}

static uint32_t at(Image image, uint32_t x, uint32_t y)
{
    return load_u32be(image.rgba.data + ((size_t)y * image.width + x) * 4);
}

TEST(objects_are_drawn_by_z_then_y_then_id)
{
    Scene *scene = map_of(12, 4);
    add_square(scene, 1, 2, RED);
    add_square(scene, 2, 2, GREEN);
    put(scene, (Object){.id = 1, .x = 0, .y = 0, .z = 1, .sprite = 1});
    put(scene, (Object){.id = 2, .x = 0, .y = 1, .z = -1, .sprite = 2});
    put(scene, (Object){.id = 3, .x = 4, .y = 1, .sprite = 1});
    put(scene, (Object){.id = 4, .x = 4, .y = 0, .sprite = 2});
    put(scene, (Object){.id = 6, .x = 8, .y = 0, .sprite = 1});
    put(scene, (Object){.id = 5, .x = 8, .y = 0, .sprite = 2});
    Image image = drawn(scene);
    assert_int_equal(image.width, 12);
    for (uint32_t x = 0; x < 12; x += 4)
        assert_int_equal(at(image, x, 1), RED);
    assert_int_equal(at(image, 0, 2), GREEN);
    assert_int_equal(at(image, 3, 3), BLACK);
}

TEST(alpha_blends_and_an_undefined_sprite_is_invisible)
{
    Scene *scene = map_of(1, 1);
    add_square(scene, 1, 1, RED);
    add_square(scene, 2, 1, 0x0000ff80);
    for (uint16_t id = 1; id <= 3; id++)
        put(scene, (Object){.id = id, .sprite = id});
    assert_int_equal(at(drawn(scene), 0, 0), 0x7f0080ff);
}

TEST(deleting_and_clearing_keep_sprites_and_leave_copies_alone)
{
    Scene *scene = map_of(2, 1);
    add_square(scene, 1, 1, RED);
    put(scene, (Object){.id = 1, .sprite = 1});
    put(scene, (Object){.id = 2, .x = 1, .sprite = 1});
    Scene *copy = arena_adopt(scene_copy(scene), release_scene);
    scene_apply(scene, &(Message){sprite_type(SPRITE_DELETE_OBJECT), .object = {.id = 1}});
    scene_apply(scene, &(Message){sprite_type(SPRITE_DELETE_OBJECT), .object = {.id = 77}});
    assert_int_equal(scene_object_count(scene), 1);
    assert_int_equal(at(drawn(scene), 0, 0), BLACK);
    scene_apply(scene, &(Message){sprite_type(SPRITE_CLEAR_OBJECTS)});
    put(scene, (Object){.id = 3, .sprite = 1});
    assert_int_equal(at(drawn(scene), 0, 0), RED);
    assert_int_equal(at(drawn(scene), 1, 0), BLACK);
    add_square(scene, 1, 1, BLUE);
    assert_int_equal(at(drawn(copy), 1, 0), RED);
    assert_int_equal(scene_object_count(copy), 2);
}

TEST(panels_are_anchored_and_clipped_over_a_full_screen_layer_over_the_map)
{
    Scene *scene = map_of(64, 36);
    add_layer(scene, 2, LAYER_FULL_SCREEN, 16, 9);
    add_layer(scene, 1, 3, 10, 10);
    add_square(scene, 1, 64, RED);
    add_square(scene, 2, 64, GREEN);
    add_square(scene, 3, 64, BLUE);
    put(scene, (Object){.id = 1, .z = 9, .sprite = 1});
    put(scene, (Object){.id = 2, .x = 8, .layer = 2, .sprite = 2});
    put(scene, (Object){.id = 3, .x = -20, .y = -20, .layer = 1, .sprite = 3});
    Image image = drawn(scene);
    assert_int_equal(image.width, 640);
    assert_int_equal(image.height, 360);
    assert_int_equal(at(image, 319, 359), RED);
    assert_int_equal(at(image, 320, 0), GREEN);
    assert_int_equal(at(image, 629, 350), GREEN);
    assert_int_equal(at(image, 630, 349), GREEN);
    assert_int_equal(at(image, 630, 350), BLUE);
}

TEST(size_and_work_are_bounded)
{
    Scene *scene = map_of(65535, 1);
    assert_int_equal(drawn(scene).width, SCENE_MOST_SIDE);
    assert_int_equal(drawn(scene).height, 1);
    add_layer(scene, 0, LAYER_MAP, 1, 1);
    add_layer(scene, 1, 1, 65535, 65535);
    add_square(scene, 1, 1, 0);
    for (uint16_t id = 0; id < 100; id++)
        put(scene, (Object){.id = id, .layer = id == 0, .sprite = 1});
    Error error;
    assert_false(scene_draw(scene, &(Image){}, &error));
    assert_non_null(strstr(error.text, "cover more than"));
}

TEST(a_screen_frame_is_a_scene_and_nothing_is_not)
{
    Scene *scene = arena_adopt(scene_new(), release_scene);
    assert_false(scene_draw(scene, &(Image){}, &(Error){}));
    scene_apply(scene, &(Message){&(MessageType){.effect = EFFECT_SHOW_SCREEN},
                                  .content = make_repeated(make_hex("70"), SCREEN_BYTES)});
    Image image = drawn(scene);
    assert_int_equal(image.height, SCREEN_SIDE);
    assert_int_equal(at(image, 0, 5), BLACK);
    assert_int_not_equal(at(image, 1, 5), BLACK);
}

SUITE(CASE(objects_are_drawn_by_z_then_y_then_id),
      CASE(alpha_blends_and_an_undefined_sprite_is_invisible),
      CASE(deleting_and_clearing_keep_sprites_and_leave_copies_alone),
      CASE(panels_are_anchored_and_clipped_over_a_full_screen_layer_over_the_map),
      CASE(size_and_work_are_bounded), CASE(a_screen_frame_is_a_scene_and_nothing_is_not))
