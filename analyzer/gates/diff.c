#include "analyzer/gates/diff.h"

#include "analyzer/gates/diff_sprites.h"
#include "analyzer/os/thread_crew.h"
#include "dissect/base/text.h"

static void compare_types(const InitContent *before, const InitContent *after, EndpointDiff *diff)
{
    const MessageType *type;
    for (size_t i = 0; (type = message_type_at(i)); i++) {
        Cost old = tallies_find(&before->others, type);
        Cost new = tallies_find(&after->others, type);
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
        PUSH(diff->items, item);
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

static void compare_layers(const InitContent *before, const InitContent *after, EndpointDiff *diff)
{
    for (size_t id = 0; id < LAYER_COUNT; id++) {
        Phrase old = layer_in_words(&before->layers[id]), new = layer_in_words(&after->layers[id]);
        if (strcmp(old.text, new.text) != 0)
            PUSH(diff->layer_changes,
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

static void compare_inits(SpriteComparer *comparer, EndpointDiff *diff)
{
    InitContent *old = init_content_new(diff->old), *new = init_content_new(diff->new);
    diff_sprites(comparer, old, new, diff);
    compare_types(old, new, diff);
    compare_layers(old, new, diff);
    SORT(diff->items, by_change);
    diff->fields = diff_fields(diff->old, diff->new);
    init_content_free(old);
    init_content_free(new);
}

static const Connection *connection_of(const Endpoint *endpoint)
{
    return endpoint ? endpoint->connection : nullptr;
}

static void add_endpoint(Diff *result, SpriteComparer *comparer, const Endpoint *old,
                         const Endpoint *new)
{
    const Connection *before = connection_of(old), *after = connection_of(new);
    EndpointDiff diff = {.old = old,
                         .new = new,

                         .old_bytes = before ? before->init.bytes : 0,
                         .new_bytes = after ? after->init.bytes : 0};
    diff.compared = before && after;
    if (diff.compared)
        compare_inits(comparer, &diff);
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
    Diff result = {};
    Allowance allowance = allowance_new(brake);
    earn_from(&allowance, old);
    earn_from(&allowance, new);
    SpriteComparer comparer = {.ignored = ignored,
                               .ignored_count = ignored_count,
                               .facts = fact_cache_new(brake),
                               .crew = thread_crew_new(),
                               .matcher = pixel_matcher_new(&allowance)};
    bool one_each = old->endpoints.count == 1 && new->endpoints.count == 1;
    FOR_EACH (endpoint, old->endpoints)
        add_endpoint(&result, &comparer, endpoint,
                     one_each ? new->endpoints.items : inits_find(new, endpoint));
    FOR_EACH (endpoint, new->endpoints)
        if (!one_each && !inits_find(old, endpoint))
            add_endpoint(&result, &comparer, nullptr, endpoint);
    fact_cache_free(comparer.facts);
    pixel_matcher_free(&comparer.matcher);
    thread_crew_free(comparer.crew);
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
    *diff = (Diff){};
}
