#include "analyzer/picture/scene_picture.h"

#include <math.h>

#include "analyzer/picture/scene_layout.h"
#include "dissect/base/limits.h"
#include "dissect/protocols/sprite/pixels.h"

enum {
    MOST_DECODED_BYTES = 48 * MIB,
};

typedef struct {
    SceneObjects objects; /* by layer, and in each from back to front */
    size_t starts[LAYER_COUNT + 1];
    SceneLayout layout;
    IdTable decoded; /* a Buffer of RGBA for each sprite id */
    uint64_t decoded_bytes, work;
} Painter;

/* Is given a row of an object: the place of its first pixel in the picture, and for each pixel
 * which one of `rgba` lands there. */
typedef void Stroke(void *context, size_t at, const uint8_t *rgba, const uint16_t *sources,
                    size_t count);

static int by_depth(const void *left, const void *right)
{
    const Object *a = &((const SceneObject *)left)->object,
                 *b = &((const SceneObject *)right)->object;
    if (a->layer != b->layer)
        return ORDER(a->layer, b->layer);
    if (a->z != b->z)
        return ORDER(a->z, b->z);
    return a->y != b->y ? ORDER(a->y, b->y) : ORDER(a->id, b->id);
}

static void forget_decoded(Painter *painter)
{
    Buffer *rgba;
    for (uint32_t at = 0; (rgba = id_table_next(&painter->decoded, &at, sizeof *rgba));)
        buffer_free(rgba);
    id_table_clear(&painter->decoded);
    painter->decoded_bytes = 0;
}

/* Null for a faulty sprite. */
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
    first = fmin(fmax(first, 0), side);
    return (Span){(uint32_t)first, (uint32_t)fmin(fmax(end, first), side)};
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

static void place_objects(Painter *painter, const PlacedLayer *placed)
{
    const SceneLayout *layout = &painter->layout;
    for (size_t i = painter->starts[placed->layer.id]; i < painter->starts[placed->layer.id + 1];
         i++) {
        SceneObject *each = &painter->objects.items[i];
        if (!each->sprite)
            continue;
        const SpriteDefinition *sprite = &each->sprite->definition;
        each->area = (Area){covered(each->object.x, sprite->width, placed->layer.width, placed->x,
                                    placed->scale, layout->width),
                            covered(each->object.y, sprite->height, placed->layer.height, placed->y,
                                    placed->scale, layout->height)};
    }
}

static void painter_open(Painter *painter, const Scene *scene)
{
    *painter = (Painter){};
    const Object *object;
    for (uint32_t at = 0; (object = scene_next_object(scene, &at));) {
        PUSH(painter->objects,
             (SceneObject){*object, sprite_retain(scene_sprite(scene, object->sprite))});
        painter->starts[object->layer + 1]++;
    }
    SORT(painter->objects, by_depth);
    SceneLayout *layout = &painter->layout;
    for (size_t id = 0; id < LAYER_COUNT; id++) {
        Layer layer = scene_layer(scene, (uint8_t)id);
        if (layer.width && layer.height && (painter->starts[id + 1] || layer_is_map(&layer)))
            layout->layers[layout->count++].layer = layer;
        painter->starts[id + 1] += painter->starts[id];
    }
    scene_lay_out(layout);
    for (size_t i = 0; i < layout->count; i++)
        place_objects(painter, &layout->layers[i]);
}

static void trace(Painter *painter, const PlacedLayer *placed, const SceneObject *each,
                  Stroke *stroke, void *context)
{
    Area area = each->area;
    const uint8_t *rgba =
        area_pixels(area) && each->sprite->has_pixels ? decode(painter, each->sprite) : nullptr;
    if (!rgba)
        return;
    uint16_t width = each->sprite->definition.width, height = each->sprite->definition.height;
    size_t count = area.across.end - area.across.first;
    painter->work += area_pixels(area);
    uint16_t sources[SCENE_MOST_SIDE];
    for (uint32_t i = 0; i < count; i++)
        sources[i] = (uint16_t)source_of(area.across.first + i, placed->x, placed->scale,
                                         each->object.x, width);
    for (uint32_t y = area.down.first; y < area.down.end; y++)
        stroke(context, (size_t)y * painter->layout.width + area.across.first,
               rgba + source_of(y, placed->y, placed->scale, each->object.y, height) * width * 4,
               sources, count);
}

static void blend_row(void *image, size_t at, const uint8_t *rgba, const uint16_t *sources,
                      size_t count)
{
    uint8_t *to = ((Image *)image)->rgba.data + at * 4;
    for (size_t i = 0; i < count; i++)
        blend(to + i * 4, rgba + (size_t)sources[i] * 4);
}

/* Faint inside, so that what is under it still shows, and in a colour of its label's. */
static void paint_box(Painter *painter, const SceneObject *each, Image *image)
{
    uint64_t hash = hash_bytes(each->sprite->definition.label, 0);
    uint8_t color[4] = {(uint8_t)(hash | 0x40), (uint8_t)(hash >> 8 | 0x40),
                        (uint8_t)(hash >> 16 | 0x40)};
    Span across = each->area.across, down = each->area.down;
    painter->work += area_pixels(each->area);
    for (uint32_t y = down.first; y < down.end; y++) {
        for (uint32_t x = across.first; x < across.end; x++) {
            bool is_edge =
                x == across.first || x + 1 == across.end || y == down.first || y + 1 == down.end;
            color[3] = is_edge ? 255 : 72;
            blend(image->rgba.data + ((size_t)y * image->width + x) * 4, color);
        }
    }
}

