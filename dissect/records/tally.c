#include "dissect/records/tally.h"

#include "dissect/records/protocol.h"

Tally *tallies_insert(TypeTallies *tallies, const MessageType *type)
{
    size_t at = tallies->count, order = message_type_order(type);
    PUSH(*tallies, (TypeTally){0});
    for (; at > 0 && message_type_order(tallies->items[at - 1].type) > order; at--)
        tallies->items[at] = tallies->items[at - 1];
    tallies->items[at] = (TypeTally){.type = type};
    return &tallies->items[at].tally;
}

void tallies_add_all(TypeTallies *sum, const TypeTallies *more)
{
    FOR_EACH (each, *more)
        tallies_add(sum, each->type, each->tally);
}

Tally tallies_find(const TypeTallies *tallies, const MessageType *type)
{
    FOR_EACH (each, *tallies)
        if (each->type == type)
            return each->tally;
    return (Tally){0};
}

Tally tallies_total(const TypeTallies *tallies)
{
    Tally total = {0};
    FOR_EACH (each, *tallies)
        tally_add(&total, each->tally);
    return total;
}

static int by_bytes(const void *a, const void *b)
{
    const TypeTally *left = a, *right = b;
    if (left->tally.bytes != right->tally.bytes)
        return ORDER(right->tally.bytes, left->tally.bytes);
    return ORDER(message_type_order(left->type), message_type_order(right->type));
}

void tallies_rank(TypeTallies *tallies)
{
    SORT(*tallies, by_bytes);
}

void tallies_free(TypeTallies *tallies)
{
    free(tallies->items);
    *tallies = (TypeTallies){0};
}
