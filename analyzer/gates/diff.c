#include "analyzer/gates/diff.h"

#include "analyzer/gates/init_content.h"
#include "analyzer/os/thread_crew.h"
#include "analyzer/picture/pixel_facts.h"
#include "analyzer/picture/pixel_match.h"
#include "analyzer/rows/filter.h"
#include "analyzer/words/glob.h"
#include "dissect/base/text.h"

enum {
    LOOKS_AT_ONCE = 32,
};

typedef struct {
    const char *const *ignored;
    size_t ignored_count;
    FactCache *facts;
    PixelMatcher matcher;
    Crew crew;
    /* Of the endpoint in hand. */
    EndpointDiff *diff;
    InitContent *old, *new;
    bool *old_paired, *new_paired, *repainted; /* by index; the last by that in `old` */
    Table old_labels, new_labels;
} Differ;

typedef struct {
    uint64_t key;
    size_t first; /* index + 1 of a sprite with this key */
} Bucket;

static bool same_size(const SpriteDefinition *a, const SpriteDefinition *b)
{
    return a->width == b->width && a->height == b->height;
}

/* A pair that could not be compared is counted, and not held against either side. */
static bool counts_as_same(Differ *differ, PixelMatch match)
{
    differ->diff->unproven += match == PIXELS_UNKNOWN;
    return match != PIXELS_DIFFER;
}

static bool is_ignored(const Differ *differ, const DefinedSprite *defined)
{
    for (size_t i = 0; defined && i < differ->ignored_count; i++)
        if (glob_matches(bytes_of_text(differ->ignored[i]), defined->sprite->definition.label))
            return true;
    return !defined;
}

static uint64_t label_key(const DefinedSprite *defined)
{
    return hash_bytes(defined->sprite->definition.label, 0);
}

static bool has_label(const Table *labels, const DefinedSprite *defined)
{
    return !defined || table_find(labels, &(uint64_t){label_key(defined)});
}

static unsigned changes_between(const DefinedSprite *old, const DefinedSprite *new, bool repainted)
{
    const SpriteDefinition *a = &old->sprite->definition, *b = &new->sprite->definition;
    unsigned changes = 0;
    if (!same_size(a, b))
        changes = CHANGE_RESIZED;
    else if (repainted)
        changes = CHANGE_REPAINTED;
    bool other_form =
        old->sprite->type != new->sprite->type || (!changes && a->payload.size != b->payload.size);
    changes |= a->encoding != b->encoding || other_form ? CHANGE_REENCODED : 0;
    changes |= a->id != b->id ? CHANGE_MOVED : 0;
    changes |= !bytes_equal(a->label, b->label) ? CHANGE_RELABELLED : 0;
    return changes |
           (old->times != new->times || (!changes && old->bytes != new->bytes) ? CHANGE_REPEATED
                                                                               : 0);
}

static void add_item(Differ *differ, const DefinedSprite *old, const DefinedSprite *new,
                     bool repainted)
{
    unsigned changes = old ? CHANGE_REMOVED : CHANGE_ADDED;
    if (old && new)
        changes = changes_between(old, new, repainted);
    DiffItem item = {.changes = changes,
                     .old_bytes = old ? old->bytes : 0,
                     .new_bytes = new ? new->bytes : 0,
                     .ignored = is_ignored(differ, old) && is_ignored(differ, new)};
    if (old)
        differ->old_paired[old - differ->old->sprites.items] = true;
    if (new)
        differ->new_paired[new - differ->new->sprites.items] = true;
    if (!item.changes)
        return;
    item.old = old ? sprite_retain(old->sprite) : NULL;
    item.new = new ? sprite_retain(new->sprite) : NULL;
    item.changes_labels = item.changes & CHANGE_RELABELLED ||
                          !has_label(&differ->new_labels, old) ||
                          !has_label(&differ->old_labels, new);
    differ->diff->relabelled += item.changes_labels && !item.ignored;
    differ->diff->ignored_growth += item.ignored ? diff_item_growth(&item) : 0;
    PUSH(differ->diff->items, item);
}

/* A pair for each old sprite whose id is still in use. The caller frees them. */
static SpritePair *match_by_id(Differ *differ)
{
    SpritePair *pairs = memory_zeroed(differ->old->sprites.count + 1, sizeof *pairs);
    size_t count = 0;
    FOR_EACH (old, differ->old->sprites) {
        const DefinedSprite *new = init_content_find(differ->new, old->sprite->definition.id);
        if (new)
            pairs[count++] = (SpritePair){old->sprite, new->sprite};
    }
    pixel_match_all(&differ->matcher, &differ->crew, pairs, count);
    return pairs;
}

/* The counts go by id alone, as a client sees it. Sprites that are the same under one id pair off.
 */
