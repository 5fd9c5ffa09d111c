/* A sprite that has kept its id and label is compared with its old self. Any other may have moved,
 * so its facts are worked out, and those answer every question about it. Either way it is decoded
 * once, unless it was repainted. */
#include "analyzer/gates/diff_sprites.h"

#include "analyzer/words/glob.h"

enum {
    FACTS_AT_ONCE = 32,
};

typedef struct Entry {
    const DefinedSprite *defined;
    struct Entry *same_id;    /* on the other side, or null */
    struct Entry *next_alike; /* in its Bucket */
    PixelFacts facts;
    bool is_paired;
    bool is_repainted; /* an old one, beside `same_id` */
} Entry;

typedef struct {
    ARRAY(Entry) entries; /* in order of first definition */
    Table labels;
} InitSide;

typedef struct {
    SpriteComparer *comparer;
    EndpointDiff *diff;
    InitSide old, new;
} Differ;

typedef struct {
    uint64_t key;
    Entry *first;
} Bucket;

static const SpriteDefinition *definition_of(const Entry *entry)
{
    return &entry->defined->sprite->definition;
}

static uint64_t label_key(const Entry *entry)
{
    return hash_bytes(definition_of(entry)->label, 0);
}

static InitSide side_of(const InitContent *content)
{
    InitSide side = {.labels = TABLE_OF(Bucket)};
    FOR_EACH (defined, content->sprites) {
        PUSH(side.entries, (Entry){defined});
        table_obtain(&side.labels, &(uint64_t){label_key(&LAST(side.entries))}, nullptr);
    }
    return side;
}

static void side_free(InitSide *side)
{
    free(side->entries.items);
    table_clear(&side->labels);
}

static bool has_label_of(const InitSide *side, const Entry *entry)
{
    return !entry || table_find(&side->labels, &(uint64_t){label_key(entry)});
}

static bool is_ignored(const Differ *differ, const Entry *entry)
{
    const SpriteComparer *comparer = differ->comparer;
    for (size_t i = 0; entry && i < comparer->ignored_count; i++)
        if (glob_matches(bytes_of_text(comparer->ignored[i]), definition_of(entry)->label))
            return true;
    return !entry;
}

/* A pair that could not be compared is counted, and not held against either side. */
static bool counts_as_same(Differ *differ, PixelMatch match)
{
    differ->diff->unproven += match == PIXELS_UNKNOWN;
    return match != PIXELS_DIFFER;
}

static bool look_the_same(Differ *differ, const Entry *old, const Entry *new)
{
    return counts_as_same(differ,
                          pixel_match_by_facts(&differ->comparer->matcher, old->defined->sprite,
                                               &old->facts, new->defined->sprite, &new->facts));
}

static unsigned changes_between(const DefinedSprite *old, const DefinedSprite *new, bool repainted)
{
    const SpriteDefinition *a = &old->sprite->definition, *b = &new->sprite->definition;
    unsigned changes = 0;
    if (a->width != b->width || a->height != b->height)
        changes = CHANGE_RESIZED;
    else if (repainted)
        changes = CHANGE_REPAINTED;
    bool is_other_form =
        old->sprite->type != new->sprite->type || (!changes && a->payload.size != b->payload.size);
    if (a->encoding != b->encoding || is_other_form)
        changes |= CHANGE_REENCODED;
    if (a->id != b->id)
        changes |= CHANGE_MOVED;
    if (!bytes_equal(a->label, b->label))
        changes |= CHANGE_RELABELLED;
    if (old->times != new->times || (!changes && old->bytes != new->bytes))
        changes |= CHANGE_REPEATED;
    return changes;
}

static void take_side(Entry *entry, Sprite **sprite, uint64_t *bytes)
{
    if (!entry)
        return;
    entry->is_paired = true;
    *sprite = entry->defined->sprite;
    *bytes = entry->defined->bytes;
}

/* Either may be null. */
static void pair_off(Differ *differ, Entry *old, Entry *new)
{
    DiffItem item = {.changes = old ? CHANGE_REMOVED : CHANGE_ADDED,
                     .ignored = is_ignored(differ, old) && is_ignored(differ, new)};
    take_side(old, &item.old, &item.old_bytes);
    take_side(new, &item.new, &item.new_bytes);
    if (old != nullptr && new != nullptr)
        item.changes =
            changes_between(old->defined, new->defined, old->same_id == new && old->is_repainted);
    if (!item.changes)
        return;
    sprite_retain(item.old);
    sprite_retain(item.new);
    item.changes_labels = item.changes & CHANGE_RELABELLED || !has_label_of(&differ->new, old) ||
                          !has_label_of(&differ->old, new);
    differ->diff->relabelled += item.changes_labels && !item.ignored;
    differ->diff->ignored_growth += item.ignored ? diff_item_growth(&item) : 0;
    PUSH(differ->diff->items, item);
}