static void paint_layer(Painter *painter, const PlacedLayer *placed, Image *image)
{
    size_t end = painter->starts[placed->layer.id + 1];
    for (size_t i = painter->starts[placed->layer.id]; i < end && painter->work <= SCENE_MOST_WORK;
         i++) {
        const SceneObject *each = &painter->objects.items[i];
        if (each->sprite && each->sprite->definition.encoding == ENCODING_PIXEL_FREE)
            paint_box(painter, each, image);
        else
            trace(painter, placed, each, blend_row, image);
    }
}

static bool paint(Painter *painter, Image *image, Error *error)
{
    if (painter->layout.count == 0)
        return fail(error, "there is no scene yet: no viewport has been set");
    *image = image_new(painter->layout.width, painter->layout.height);
    for (size_t alpha = 3; alpha < image->rgba.size; alpha += 4)
        image->rgba.data[alpha] = 255;
    for (size_t i = 0; i < painter->layout.count; i++)
        paint_layer(painter, &painter->layout.layers[i], image);
    if (painter->work <= SCENE_MOST_WORK)
        return true;
    image_free(image);
    return fail(error, "the scene is not drawn, because its objects cover more than %d pixels",
                SCENE_MOST_WORK);
}

bool scene_draw(const Scene *scene, Image *image, Error *error)
{
    *image = (Image){};
    if (scene_last_screen(scene).size == SCREEN_BYTES) {
        image->width = image->height = SCREEN_SIDE;
        pixels_decode_screen(scene_last_screen(scene), &image->rgba);
        return true;
    }
    Painter painter;
    painter_open(&painter, scene);
    bool drawn = paint(&painter, image, error);
    forget_decoded(&painter);
    scene_objects_free(&painter.objects);
    return drawn;
}

/* Objects are looked at from front to back. */
typedef struct {
    bool *is_opaque;   /* for each pixel of the picture */
    bool lands, shows; /* some pixel of the present object */
} Visibility;

static void look_at_row(void *context, size_t at, const uint8_t *rgba, const uint16_t *sources,
                        size_t count)
{
    Visibility *visibility = context;
    bool *is_opaque = visibility->is_opaque + at, lands = false, shows = false;
    for (size_t i = 0; i < count; i++) {
        uint8_t alpha = rgba[(size_t)sources[i] * 4 + 3];
        lands |= alpha > 0;
        shows |= (alpha > 0) & !is_opaque[i];
        is_opaque[i] |= alpha == 255;
    }
    visibility->lands |= lands;
    visibility->shows |= shows;
}

/* For an object of which nothing landed in the picture. */
static Hidden why_absent(Painter *painter, const PlacedLayer *placed, const SceneObject *each)
{
    const SpriteDefinition *sprite = &each->sprite->definition;
    const uint8_t *rgba = decode(painter, each->sprite);
    if (!rgba)
        return HIDDEN_NO_PIXELS;
    Hidden hidden = HIDDEN_TRANSPARENT;
    bool is_shrunk = placed->scale < 1; /* so it may have fallen between the picture's pixels */
    for (uint32_t i = 0; i < sprite_pixel_count(sprite); i++, painter->work++) {
        if (!rgba[(size_t)i * 4 + 3])
            continue;
        if (!is_shrunk)
            return HIDDEN_OFF_VIEWPORT;
        hidden = HIDDEN_OFF_VIEWPORT;
        int32_t x = each->object.x + (int32_t)(i % sprite->width),
                y = each->object.y + (int32_t)(i / sprite->width);
        if (x >= 0 && y >= 0 && x < placed->layer.width && y < placed->layer.height)
            return HIDDEN_NOT;
    }
    return hidden;
}

static Hidden look_at(Painter *painter, const PlacedLayer *placed, const SceneObject *each,
                      Visibility *visibility)
{
    if (painter->work > SCENE_MOST_WORK)
        return HIDDEN_UNKNOWN;
    visibility->lands = visibility->shows = false;
    trace(painter, placed, each, look_at_row, visibility);
    if (!visibility->lands)
        return why_absent(painter, placed, each);
    return visibility->shows ? HIDDEN_NOT : HIDDEN_COVERED;
}

static int by_id(const void *a, const void *b)
{
    return ORDER(((const SceneObject *)a)->object.id, ((const SceneObject *)b)->object.id);
}

SceneObjects scene_survey(const Scene *scene)
{
    Painter painter;
    painter_open(&painter, scene);
    FOR_EACH (each, painter.objects) {
        if (each->sprite)
            each->hidden = each->sprite->has_pixels ? HIDDEN_NO_VIEWPORT : HIDDEN_NO_PIXELS;
        else
            each->hidden = HIDDEN_NO_SPRITE;
    }
    const SceneLayout *layout = &painter.layout;
    Visibility visibility = {memory_zeroed((size_t)layout->width * layout->height, sizeof(bool))};
    for (size_t layer = layout->count; layer-- > 0;) {
        const PlacedLayer *placed = &layout->layers[layer];
        for (size_t i = painter.starts[placed->layer.id + 1];
             i-- > painter.starts[placed->layer.id];) {
            SceneObject *each = &painter.objects.items[i];
            if (each->hidden == HIDDEN_NO_VIEWPORT)
                each->hidden = look_at(&painter, placed, each, &visibility);
        }
    }
    free(visibility.is_opaque);
    forget_decoded(&painter);
    SORT(painter.objects, by_id);
    return painter.objects;
}

void scene_objects_free(SceneObjects *objects)
{
    FOR_EACH (each, *objects)
        sprite_release(each->sprite);
    free(objects->items);
    *objects = (SceneObjects){};
}
