/* Proves a repacked init equal to the old one, with the decoders and nothing of the repacker. */
#include "analyzer/repack/inventory.h"
#include "dissect/base/table.h"
#include "dissect/sprite/pixels.h"

enum {
    INDICES = 256,
    UNUSED = -1,
};

/* How two planes correspond. With it, comparing two palettes compares every pixel, so a thousand
 * swaps of one huge sprite cost one decoding. */
typedef struct {
    struct {
        const Sprite *old, *new;
    } key;
    bool holds;
    int16_t old_index[INDICES]; /* for each new one */
} Pairing;

static const Sprite *root_of(const Sprite *sprite)
{
    return sprite->definition.encoding == ENCODING_INDEXED ? sprite : sprite->plane;
}

static void pair_planes(Pairing *pairing)
{
    Buffer old = {0}, new = {0};
    for (size_t i = 0; i < INDICES; i++)
        pairing->old_index[i] = UNUSED;
    pairing->holds = pixels_decode_plane(&pairing->key.old->definition, &old) &&
                     pixels_decode_plane(&pairing->key.new->definition, &new) &&
                     old.size == new.size;
    for (size_t i = 0; pairing->holds && i < new.size; i++) {
        int16_t *index = &pairing->old_index[new.data[i]];
        pairing->holds = *index == UNUSED || *index == old.data[i];
        *index = old.data[i];
    }
    buffer_free(&old);
    buffer_free(&new);
}

static bool palettes_match(Table *pairings, const Sprite *old, const Sprite *new)
{
    Pairing wanted = {.key = {root_of(old), root_of(new)}};
    PalettePayload before, after;
    if (!wanted.key.old || !wanted.key.new || !sprite_read_palette(&old->definition, &before) ||
        !sprite_read_palette(&new->definition, &after))
        return false;
    bool added;
    Pairing *pairing = table_obtain(pairings, &wanted.key, &added);
    if (added)
        pair_planes(pairing);
    bool match = pairing->holds;
    for (size_t i = 0; match && i < INDICES; i++) {
        size_t was = (size_t)pairing->old_index[i];
        match = pairing->old_index[i] == UNUSED ||
                (i < after.colors && was < before.colors &&
                 memcmp(after.palette.data + i * 4, before.palette.data + was * 4, 4) == 0);
    }
    return match;
}

static bool pixels_match(Table *pairings, const Sprite *old, const Sprite *new)
{
    if (!old->has_pixels || !new->has_pixels)
        return old->definition.encoding == ENCODING_PIXEL_FREE &&
               new->definition.encoding == ENCODING_PIXEL_FREE;
    bool resent = old->definition.encoding == new->definition.encoding &&bytes_equal(
                                                  old->definition.payload, new->definition.payload);
    if ((resent && !old->plane) || palettes_match(pairings, old, new))
        return true;
    Buffer before = {0}, after = {0};
    bool match = sprite_decode(old, &before) && sprite_decode(new, &after) &&
                 bytes_equal(buffer_bytes(&before), buffer_bytes(&after));
    buffer_free(&before);
    buffer_free(&after);
    return match;
}

static bool headers_match(const SpriteDefinition *old, const SpriteDefinition *new)
{
    return old->id == new->id && old->width == new->width &&
           old->height == new->height &&bytes_equal(old->label, new->label);
}

bool inventory_matches(const Inventory *old, const Inventory *new, Error *error)
{
    if (new->errors)
        return fail(error, "the repacked init is malformed: %s", new->first_error);
    if (old->sprites.count != new->sprites.count ||
        !bytes_equal(buffer_bytes(&old->others), buffer_bytes(&new->others)))
        return fail(error, "the repacked init does not have the same messages");
    Table pairings = TABLE_OF(Pairing);
    bool match = true;
    for (size_t i = 0; match && i < old->sprites.count; i++) {
        const Sprite *before = old->sprites.items[i], *after = new->sprites.items[i];
        match = old->places.items[i] == new->places.items[i] &&
                headers_match(&before->definition, &after->definition) &&
                pixels_match(&pairings, before, after);
        if (!match)
            fail(error, "sprite %u %s is not the same after repacking", before->definition.id,
                 text_quote(before->definition.label).text);
    }
    table_clear(&pairings);
    return match;
}
