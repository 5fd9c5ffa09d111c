#include "analyzer/picture/scene.h"

#include "dissect/protocols/sprite/parse.h"

typedef struct {
    Object object;
    uint64_t era; /* it exists while this is the scene's, so clearing costs nothing */
} PlacedObject;

struct Scene {
    SpriteSet sprites;
    IdTable objects;
    uint64_t era;
    uint32_t object_count;
    Layer layers[LAYER_COUNT]; /* until it is defined, a layer is a map, as in the client */
    Buffer screen;
};

Scene *scene_new()
{
    Scene *scene = NEW(Scene);
    scene->era = 1;
    return scene;
}

void scene_free(Scene *scene)
{
    if (!scene)
        return;
    sprite_set_clear(&scene->sprites);
    id_table_clear(&scene->objects);
    buffer_free(&scene->screen);
    free(scene);
}

Scene *scene_copy(const Scene *scene)
{
    Scene *copy = NEW(Scene);
    *copy = *scene;
    copy->sprites = sprite_set_copy(&scene->sprites);
    copy->objects = id_table_copy(&scene->objects, sizeof(PlacedObject));
    copy->screen = (Buffer){};
    buffer_add(&copy->screen, buffer_bytes(&scene->screen));
    return copy;
}

static void set_object(Scene *scene, Object object, bool present)
{
    PlacedObject *placed = id_table_obtain(&scene->objects, object.id, sizeof *placed);
    scene->object_count += (uint32_t)present - (placed->era == scene->era);
    *placed = (PlacedObject){object, present ? scene->era : 0};
}

void scene_apply(Scene *scene, const Message *message)
{
    switch (message->type->effect) {
    case EFFECT_DEFINE_SPRITE:
        sprite_set_define(&scene->sprites, message);
        break;
    case EFFECT_PLACE_OBJECT:
    case EFFECT_DELETE_OBJECT:
        set_object(scene, message->object, message_places_object(message));
        break;
    case EFFECT_CLEAR_OBJECTS:
        scene->era++;
        scene->object_count = 0;
        break;
    case EFFECT_SET_VIEWPORT:
    case EFFECT_DEFINE_LAYER:
        layer_apply(&scene->layers[message->layer.id], message);
        break;
    case EFFECT_SHOW_SCREEN:
        scene->screen.size = 0;
        buffer_add(&scene->screen, message->content);
        break;
    default:
        break;
    }
}

Sprite *scene_sprite(const Scene *scene, uint16_t id)
{
    return sprite_set_find(&scene->sprites, id);
}

uint32_t scene_object_count(const Scene *scene)
{
    return scene->object_count;
}

const Object *scene_next_object(const Scene *scene, uint32_t *place)
{
    const PlacedObject *placed;
    while ((placed = id_table_next(&scene->objects, place, sizeof *placed)))
        if (placed->era == scene->era)
            return &placed->object;
    return nullptr;
}

Layer scene_layer(const Scene *scene, uint8_t id)
{
    Layer layer = scene->layers[id];
    layer.id = id;
    return layer;
}

Bytes scene_last_screen(const Scene *scene)
{
    return buffer_bytes(&scene->screen);
}
