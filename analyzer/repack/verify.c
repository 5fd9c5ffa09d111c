/* Proves a repacked init equal to the old one, with the decoders and nothing of the repacker. */
#include "analyzer/picture/pixel_match.h"
#include "analyzer/repack/inventory.h"
#include "dissect/base/text.h"

static bool pixels_match(PixelMatcher *matcher, const Sprite *old, const Sprite *new)
{
    if (!old->has_pixels || !new->has_pixels)
        return old->definition.encoding == ENCODING_PIXEL_FREE &&
               new->definition.encoding == ENCODING_PIXEL_FREE;
    return pixel_match(matcher, old, new) == PIXELS_SAME;
}

static bool headers_match(const SpriteDefinition *old, const SpriteDefinition *new)
{
    return bytes_equal(old->label, new->label) && old->id == new->id && old->width == new->width &&
           old->height == new->height;
}

bool inventory_matches(const Inventory *old, const Inventory *new, Error *error)
{
    if (new->errors)
        return fail(error, "the repacked init is malformed: %s", new->first_error);
    if (old->sprites.count != new->sprites.count ||
        !bytes_equal(buffer_bytes(&old->others), buffer_bytes(&new->others)))
        return fail(error, "the repacked init does not have the same messages");
    PixelMatcher matcher = pixel_matcher_new(nullptr);
    bool match = true;
    for (size_t i = 0; match && i < old->sprites.count; i++) {
        const Sprite *before = old->sprites.items[i], *after = new->sprites.items[i];
        match = old->places.items[i] == new->places.items[i] &&
                headers_match(&before->definition, &after->definition) &&
                pixels_match(&matcher, before, after);
        if (!match)
            fail(error, "sprite %u %s is not the same after repacking", before->definition.id,
                 text_quote(before->definition.label).text);
    }
    pixel_matcher_free(&matcher);
    return match;
}
