#include "analyzer/picture/scene.h"

#include <math.h>

#include "analyzer/picture/scene_layout.h"
#include "dissect/base/limits.h"
#include "dissect/protocols/sprite/pixels.h"

enum {
    MOST_DECODED_BYTES = 48 * MIB,
};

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

typedef ARRAY(Object) ObjectList;

typedef struct {
    const Scene *scene;
    Image *image;
    IdTable decoded; /* a Buffer of RGBA for each sprite id */
    uint64_t decoded_bytes, work;
} Painter;

/* The image's pixels from `first` up to `end`, along one axis. */
typedef struct {
    uint32_t first, end;
} Span;

Scene *scene_new(void)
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
    copy->screen = (Buffer){0};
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

static int by_depth(const void *left, const void *right)
{
    const Object *a = left, *b = right;
    if (a->z != b->z)
        return ORDER(a->z, b->z);
    return a->y != b->y ? ORDER(a->y, b->y) : ORDER(a->id, b->id);
}

static void list_objects(const Scene *scene, ObjectList by_layer[LAYER_COUNT])
{
    const PlacedObject *placed;
    for (uint32_t at = 0; (placed = id_table_next(&scene->objects, &at, sizeof *placed));)
        if (placed->era == scene->era)
            PUSH(by_layer[placed->object.layer], placed->object);
    for (size_t layer = 0; layer < LAYER_COUNT; layer++)
        SORT(by_layer[layer], by_depth);
}

static void forget_decoded(Painter *painter)
{
    Buffer *rgba;
    for (uint32_t at = 0; (rgba = id_table_next(&painter->decoded, &at, sizeof *rgba));)
        buffer_free(rgba);
    id_table_clear(&painter->decoded);
    painter->decoded_bytes = 0;
}

/* NULL for a faulty sprite. */
static const uint8_t *decode(Painter *painter, const Sprite *sprite)
{
    if (painter->decoded_bytes > MOST_DECODED_BYTES)
        forget_decoded(painter);
    Buffer *rgba = id_table_obtain(&painter->decoded, sprite->definition.id, sizeof *rgba);
    if (!rgba->size) {
        painter->work += sprite_pixel_count(&sprite->definition);
        if (!sprite_decode(sprite, rgba))
            buffer_free(rgba);
        painter->decoded_bytes += rgba->size;
    }
    return rgba->data;
}

/* The pixels whose centres an object covers, inside its viewport and the image. */
static Span covered(int32_t start, int32_t size, int32_t viewport, double origin, double scale,
                    uint32_t side)
{
    double first = ceil(origin + GREATER(start, 0) * scale - .5);
    double end = ceil(origin + LESSER(start + size, viewport) * scale - .5);
    return (Span){(uint32_t)fmin(fmax(first, 0), side), (uint32_t)fmin(fmax(end, 0), side)};
}

static size_t source_of(uint32_t pixel, double origin, double scale, int32_t start, uint16_t size)
{
    double source = (pixel + .5 - origin) / scale - start;
    return source < 0 ? 0 : LESSER((size_t)source, (size_t)size - 1);
}

static void blend(uint8_t *under, const uint8_t *over)
{
    unsigned alpha = over[3];
    if (alpha == 255)
        memcpy(under, over, 4);
    else if (alpha)
        for (int c = 0; c < 3; c++)
            under[c] = (uint8_t)((over[c] * alpha + under[c] * (255 - alpha) + 127) / 255);
}

static void paint_object(Painter *painter, const PlacedLayer *placed, const Object *object)
{
    const Sprite *sprite = scene_sprite(painter->scene, object->sprite);
    if (!sprite || !sprite->has_pixels)
        return;
    Image *image = painter->image;
    uint16_t width = sprite->definition.width, height = sprite->definition.height;
    Span across =
        covered(object->x, width, placed->layer.width, placed->x, placed->scale, image->width);
    Span down =
        covered(object->y, height, placed->layer.height, placed->y, placed->scale, image->height);
    const uint8_t *rgba =
        across.first < across.end && down.first < down.end ? decode(painter, sprite) : NULL;
    if (!rgba)
        return;
    size_t count = across.end - across.first;
    painter->work += count * (down.end - down.first);
    uint16_t sources[SCENE_MOST_SIDE];
    for (uint32_t i = 0; i < count; i++)
        sources[i] =
            (uint16_t)source_of(across.first + i, placed->x, placed->scale, object->x, width);
    for (uint32_t y = down.first; y < down.end; y++) {
        const uint8_t *from =
            rgba + source_of(y, placed->y, placed->scale, object->y, height) * width * 4;
        uint8_t *to = image->rgba.data + ((size_t)y * image->width + across.first) * 4;
        for (size_t i = 0; i < count; i++)
            blend(to + i * 4, from + (size_t)sources[i] * 4);
    }
}

static bool paint(const Scene *scene, const SceneLayout *layout, ObjectList *by_layer, Image *image,
                  Error *error)
{
    *image = image_new(layout->width, layout->height);
    for (size_t alpha = 3; alpha < image->rgba.size; alpha += 4)
        image->rgba.data[alpha] = 255;
    Painter painter = {.scene = scene, .image = image};
    for (size_t i = 0; i < layout->count; i++)
        FOR_EACH (object, by_layer[layout->layers[i].layer.id])
            if (painter.work <= SCENE_MOST_WORK)
                paint_object(&painter, &layout->layers[i], object);
    forget_decoded(&painter);
    if (painter.work <= SCENE_MOST_WORK)
        return true;
    image_free(image);
    return fail(error, "the scene is not drawn, because its objects cover more than %d pixels",
                SCENE_MOST_WORK);
}

bool scene_draw(const Scene *scene, Image *image, Error *error)
{
    *image = (Image){0};
    if (scene->screen.size == SCREEN_BYTES) {
        image->width = image->height = SCREEN_SIDE;
        pixels_decode_screen(buffer_bytes(&scene->screen), &image->rgba);
        return true;
    }
    ObjectList by_layer[LAYER_COUNT] = {0};
    list_objects(scene, by_layer);
    SceneLayout layout = {0};
    for (size_t id = 0; id < LAYER_COUNT; id++) {
        Layer layer = scene->layers[id];
        layer.id = (uint8_t)id;
        if (layer.width && layer.height && (by_layer[id].count || layer_is_map(&layer)))
            layout.layers[layout.count++].layer = layer;
    }
    scene_lay_out(&layout);
    bool drawn = layout.count ? paint(scene, &layout, by_layer, image, error)
                              : fail(error, "there is no scene yet: no viewport has been set");
    for (size_t id = 0; id < LAYER_COUNT; id++)
        free(by_layer[id].items);
    return drawn;
}
