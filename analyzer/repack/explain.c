/* Why each sprite got its form, in plain words. */
#include "analyzer/repack/model.h"
#include "dissect/base/text.h"

enum {
    NEARLY_INDEXED_COLORS = 320,
    /* New art is not worth drawing for less. */
    ADVISED_BYTES = 512,
};

static int by_value(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static uint32_t count_colors(const SpriteSlot *slot)
{
    if (!slot->picture || !slot->picture->examined)
        return 0;
    if (!slot->picture->has_swaps)
        return slot->picture->colors;
    uint32_t colors[MOST_COLORS], entries = slot->picture->plane->colors, distinct = 1;
    slot_palette(slot, colors);
    qsort(colors, entries, sizeof *colors, by_value);
    for (size_t i = 1; i < entries; i++)
        distinct += colors[i] != colors[i - 1];
    return distinct;
}

static bool same_pixels(const SpriteSlot *a, const SpriteSlot *b)
{
    if (slot_plane(a) != slot_plane(b))
        return false;
    uint32_t first[MOST_COLORS], second[MOST_COLORS];
    slot_palette(a, first);
    slot_palette(b, second);
    return memcmp(first, second, slot_plane(a)->colors * sizeof *first) == 0;
}

static void explain_swap(Buffer *out, const SpriteSlot *slot, const SpriteSlot *source)
{
    const SpriteDefinition *definition = &source->sprite->definition;
    buffer_printf(out, "a %s of %u", same_pixels(slot, source) ? "copy" : "recolouring",
                  definition->id);
    if (definition->label.size)
        buffer_printf(out, " %s", text_quote(definition->label).text);
}

static void explain_kept(Buffer *out, const SpriteSlot *slot)
{
    if (slot->sprite->definition.encoding == ENCODING_PIXEL_FREE)
        buffer_add_text(out, "kept: it has no pixels");
    else if (!slot->picture)
        buffer_add_text(out, "kept: its pixels cannot be decoded");
    else if (!slot->picture->examined)
        buffer_add_text(out, "kept: past the limit on pixels to examine");
    else
        buffer_add_text(out, "kept: nothing smaller was found");
}

static void explain_form(Buffer *out, const SpriteSlot *slot, const Repacked *repacked)
{
    uint32_t colors = repacked->colors;
    if (repacked->encoding == ENCODING_SNAPPY)
        buffer_add_text(out, "so small that 0x01's shorter header wins");
    else if (repacked->encoding == ENCODING_INDEXED)
        buffer_printf(out, "indexed, as it has only %u colour%s", colors, plural(colors));
    else if (colors == 0)
        buffer_add_text(out, "deflated, as it has far too many colours for a palette");
    else if (colors > MOST_COLORS)
        buffer_printf(out, "deflated, as %u colours fit no palette", colors);
    else
        buffer_printf(out, "deflated, which beats a palette of %u", colors);
    if (slot->swaps)
        buffer_printf(out, "; the source of %zu swap%s", slot->swaps, plural(slot->swaps));
}

static char *advise(const SpriteSlot *slot, const Repacked *repacked)
{
    if (!slot->picture || slot_was_swap(slot) || slot->choice == CHOICE_SWAP ||
        repacked->message.size < ADVISED_BYTES)
        return nullptr;
    const SpriteDefinition *definition = &slot->sprite->definition;
    unsigned upscale = slot->picture->upscale, colors = repacked->colors;
    Buffer advice = {};
    if (upscale > 1 && colors != 1)
        buffer_printf(&advice, "an exact %ux upscale of %ux%u", upscale,
                      definition->width / upscale, definition->height / upscale);
    if (colors > MOST_COLORS && colors <= NEARLY_INDEXED_COLORS)
        buffer_printf(&advice, "%s%u colours: with %u fewer it could be indexed",
                      advice.size ? "; " : "", colors, colors - MOST_COLORS);
    char *text = advice.size ? memory_copy(buffer_bytes(&advice)) : nullptr;
    buffer_free(&advice);
    return text;
}

void explain_slot(const Job *job, const SpriteSlot *slot, Repacked *repacked)
{
    repacked->colors = count_colors(slot);
    Buffer reason = {};
    if (slot->choice == CHOICE_SWAP)
        explain_swap(&reason, slot, &job->slots.items[slot->source]);
    else if (repacked->kept)
        explain_kept(&reason, slot);
    else
        explain_form(&reason, slot, repacked);
    repacked->reason = memory_copy(buffer_bytes(&reason));
    repacked->advice = advise(slot, repacked);
    buffer_free(&reason);
}