static void compare_by_id(Differ *differ)
{
    EndpointDiff *diff = differ->diff;
    FOR_EACH (new, differ->new->sprites)
        diff->added +=
            !init_content_find(differ->old, new->sprite->definition.id) && !is_ignored(differ, new);
    SpritePair *pairs = match_by_id(differ);
    size_t matched = 0;
    FOR_EACH (old, differ->old->sprites) {
        const DefinedSprite *new = init_content_find(differ->new, old->sprite->definition.id);
        bool counts = !is_ignored(differ, old) || !is_ignored(differ, new);
        bool repainted = differ->repainted[old - differ->old->sprites.items] =
            new && !counts_as_same(differ, pairs[matched++].match);
        diff->removed += !new &&counts;
        diff->pixels_changed += repainted && counts;
        if (new && !repainted && label_key(old) == label_key(new))
            add_item(differ, old, new, false);
    }
    free(pairs);
}

static void prepare_looks(Differ *differ, const InitContent *content, const bool *paired)
{
    Sprite *batch[LOOKS_AT_ONCE];
    size_t count = 0;
    for (size_t i = 0; i < content->sprites.count; i++) {
        if (!paired[i])
            batch[count++] = content->sprites.items[i].sprite;
        if (count == LOOKS_AT_ONCE || i + 1 == content->sprites.count) {
            pixel_facts_prepare(differ->facts, &differ->crew, batch, count);
            count = 0;
        }
    }
}

static uint64_t look_key(Differ *differ, const DefinedSprite *defined)
{
    const SpriteDefinition *definition = &defined->sprite->definition;
    PixelFacts facts = {0};
    pixel_facts(differ->facts, defined->sprite, &facts);
    return hash_bytes(definition->label, (uint64_t)facts.crc32 << 32 |
                                             (uint64_t)definition->width << 16 |
                                             definition->height);
}

/* Labels repeat, so equal sprites pair off in their order of definition. */
static void pair_moved(Differ *differ)
{
    Table buckets = TABLE_OF(Bucket);
    size_t *next = memory_zeroed(differ->old->sprites.count, sizeof *next);
    prepare_looks(differ, differ->old, differ->old_paired);
    for (size_t i = differ->old->sprites.count; i-- > 0;) {
        if (differ->old_paired[i])
            continue;
        Bucket *bucket = table_obtain(
            &buckets, &(uint64_t){look_key(differ, &differ->old->sprites.items[i])}, NULL);
        next[i] = bucket->first;
        bucket->first = i + 1;
    }
    if (buckets.count)
        prepare_looks(differ, differ->new, differ->new_paired);
    for (size_t i = 0; i < differ->new->sprites.count &&buckets.count; i++) {
        const DefinedSprite *new = &differ->new->sprites.items[i];
        Bucket *bucket =
            differ->new_paired[i] ? NULL : table_find(&buckets, &(uint64_t){look_key(differ, new)});
        const DefinedSprite *old =
            bucket && bucket->first ? &differ->old->sprites.items[bucket->first - 1] : NULL;
        if (old &&
            counts_as_same(differ, pixel_match(&differ->matcher, old->sprite, new->sprite))) {
            bucket->first = next[bucket->first - 1];
            add_item(differ, old, new, false);
        }
    }
    free(next);
    table_clear(&buckets);
}

static void pair_the_rest(Differ *differ)
{
    for (size_t i = 0; i < differ->old->sprites.count; i++) {
        const DefinedSprite *old = &differ->old->sprites.items[i],
                            *new = init_content_find(differ->new, old->sprite->definition.id);
        if (!differ->old_paired[i])
            add_item(differ, old,
                     new && !differ->new_paired[new - differ->new->sprites.items] ? new : NULL,
                     differ->repainted[i]);
    }
    for (size_t i = 0; i < differ->new->sprites.count; i++)
        if (!differ->new_paired[i])
            add_item(differ, NULL, &differ->new->sprites.items[i], false);
}

static void compare_types(const Differ *differ)
{
    const MessageType *type;
    for (size_t i = 0; (type = message_type_at(i)); i++) {
        Cost old = tallies_find(&differ->old->others, type);
        Cost new = tallies_find(&differ->new->others, type);
        if (old.bytes == new.bytes)
            continue;
        DiffItem item = {.changes = CHANGE_REPEATED,
                         .type = type,
                         .old_bytes = old.bytes,
                         .new_bytes = new.bytes,
                         .old_count = old.count,
                         .new_count = new.count};
        if (old.count == 0)
            item.changes = CHANGE_ADDED;
        else if (new.count == 0)
            item.changes = CHANGE_REMOVED;
        PUSH(differ->diff->items, item);
    }
}

static Phrase layer_in_words(const DefinedLayer *known)
{
    const Layer *layer = &known->layer;
    const char *type = layer_type_name(layer->type);
    Phrase viewport = known->has_viewport ? phrase(", viewport %ux%u", layer->width, layer->height)
                                          : phrase("%s", "");
    if (!known->defined)
        return phrase("undefined%s", viewport.text);
    return phrase("%s, flags %u%s", type ? type : phrase("type %u", layer->type).text, layer->flags,
                  viewport.text);
}

