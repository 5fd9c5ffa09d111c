/* Finds the distinct pictures and planes, and gives each a first, quick price. */
#include "analyzer/encode/sprite_messages.h"
#include "analyzer/repack/model.h"
#include "analyzer/repack/raster.h"
#include "analyzer/repack/workers.h"
#include "dissect/base/table.h"
#include "dissect/protocols/sprite/pixels.h"

enum {
    /* Snappy wins only by its shorter header. */
    SNAPPY_PIXELS = 1024,
};

static constexpr double SURVEY_SHARE = 0.1;

typedef struct {
    Digest key;
    void *first;
} ByDigest;

typedef struct {
    const Sprite *key;
    Artwork *picture;
} BySprite;

/* Returns the first item that was given with this digest. */
static void *first_with(Table *table, Digest digest, void *item)
{
    ByDigest *entry = table_obtain(table, &digest, nullptr);
    if (!entry->first)
        entry->first = item;
    return entry->first;
}

/* `by_sprite` spares hashing a root's payload again for each of its swaps. */
static Artwork *picture_of(Job *job, const Sprite *sprite, Table *by_sprite, Table *by_payload)
{
    BySprite *known = table_obtain(by_sprite, &sprite, nullptr);
    if (known->picture)
        return known->picture;
    const SpriteDefinition *definition = &sprite->definition;
    Digest digest = shaped_digest(definition->payload, definition, definition->encoding);
    ByDigest *same = table_obtain(by_payload, &digest, nullptr);
    if (!same->first) {
        Artwork *picture = same->first = NEW(Artwork);
        picture->sprite = sprite;
        PUSH(job->pictures, picture);
    }
    return known->picture = same->first;
}

static void list_slots(Job *job, const Sprite *const *sprites, size_t count)
{
    Table by_sprite = TABLE_OF(BySprite), by_payload = TABLE_OF(ByDigest);
    IdTable latest = {}; /* each id's slot + 1 */
    for (size_t i = 0; i < count; i++) {
        const Sprite *sprite = sprites[i];
        SpriteSlot slot = {.sprite = sprite, .expires = count};
        if (sprite->has_pixels) {
            slot.picture =
                picture_of(job, sprite->plane ? sprite->plane : sprite, &by_sprite, &by_payload);
            slot.picture->has_swaps |= sprite->plane != nullptr;
        }
        PUSH(job->slots, slot);
        size_t *previous = id_table_obtain(&latest, sprite->definition.id, sizeof *previous);
        if (*previous)
            job->slots.items[*previous - 1].expires = i;
        *previous = i + 1;
    }
    id_table_clear(&latest);
    table_clear(&by_sprite);
    table_clear(&by_payload);
}

static uint32_t index_picture(Artwork *picture, Bytes rgba)
{
    Buffer indices = {};
    uint32_t colors = raster_index(rgba, &indices, &picture->palette);
    if (!indices.size) {
        buffer_free(&indices);
        return colors;
    }
    const SpriteDefinition *definition = &picture->sprite->definition;
    picture->plane = NEW(Plane);
    *picture->plane =
        (Plane){.width = definition->width,
                .height = definition->height,
                .colors = colors,
                .indices = indices,
                .digest = shaped_digest(buffer_bytes(&indices), definition, ENCODING_INDEXED),
                .family = picture->plane};
    return colors;
}

/* Takes over the plane that the input's swaps rest on, so that none of them need be decoded. Its
 * stream is the first offer, so that a well-packed input cannot grow. */
static void adopt_plane(Artwork *picture)
{
    const SpriteDefinition *definition = &picture->sprite->definition;
    uint32_t numbers[MOST_COLORS];
    for (uint32_t i = 0; i < MOST_COLORS; i++)
        numbers[i] = i;
    Buffer sent = {}, wide = {};
    PalettePayload parts;
    if (pixels_decode_plane(definition, &sent) && sprite_read_palette(definition, &parts)) {
        pixels_apply_palette(buffer_bytes(&sent), bytes_of(numbers, sizeof numbers), &wide);
        index_picture(picture, buffer_bytes(&wide));
        Packing *packing = &picture->plane->packing;
        buffer_add(&packing->stream, parts.rest);
        memcpy(numbers, picture->palette.data, picture->palette.size);
        for (size_t i = 0; i < picture->plane->colors; i++) {
            packing->order[i] = (uint8_t)numbers[i];
            packing->entries = GREATER(packing->entries, numbers[i] + 1);
        }
    }
    buffer_free(&sent);
    buffer_free(&wide);
}