static void link_by_id(Differ *differ, const InitContent *new)
{
    FOR_EACH (old, differ->old.entries) {
        const DefinedSprite *defined = init_content_find(new, definition_of(old)->id);
        if (!defined)
            continue;
        old->same_id = &differ->new.entries.items[defined - new->sprites.items];
        old->same_id->same_id = old;
    }
}

static bool has_stayed(const Entry *old)
{
    return old->same_id &&
           bytes_equal(definition_of(old)->label, definition_of(old->same_id)->label);
}

static void pair_stayed(Differ *differ)
{
    ARRAY(SpritePair) pairs = {};
    FOR_EACH (old, differ->old.entries)
        if (has_stayed(old))
            PUSH(pairs, (SpritePair){old->defined->sprite, old->same_id->defined->sprite});
    pixel_match_all(&differ->comparer->matcher, &differ->comparer->crew, pairs.items, pairs.count);
    Entry *old = differ->old.entries.items;
    FOR_EACH (pair, pairs) {
        while (!has_stayed(old))
            old++;
        old->is_repainted = !counts_as_same(differ, pair->match);
        if (!old->is_repainted)
            pair_off(differ, old, old->same_id);
        old++;
    }
    free(pairs.items);
}

static void learn_facts(SpriteComparer *comparer, Entry *const *entries, size_t count)
{
    Sprite *sprites[FACTS_AT_ONCE];
    for (size_t i = 0; i < count; i++)
        sprites[i] = entries[i]->defined->sprite;
    pixel_facts_prepare(comparer->facts, &comparer->crew, sprites, count);
    for (size_t i = 0; i < count; i++)
        pixel_facts(comparer->facts, sprites[i], &entries[i]->facts);
}

static void learn_unpaired(SpriteComparer *comparer, InitSide *side)
{
    Entry *batch[FACTS_AT_ONCE];
    size_t count = 0;
    FOR_EACH (entry, side->entries) {
        if (!entry->is_paired)
            batch[count++] = entry;
        if (count == FACTS_AT_ONCE || entry == &LAST(side->entries)) {
            learn_facts(comparer, batch, count);
            count = 0;
        }
    }
}

static bool has_unpaired(const InitSide *side)
{
    FOR_EACH (entry, side->entries)
        if (!entry->is_paired)
            return true;
    return false;
}

static uint64_t look_key(const Entry *entry)
{
    const SpriteDefinition *definition = definition_of(entry);
    return hash_bytes(definition->label, (uint64_t)entry->facts.crc32 << 32 |
                                             (uint64_t)definition->width << 16 |
                                             definition->height);
}

/* Labels repeat, so equal sprites pair off in their order of definition. */
static void pair_moved(Differ *differ)
{
    Table buckets = TABLE_OF(Bucket);
    for (size_t i = differ->old.entries.count; i-- > 0;) {
        Entry *old = &differ->old.entries.items[i];
        if (old->is_paired)
            continue;
        Bucket *bucket = table_obtain(&buckets, &(uint64_t){look_key(old)}, nullptr);
        old->next_alike = bucket->first;
        bucket->first = old;
    }
    FOR_EACH (new, differ->new.entries) {
        Bucket *bucket =
            new->is_paired ? nullptr : table_find(&buckets, &(uint64_t){look_key(new)});
        Entry *old = bucket ? bucket->first : nullptr;
        if (old && look_the_same(differ, old, new)) {
            bucket->first = old->next_alike;
            pair_off(differ, old, new);
        }
    }
    table_clear(&buckets);
}

/* The counts go by id alone, as a client sees it. */
static void count_by_id(Differ *differ)
{
    EndpointDiff *diff = differ->diff;
    FOR_EACH (new, differ->new.entries)
        diff->added += !new->same_id && !is_ignored(differ, new);
    FOR_EACH (old, differ->old.entries) {
        if (old->same_id && !has_stayed(old))
            old->is_repainted = !look_the_same(differ, old, old->same_id);
        bool counts = !is_ignored(differ, old) || !is_ignored(differ, old->same_id);
        diff->removed += counts && !old->same_id;
        diff->pixels_changed += counts && old->is_repainted;
    }
}

static void pair_the_rest(Differ *differ)
{
    FOR_EACH (old, differ->old.entries)
        if (!old->is_paired)
            pair_off(differ, old,
                     old->same_id && !old->same_id->is_paired ? old->same_id : nullptr);
    FOR_EACH (new, differ->new.entries)
        if (!new->is_paired)
            pair_off(differ, nullptr, new);
}

void diff_sprites(SpriteComparer *comparer, const InitContent *old, const InitContent *new,
                  EndpointDiff *diff)
{
    Differ differ = {comparer, diff, side_of(old), side_of(new)};
    link_by_id(&differ, new);
    pair_stayed(&differ);
    if (has_unpaired(&differ.old) && has_unpaired(&differ.new)) {
        learn_unpaired(comparer, &differ.old);
        learn_unpaired(comparer, &differ.new);
        pair_moved(&differ);
    }
    count_by_id(&differ);
    pair_the_rest(&differ);
    side_free(&differ.old);
    side_free(&differ.new);
}