static void compare_layers(const Differ *differ)
{
    for (size_t id = 0; id < LAYER_COUNT; id++) {
        Phrase old = layer_in_words(&differ->old->layers[id]),
               new = layer_in_words(&differ->new->layers[id]);
        if (strcmp(old.text, new.text) != 0)
            PUSH(differ->diff->layer_changes,
                 memory_copy(bytes_of_text(
                     phrase("layer %zu was %s, and is %s", id, old.text, new.text).text)));
    }
}

/* Sprites by id, and then types. */
static size_t rank_of(const DiffItem *item)
{
    const Sprite *sprite = item->new ? item->new : item->old;
    return sprite ? sprite->definition.id : ID_COUNT + message_type_order(item->type);
}

static int by_change(const void *a, const void *b)
{
    const DiffItem *left = a, *right = b;
    int order = ORDER(llabs(diff_item_growth(right)), llabs(diff_item_growth(left)));
    if (order == 0)
        order = ORDER(rank_of(left), rank_of(right));
    if (order == 0)
        order = ORDER(left->changes, right->changes);
    return order;
}

static Table labels_of(const InitContent *content)
{
    Table labels = TABLE_OF(Bucket);
    FOR_EACH (defined, content->sprites)
        table_obtain(&labels, &(uint64_t){label_key(defined)}, NULL);
    return labels;
}

static void compare_inits(Differ *differ, EndpointDiff *diff)
{
    differ->diff = diff;
    differ->old = init_content_new(diff->old);
    differ->new = init_content_new(diff->new);
    differ->old_paired =
        memory_zeroed(2 * differ->old->sprites.count + differ->new->sprites.count, sizeof(bool));
    differ->repainted = differ->old_paired + differ->old->sprites.count;
    differ->new_paired = differ->repainted + differ->old->sprites.count;
    differ->old_labels = labels_of(differ->old);
    differ->new_labels = labels_of(differ->new);
    compare_by_id(differ);
    pair_moved(differ);
    pair_the_rest(differ);
    compare_types(differ);
    compare_layers(differ);
    SORT(diff->items, by_change);
    diff->fields = diff_fields(diff->old, diff->new);
    table_clear(&differ->old_labels);
    table_clear(&differ->new_labels);
    free(differ->old_paired);
    init_content_free(differ->old);
    init_content_free(differ->new);
}

static void add_endpoint(Diff *result, Differ *differ, const Endpoint *old, const Endpoint *new)
{
    EndpointDiff diff = {.old = old,
                         .new = new,
                         .compared = old &&new && old->connection &&new->connection,
                         .old_bytes = old && old->connection ? old->connection->init.bytes : 0,
                         .new_bytes = new &&new->connection ? new->connection->init.bytes : 0};
    if (diff.compared)
        compare_inits(differ, &diff);
    PUSH(result->endpoints, diff);
}

static void earn_from(Allowance *allowance, const Inits *inits)
{
    FOR_EACH (endpoint, inits->endpoints)
        FOR_EACH (packet, endpoint->packets)
            allowance_earn(allowance, packet->wire_bytes ? packet->wire_bytes : packet->bytes.size);
}

Diff diff_inits(const Inits *old, const Inits *new, const char *const *ignored,
                size_t ignored_count, Brake brake)
{
    Diff result = {0};
    Allowance allowance = allowance_new(brake);
    earn_from(&allowance, old);
    earn_from(&allowance, new);
    Differ differ = {.ignored = ignored,
                     .ignored_count = ignored_count,
                     .facts = fact_cache_new(brake),
                     .crew = thread_crew_new(),
                     .matcher = pixel_matcher_new(&allowance)};
    bool one_each = old->endpoints.count == 1 && new->endpoints.count == 1;
    FOR_EACH (endpoint, old->endpoints)
        add_endpoint(&result, &differ, endpoint,
                     one_each ? new->endpoints.items : inits_find(new, endpoint));
    FOR_EACH (endpoint, new->endpoints)
        if (!one_each && !inits_find(old, endpoint))
            add_endpoint(&result, &differ, NULL, endpoint);
    fact_cache_free(differ.facts);
    pixel_matcher_free(&differ.matcher);
    thread_crew_free(differ.crew);
    return result;
}

void diff_free(Diff *diff)
{
    FOR_EACH (endpoint, diff->endpoints) {
        FOR_EACH (item, endpoint->items) {
            sprite_release(item->old);
            sprite_release(item->new);
        }
        FOR_EACH (sentence, endpoint->layer_changes)
            free(*sentence);
        FOR_EACH (item, endpoint->fields)
            free(item->field);
        free(endpoint->fields.items);
        free(endpoint->items.items);
        free(endpoint->layer_changes.items);
    }
    free(diff->endpoints.items);
    *diff = (Diff){0};
}
