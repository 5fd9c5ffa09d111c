/* Each mutant is the crop written again with one thing changed on the way, so the layers around a
 * change are sound and a decoder gets as far as the change. */
#include "analyzer/mutate/maps.h"

#include <ctype.h>
#include <inttypes.h>

#include "analyzer/encode/map.h"
#include "analyzer/mutate/map_crop.h"
#include "dissect/base/hash.h"
#include "dissect/base/text.h"

static constexpr size_t NONE = SIZE_MAX;

typedef struct {
    SiteKind kind;
    const char *name;
    int64_t value;
    size_t offset, layer;
} Site;

typedef struct {
    const char *name;
    size_t size;
} LayerFacts;

/* Sets one field, or replaces some bytes of one layer. */
typedef struct {
    size_t site;
    int64_t value;
    size_t layer, at, removed;
    Bytes added;
    uint8_t flip; /* bits to invert at `at` */
} Edit;

#define NO_EDIT ((Edit){.site = NONE, .layer = NONE})

typedef struct {
    Map *crop;
    MapStyle style;
    ARRAY(Site) sites;
    ARRAY(LayerFacts) layers;
    Buffer text; /* of the unchanged layer that is JSON or lines, if there is one */
    size_t text_layer;
    MutantVisitor *visit;
    void *context;
    size_t given;
    uint64_t random;
    /* Of the writing that is under way. */
    bool surveying;
    Edit edit;
    size_t sites_seen, layers_seen;
} Mutator;

static int64_t on_field(void *context, SiteKind kind, const char *name, int64_t value,
                        size_t offset)
{
    Mutator *mutator = context;
    if (mutator->surveying)
        PUSH(mutator->sites, (Site){kind, name, value, offset, mutator->layers_seen});
    return mutator->sites_seen++ == mutator->edit.site ? mutator->edit.value : value;
}

static void survey_layer(Mutator *mutator, const char *name, const Buffer *bytes)
{
    if (strcmp(name, "JSON") == 0 || strcmp(name, "text") == 0) {
        mutator->text_layer = mutator->layers.count;
        buffer_add(&mutator->text, buffer_bytes(bytes));
    }
    PUSH(mutator->layers, (LayerFacts){name, bytes->size});
}

static void on_layer(void *context, const char *name, Buffer *bytes)
{
    Mutator *mutator = context;
    const Edit *edit = &mutator->edit;
    if (mutator->surveying)
        survey_layer(mutator, name, bytes);
    if (mutator->layers_seen++ != edit->layer)
        return;
    if (edit->at < bytes->size)
        bytes->data[edit->at] ^= edit->flip;
    Buffer changed = {};
    buffer_add(&changed, bytes_head(buffer_bytes(bytes), edit->at));
    buffer_add(&changed, edit->added);
    buffer_add(&changed, bytes_skip(bytes_skip(buffer_bytes(bytes), edit->at), edit->removed));
    buffer_free(bytes);
    *bytes = changed;
}

static void give_in_style(Mutator *mutator, MapStyle style, Edit edit, Phrase mutation)
{
    MapTamper tamper = {mutator, on_field, on_layer};
    style.tamper = &tamper;
    mutator->edit = edit;
    mutator->sites_seen = mutator->layers_seen = 0;
    Buffer mutant = {};
    encode_map(&mutant, mutator->crop, mutator->crop->format, style);
    if (mutant.size)
        mutator->visit(mutator->context, buffer_bytes(&mutant), mutation.text);
    mutator->given++;
    buffer_free(&mutant);
}

static void give(Mutator *mutator, Edit edit, Phrase mutation)
{
    give_in_style(mutator, mutator->style, edit, mutation);
}

static Edit splice(size_t layer, size_t at, size_t removed, Bytes added)
{
    return (Edit){.site = NONE, .layer = layer, .at = at, .removed = removed, .added = added};
}

static Edit cut(size_t layer, size_t at)
{
    return splice(layer, at, SIZE_MAX, NO_BYTES);
}

static void give_flip(Mutator *mutator, size_t layer, size_t at, unsigned bit)
{
    give(
        mutator, (Edit){.site = NONE, .layer = layer, .at = at, .flip = (uint8_t)(1U << bit)},
        phrase("bit %u of byte %zu of the %s flipped", bit, at, mutator->layers.items[layer].name));
}

static void give_value(Mutator *mutator, size_t index, int64_t value)
{
    const Site *site = &mutator->sites.items[index];
    if (value != site->value)
        give(mutator, (Edit){.site = index, .value = value, .layer = NONE},
             phrase("%s set to %" PRId64 " from %" PRId64, site->name, value, site->value));
}

/* Wraps where a value from the seed is at the end of its range. */
static int64_t moved(int64_t value, int64_t by)
{
    return (int64_t)((uint64_t)value + (uint64_t)by);
}