static void price_picture(Worker *worker, Artwork *picture, Bytes rgba)
{
    const SpriteDefinition *definition = &picture->sprite->definition;
    Buffer payload = {};
    if (definition->encoding != ENCODING_PICO8)
        picture_offer(picture, definition->encoding, definition->payload);
    if (sprite_pixel_count(definition) <= SNAPPY_PIXELS) {
        encode_snappy(&payload, rgba);
        picture_offer(picture, ENCODING_SNAPPY, buffer_bytes(&payload));
    }
    /* Without a plane there is nothing to weigh deflate against. */
    if (picture->plane) {
        worker_deflate(worker, &payload, rgba, QUICK_LEVEL);
        picture_offer(picture, ENCODING_DEFLATE, buffer_bytes(&payload));
    }
    buffer_free(&payload);
}

static void examine_picture(Worker *worker, void *subject, const RepackOptions *)
{
    Artwork *picture = subject;
    const SpriteDefinition *definition = &picture->sprite->definition;
    if (picture->has_swaps)
        adopt_plane(picture);
    Buffer decoded = {};
    picture->examined = sprite_decode(picture->sprite, &decoded);
    if (picture->examined) {
        Bytes rgba = buffer_bytes(&decoded);
        if (!picture->has_swaps)
            picture->colors = index_picture(picture, rgba);
        picture->digest = shaped_digest(rgba, definition, ENCODING_DEFLATE);
        picture->upscale = raster_upscale(rgba, definition->width, definition->height);
        price_picture(worker, picture, rgba);
    }
    buffer_free(&decoded);
}

static bool examine_pictures(Job *job)
{
    uint64_t allowed = REPACK_FREE_PIXELS;
    FOR_EACH (picture, job->pictures)
        allowed += (uint64_t)(*picture)->sprite->definition.payload.size * REPACK_PIXELS_PER_BYTE;
    Tasks tasks = {};
    FOR_EACH (picture, job->pictures) {
        uint64_t pixels = sprite_pixel_count(&(*picture)->sprite->definition);
        if (pixels > allowed)
            continue;
        allowed -= pixels;
        PUSH(tasks, (Task){examine_picture, *picture, pixels});
    }
    return workers_run(&tasks, job->options, 0, SURVEY_SHARE);
}

static void share_plane(Job *job, Artwork *picture, Table *planes)
{
    Plane *own = picture->plane;
    picture->plane = first_with(planes, own->digest, own);
    if (picture->plane == own) {
        PUSH(job->planes, own);
        return;
    }
    if (own->packing.stream.size)
        plane_offer(picture->plane, &own->packing);
    plane_free(own);
}

static void share_equals(Job *job)
{
    Table pictures = TABLE_OF(ByDigest), planes = TABLE_OF(ByDigest);
    FOR_EACH (each, job->pictures) {
        Artwork *picture = *each;
        if (picture->plane)
            share_plane(job, picture, &planes);
        if (!picture->examined)
            continue;
        picture->twin = first_with(&pictures, picture->digest, picture);
        if (picture->twin != picture) {
            picture_offer(picture->twin, picture->encoding, buffer_bytes(&picture->payload));
            buffer_free(&picture->payload);
        }
    }
    table_clear(&pictures);
    table_clear(&planes);
}

static void price_plane(Worker *worker, void *subject, const RepackOptions *)
{
    Plane *plane = subject;
    Packing packing = {.entries = plane->colors};
    for (unsigned i = 0; i < plane->colors; i++)
        packing.order[i] = (uint8_t)i;
    worker_deflate(worker, &packing.stream, buffer_bytes(&plane->indices), QUICK_LEVEL);
    plane_offer(plane, &packing);
    buffer_free(&packing.stream);
}

bool survey_sprites(Job *job, const Sprite *const *sprites, size_t count)
{
    list_slots(job, sprites, count);
    bool finished = examine_pictures(job);
    share_equals(job);
    if (!finished)
        return false;
    Tasks tasks = {};
    FOR_EACH (plane, job->planes)
        PUSH(tasks, (Task){price_plane, *plane, (*plane)->indices.size});
    return workers_run(&tasks, job->options, SURVEY_SHARE, SURVEY_SHARE);
}
