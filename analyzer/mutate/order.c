/* The order of a batch, such that any start of it is as varied as it can be. */
#include "analyzer/mutate/batch.h"
#include "dissect/base/hash.h"
#include "dissect/base/table.h"

enum {
    /* Valid mutants, but the first with each warning, get this many places in each later turn for
     * each error that has one. */
    VALID_PER_ERROR = 2,
    /* A malformed mutant with several findings says less about a decoder, so it waits. */
    SEVERAL_CODES_WAIT = MOST_MUTANTS,
};

typedef struct {
    Mutant mutant;
    uint64_t turn, lot;
} Queued;

typedef struct {
    uint64_t key;
    uint64_t count;
} Topic;

typedef ARRAY(Queued) Waiting;

static int by_turn(const void *left, const void *right)
{
    const Queued *a = left, *b = right;
    return a->turn != b->turn ? ORDER(a->turn, b->turn) : ORDER(a->lot, b->lot);
}

static void take_turns_by_topic(Waiting *queue)
{
    Table topics = TABLE_OF(Topic);
    FOR_EACH (queued, *queue) {
        const Mutant *mutant = &queued->mutant;
        uint64_t key =
            hash_bytes(bytes_of_text(mutant_topic(mutant).text),
                       (uint64_t)mutant_rule(mutant) * MOST_MUTANT_CODES * 2 + mutant->code_count);
        Topic *topic = table_obtain(&topics, &key, nullptr);
        queued->turn =
            topic->count++ + (mutant->code_count > 1 && !mutant->valid ? SEVERAL_CODES_WAIT : 0);
    }
    table_clear(&topics);
    SORT(*queue, by_turn);
}

/* At least 1. */
static uint64_t count_errors(const Waiting *queue)
{
    bool is_broken[FINDING_COUNT + 1] = {};
    uint64_t count = 0;
    FOR_EACH (queued, *queue) {
        count += !queued->mutant.valid && !is_broken[mutant_rule(&queued->mutant)];
        is_broken[mutant_rule(&queued->mutant)] = true;
    }
    return GREATER(count, 1);
}

/* In each turn, errors come first. */
static void take_turns_by_rule(Waiting *queue)
{
    uint64_t counts[FINDING_COUNT + 1] = {}, valid_per_turn = VALID_PER_ERROR * count_errors(queue);
    FOR_EACH (queued, *queue) {
        FindingCode rule = mutant_rule(&queued->mutant);
        if (queued->mutant.valid && counts[rule])
            rule = FINDING_NONE;
        uint64_t place = counts[rule]++;
        queued->turn = rule == FINDING_NONE ? (place + valid_per_turn - 1) / valid_per_turn : place;
        queued->lot = (uint64_t)queued->mutant.valid << 48 | (uint64_t)rule << 32 | place;
    }
    SORT(*queue, by_turn);
}

void batch_order(Batch *batch, uint64_t random_seed)
{
    Waiting queue = {};
    FOR_EACH (mutant, batch->mutants)
        PUSH(queue, (Queued){*mutant, 0, hash_bytes(buffer_bytes(&mutant->bytes), random_seed)});
    SORT(queue, by_turn);
    take_turns_by_topic(&queue);
    take_turns_by_rule(&queue);
    for (size_t i = 0; i < queue.count; i++)
        batch->mutants.items[i] = queue.items[i].mutant;
    free(queue.items);
}