static void give_edges(Mutator *mutator, size_t index)
{
    const Site *site = &mutator->sites.items[index];
    int64_t below = moved(site->value, -1), above = moved(site->value, 1), same = site->value;
    int64_t big = INT32_MAX, chunk = CHUNK_EDGE;
    const int64_t edges[][9] = {
        [SITE_CONSTANT] = {0, below, above, 3, UINT8_MAX, same, same, same, same},
        [SITE_COUNT] = {0, below, above, big, UINT32_MAX, (int64_t)UINT32_MAX + 1, same, same,
                        same},
        [SITE_ID] = {0, above, 64, 128, 255, 256, 300, UINT16_MAX, -1},
        [SITE_COORDINATE] = {below, above, moved(same, chunk), moved(same, -chunk), big,
                             big + 1 - chunk, big + 1, -big - 1, -big - 2},
        [SITE_ROTATION] = {0, 23, 24, UINT8_MAX, -1, same, same, same, same},
        [SITE_CELL] = {0, CHUNK_CELLS - 1, CHUNK_CELLS, UINT32_MAX, -1, same, same, same, same},
    };
    for (size_t i = 0; site->kind != SITE_TEXT && i < COUNT_OF(edges[0]); i++)
        give_value(mutator, index, edges[site->kind][i]);
}

static size_t token_size(Bytes text)
{
    size_t size = 0;
    while (size < text.size && (isalnum(text.data[size]) || text.data[size] == '-'))
        size++;
    return size;
}

/* What only text can get wrong: the type of a value, the spelling of a number, a key, a code. */
static void give_misspellings(Mutator *mutator, const Site *site)
{
    static const char *const forms[][2] = {{"\"", "\""}, {"", ".5"}, {"", ".0"},
                                           {"", "e0"},   {"0", ""},  {"[", "]"}};
    Bytes before = bytes_head(buffer_bytes(&mutator->text), site->offset);
    Bytes rest = bytes_skip(buffer_bytes(&mutator->text), site->offset);
    if (before.size > 3 && bytes_is(bytes_skip(before, before.size - 2), "\":"))
        give(mutator, splice(site->layer, site->offset - 2, 0, LITERAL("_")),
             phrase("the key of %s renamed", site->name));
    if (site->kind == SITE_TEXT) {
        size_t quoted = bytes_start_with(rest, LITERAL("\""));
        size_t at = site->offset + quoted + token_size(bytes_skip(rest, quoted));
        if (rest.size > quoted && isdigit(rest.data[quoted]) && at < mutator->text.size &&
            mutator->text.data[at] == ':')
            at += 1 + token_size(bytes_skip(buffer_bytes(&mutator->text), at + 1));
        give(mutator, splice(site->layer, at, 0, LITERAL("X")),
             phrase("a letter added to %s", site->name));
        give(mutator, splice(site->layer, at, 0, LITERAL("!")),
             phrase("a '!' added to %s", site->name));
        return;
    }
    Bytes token = bytes_head(rest, token_size(rest));
    for (size_t i = 0; token.size && i < COUNT_OF(forms); i++) {
        Phrase form = phrase("%s%.*s%s", forms[i][0], PRINT_BYTES(token), forms[i][1]);
        give(mutator, splice(site->layer, site->offset, token.size, bytes_of_text(form.text)),
             phrase("%s written as %.40s", site->name, form.text));
    }
    if (token.size)
        give(mutator, splice(site->layer, site->offset, token.size, LITERAL("null")),
             phrase("%s written as null", site->name));
}

static bool has_site_named(const Mutator *mutator, size_t from, size_t to, const char *name)
{
    for (size_t i = from; i < to; i++)
        if (strcmp(mutator->sites.items[i].name, name) == 0)
            return true;
    return false;
}

/* The first field of each name gets everything, and the last its edges. */
static void give_site_mutants(Mutator *mutator, size_t index)
{
    const Site *site = &mutator->sites.items[index];
    bool is_first = !has_site_named(mutator, 0, index, site->name);
    if (is_first || !has_site_named(mutator, index + 1, mutator->sites.count, site->name))
        give_edges(mutator, index);
    if (!is_first)
        return;
    const char *layer = mutator->layers.items[site->layer].name;
    give(mutator, cut(site->layer, site->offset),
         phrase("the %s cut before %s", layer, site->name));
    give(mutator, cut(site->layer, site->offset + 1),
         phrase("the %s cut one byte into %s", layer, site->name));
    if (site->layer == mutator->text_layer)
        give_misspellings(mutator, site);
    else
        give_flip(mutator, site->layer, site->offset, 7);
}

