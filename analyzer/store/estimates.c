#include "analyzer/store/estimates.h"

#include <stdatomic.h>

#include "analyzer/os/threads.h"
#include "analyzer/repack/repack.h"
#include "analyzer/store/definitions.h"

enum {
    MOST_BATCH_BYTES = 32 * MIB,
    MOST_BATCH_SPRITES = 8192,
};

/* While `busy`, the thread reads `sprites` and writes `result` and `repacked`. */
struct Estimator {
    Store *store;
    PacketReader reader;
    uint64_t next; /* all before it have an estimate */
    ARRAY(uint64_t) keys;
    ARRAY(Sprite *) sprites;
    Repack result;
    bool busy, repacked;
    pthread_t thread;
    atomic_bool done, cancelled;
};

Estimator *estimator_new(Store *store)
{
    Estimator *estimator = NEW(Estimator);
    estimator->store = store;
    estimator->reader = packet_reader(store);
    return estimator;
}

static bool should_go_on(void *context, double)
{
    return !atomic_load(&((Estimator *)context)->cancelled);
}

static void *repack_batch(void *context)
{
    Estimator *estimator = context;
    RepackOptions options = {.progress = should_go_on, .context = estimator};
    estimator->repacked = repack_sprites((const Sprite *const *)estimator->sprites.items,
                                         estimator->sprites.count, &options, &estimator->result);
    atomic_store(&estimator->done, true);
    return nullptr;
}

static void empty_batch(Estimator *estimator)
{
    FOR_EACH (sprite, estimator->sprites)
        sprite_release(*sprite);
    estimator->sprites.count = estimator->keys.count = 0;
    estimator->busy = false;
}

static bool belong_together(const Store *store, const Definition *a, const Definition *b)
{
    return a->packet == b->packet || (a->init && b->init &&
                                      store_packet(store, a->packet)->connection ==
                                          store_packet(store, b->packet)->connection);
}

/* A group too large for one batch is done from its start, a batch a request. */
static void gather(Estimator *estimator, const Definition *wanted)
{
    const Store *store = estimator->store;
    uint64_t bytes = 0;
    for (uint64_t key = GREATER(estimator->next, store->definitions.first);
         key < store->definitions.end && bytes < MOST_BATCH_BYTES &&
         estimator->keys.count < MOST_BATCH_SPRITES;
         key++) {
        const Definition *definition = store_definition(store, key);
        if (!wanted->init && definition->packet > wanted->packet)
            break;
        if (definition->could_be || !belong_together(store, wanted, definition))
            continue;
        Sprite *sprite = definition_sprite(&estimator->reader, key);
        if (!sprite)
            continue;
        bytes += sprite->wire_bytes + (sprite->plane ? sprite->plane->wire_bytes : 0);
        PUSH(estimator->keys, key);
        PUSH(estimator->sprites, sprite);
    }
}

void estimator_request(Estimator *estimator, uint64_t definition)
{
    const Store *store = estimator->store;
    if (estimator->busy || !queue_has(&store->definitions, definition) ||
        store_definition(store, definition)->could_be)
        return;
    gather(estimator, store_definition(store, definition));
    atomic_store(&estimator->done, false);
    estimator->busy =
        estimator->keys.count && thread_start(&estimator->thread, repack_batch, estimator);
    if (!estimator->busy)
        empty_batch(estimator);
}

void estimator_request_next(Estimator *estimator)
{
    const Store *store = estimator->store;
    estimator->next = GREATER(estimator->next, store->definitions.first);
    while (estimator->next < store->definitions.end &&
           store_definition(store, estimator->next)->could_be)
        estimator->next++;
    estimator_request(estimator, estimator->next);
}

bool estimator_is_busy(const Estimator *estimator)
{
    return estimator->busy;
}

static void finish(Estimator *estimator)
{
    Store *store = estimator->store;
    pthread_join(estimator->thread, nullptr);
    for (size_t i = 0; estimator->repacked && i < estimator->keys.count; i++) {
        if (!queue_has(&store->definitions, estimator->keys.items[i]))
            continue;
        Definition *definition = store_definition(store, estimator->keys.items[i]);
        definition->could_be = (uint32_t)estimator->result.sprites[i].message.size;
        definition->could_be_encoding = (uint8_t)estimator->result.sprites[i].encoding;
    }
    if (estimator->repacked)
        repack_free(&estimator->result);
    store->version++;
    empty_batch(estimator);
}

bool estimator_collect(Estimator *estimator)
{
    if (!estimator->busy || !atomic_load(&estimator->done))
        return false;
    finish(estimator);
    return true;
}

void estimator_free(Estimator *estimator)
{
    if (!estimator)
        return;
    atomic_store(&estimator->cancelled, true);
    if (estimator->busy)
        finish(estimator);
    packet_reader_free(&estimator->reader);
    free(estimator->keys.items);
    free(estimator->sprites.items);
    free(estimator);
}
