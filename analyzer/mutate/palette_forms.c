/* Palettes at their edges, and chains of swaps, whole and broken. */
#include "analyzer/encode/sprite_messages.h"
#include "analyzer/mutate/forge.h"

/* A story is pairs of letters: a sprite from 'a' on, and what it is defined as. That is a swap of
 * the sprite named, or Indexed, Snappy, Deflate, pixel-Free, or Long-paletted indexed. */
static const struct {
    const char *story, *mutation;
} chains[] = {
    {"aI ba cb", "swap chain: a swap of a swap"},
    {"aI ba cb dc ed fe", "swap chain: five deep"},
    {"aI aa", "self swap: a sprite swaps itself"},
    {"aI aa aa ba", "self swap: twice, and then it is a source"},
    {"aI ba aS cb", "source redefined: the swap keeps its plane"},
    {"aI ba ab", "swap chain: the source becomes a swap of its swap"},
    {"aL ba", "shorter palette: it still covers every index in use"},
    {"aS aI ba", "source redefined: it gains a plane"},
    {"ba", "no source: it was never defined"},
    {"aa", "no source: a new sprite swaps itself"},
    {"ba aI", "no source: it is defined after its swap"},
    {"ab ba", "no source: two swaps name each other"},
    {"aS ba", "planeless source: Snappy"},
    {"aD ba", "planeless source: deflate"},
    {"aF ba", "planeless source: pixel-free"},
    {"aI aS ba", "source redefined: it loses its plane"},
    {"aI ba bF cb", "source redefined: a swap becomes pixel-free"},
};

static void add_with_palette(Forge *forge, uint16_t id, size_t entries)
{
    Buffer palette = {}, payload = {};
    buffer_add(&palette, buffer_bytes(&forge->palette));
    buffer_fill(&palette, UINT8_MAX, entries * 4);
    encode_indexed(&payload, bytes_head(buffer_bytes(&palette), entries * 4),
                   buffer_bytes(&forge->plane), 6);
    forge_add_sprite(forge, id, ENCODING_INDEXED, buffer_bytes(&payload));
    buffer_free(&palette);
    buffer_free(&payload);
}

static uint16_t id_of(const Forge *forge, char letter)
{
    return (uint16_t)(forge->sprite.id + letter - 'a');
}

static void add_step(Forge *forge, char sprite, char form)
{
    uint16_t id = id_of(forge, sprite);
    size_t colors = forge->palette.size / 4;
    if (form == 'I' || form == 'L')
        add_with_palette(forge, id, colors + (form == 'L'));
    else if (form == 'S' || form == 'D')
        forge_add_plain(forge, id, form == 'S' ? ENCODING_SNAPPY : ENCODING_DEFLATE);
    else if (form == 'F')
        forge_add_sprite(forge, id, ENCODING_INDEXED, NO_BYTES);
    else
        forge_add_swap(forge, id, id_of(forge, form), colors);
}

static void vary_chains(Forge *forge)
{
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        for (Bytes story = bytes_of_text(chains[i].story); story.size; story = bytes_skip(story, 3))
            add_step(forge, (char)story.data[0], (char)story.data[1]);
        forge_emit(forge, "%s", chains[i].mutation);
    }
}

static void vary_lengths(Forge *forge)
{
    size_t colors = forge->palette.size / 4;
    const size_t lengths[] = {1, colors - 1, colors + 1, 256};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const char *topic = lengths[i] > colors ? "longer palette" : "short palette";
        add_with_palette(forge, forge->sprite.id, lengths[i]);
        forge_emit(forge, "%s: %zu entries for %zu indices", topic, lengths[i], colors);
        add_step(forge, 'a', 'I');
        forge_add_swap(forge, id_of(forge, 'b'), forge->sprite.id, lengths[i]);
        forge_emit(forge, "%s: a swap with %zu entries for %zu indices", topic, lengths[i], colors);
    }
}

static void vary_ends(Forge *forge)
{
    Buffer swap = {};
    encode_swap(&swap, forge->sprite.id, buffer_bytes(&forge->palette));
    size_t whole = swap.size;
    buffer_add_byte(&swap, 0);
    const size_t sizes[] = {1, 2, 3, whole - 1, whole + 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Bytes payload = bytes_head(buffer_bytes(&swap), sizes[i]);
        add_step(forge, 'a', 'I');
        forge_add_sprite(forge, id_of(forge, 'b'), ENCODING_SWAP, payload);
        forge_emit(forge, "swap payload: %zu of its %zu bytes", sizes[i], whole);
        if (sizes[i] <= 2 || sizes[i] > whole)
            continue;
        forge_add_sprite(forge, forge->sprite.id, ENCODING_INDEXED, bytes_skip(payload, 2));
        forge_emit(forge, "indexed payload: ends after %zu bytes, inside its palette",
                   sizes[i] - 2);
    }
    buffer_free(&swap);
}

static void swap_transposed(Forge *forge)
{
    SpriteDefinition upright = forge->sprite;
    add_step(forge, 'a', 'I');
    forge->sprite.width = upright.height;
    forge->sprite.height = upright.width;
    add_step(forge, 'b', 'a');
    forge->sprite = upright;
    forge_emit(forge, "swap shape: its width and height are exchanged");
}

void forge_palette_forms(Forge *forge)
{
    vary_chains(forge);
    vary_lengths(forge);
    vary_ends(forge);
    swap_transposed(forge);
}