static void give_layer_mutants(Mutator *mutator, size_t layer)
{
    const char *name = mutator->layers.items[layer].name;
    size_t size = mutator->layers.items[layer].size;
    give(mutator, cut(layer, 0), phrase("the %s left out", name));
    give(mutator, cut(layer, size / 2), phrase("the %s cut in half", name));
    give(mutator, cut(layer, size - 1), phrase("the %s without its last byte", name));
    give(mutator, splice(layer, size, 0, LITERAL("\0")), phrase("a zero byte after the %s", name));
    give(mutator, splice(layer, size, 0, LITERAL("\n")), phrase("a line break after the %s", name));
    give(mutator, splice(layer, size / 2, 1, NO_BYTES),
         phrase("a byte missing from the middle of the %s", name));
    give_flip(mutator, layer, size / 2, 4);
    give_flip(mutator, layer, size - 1, 0);
    give_flip(mutator, layer, size - LESSER(size, 6), 0); /* the CRC of gzip */
    if (layer == mutator->text_layer)
        give(mutator, splice(layer, 0, 0, LITERAL("\xef\xbb\xbf")),
             phrase("a byte order mark before the %s", name));
}

/* A choice that the format does not have would give the unchanged crop again. */
static void give_restyled(Mutator *mutator, MapStyle style, const char *mutation)
{
    Buffer plain = {}, restyled = {};
    encode_map(&plain, mutator->crop, mutator->crop->format, mutator->style);
    encode_map(&restyled, mutator->crop, mutator->crop->format, style);
    if (!bytes_equal(buffer_bytes(&plain), buffer_bytes(&restyled)))
        give_in_style(mutator, style, NO_EDIT, phrase("%s", mutation));
    buffer_free(&plain);
    buffer_free(&restyled);
}

static void give_toggled(Mutator *mutator, MapStyle *style, bool *choice, const char *mutation)
{
    *choice = !*choice;
    give_restyled(mutator, *style, mutation);
    *choice = !*choice;
}

static void give_other_forms(Mutator *mutator)
{
    const MapFormat *format = mutator->crop->format;
    bool tiles = format->kind != MAP_VOXELS;
    MapStyle style = mutator->style;
    give_toggled(mutator, &style, &style.repeat_block,
                 tiles ? "a unit and a property listed twice" : "a block listed twice");
    give_toggled(mutator, &style, &style.repeat_chunk,
                 tiles ? "a type listed twice" : "a chunk listed twice");
    give_toggled(mutator, &style, &style.reversed_keys, "keys or lines in reverse order");
    give_toggled(mutator, &style, &style.roomy,
                 "more white space, and numbers in their longest form");
    give_toggled(mutator, &style, &style.keyed_cells, "cells as an array");
    give_toggled(mutator, &style, &style.in_rows, "the other layout");
    for (style.envelope = ENVELOPE_METHOD; style.envelope <= ENVELOPE_WORLDMAP; style.envelope++)
        give_restyled(mutator, style,
                      style.envelope == ENVELOPE_METHOD ? "the envelope of version 2"
                                                        : "the engine's envelope");
    style = mutator->style;
    static const Codec codecs[] = {CODEC_NONE, CODEC_GZIP, CODEC_BROTLI};
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        style.codec = codecs[i];
        if (map_format_has_codec(format, style.codec))
            give_restyled(mutator, style, phrase("compression: %s", codec_name(style.codec)).text);
    }
}

static uint64_t random_below(Mutator *mutator, uint64_t bound)
{
    mutator->random = hash_bytes(LITERAL("map"), mutator->random + mutator->given);
    return mutator->random % bound;
}

static void give_random(Mutator *mutator)
{
    size_t layer = random_below(mutator, mutator->layers.count);
    size_t at = random_below(mutator, mutator->layers.items[layer].size);
    size_t site = random_below(mutator, mutator->sites.count);
    uint64_t choice = random_below(mutator, 4);
    if (choice == 0) {
        give(mutator, cut(layer, at),
             phrase("the %s cut at byte %zu", mutator->layers.items[layer].name, at));
    } else if (choice == 1 || mutator->sites.items[site].kind == SITE_TEXT) {
        give_flip(mutator, layer, at, (unsigned)random_below(mutator, 8));
    } else {
        uint64_t range = UINT64_C(4) << random_below(mutator, 32);
        int64_t step = (int64_t)random_below(mutator, range) - (int64_t)(range / 4);
        give_value(mutator, site, moved(mutator->sites.items[site].value, step ? step : 1));
    }
}

void mutate_map(const Map *seed, bool records, uint64_t random_seed, size_t wanted,
                MutantVisitor *visit, void *context)
{
    Mutator mutator = {map_crop(seed),   map_style_of(seed), .text_layer = NONE,
                       .visit = visit,   .context = context, .random = random_seed,
                       .surveying = true};
    mutator.style.records = records;
    give(&mutator, NO_EDIT, phrase("unchanged"));
    mutator.surveying = false;
    give_other_forms(&mutator);
    for (size_t i = 0; i < mutator.sites.count; i++)
        give_site_mutants(&mutator, i);
    for (size_t i = 0; i < mutator.layers.count; i++)
        give_layer_mutants(&mutator, i);
    while (mutator.given < wanted && mutator.sites.count && mutator.layers.count)
        give_random(&mutator);
    map_release(mutator.crop);
    free(mutator.sites.items);
    free(mutator.layers.items);
    buffer_free(&mutator.text);
}
