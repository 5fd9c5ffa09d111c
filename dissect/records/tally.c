#include "dissect/records/tally.h"

#include "dissect/records/protocol.h"

Cost *tallies_insert(TypeTallies *tallies, const MessageType *type)
{
    size_t at = tallies->count, order = message_type_order(type);
    PUSH(*tallies, (TypeTally){});
    for (; at > 0 && message_type_order(tallies->items[at - 1].type) > order; at--)
        tallies->items[at] = tallies->items[at - 1];
    tallies->items[at] = (TypeTally){.type = type};
    return &tallies->items[at].cost;
}

void tallies_add_all(TypeTallies *sum, const TypeTallies *more)
{
    FOR_EACH (each, *more)
        tallies_add(sum, each->type, each->cost);
}

Cost tallies_find(const TypeTallies *tallies, const MessageType *type)
{
    FOR_EACH (each, *tallies)
        if (each->type == type)
            return each->cost;
    return (Cost){};
}

Cost tallies_total(const TypeTallies *tallies)
{
    Cost total = {};
    FOR_EACH (each, *tallies)
        cost_add(&total, each->cost);
    return total;
}

static int by_bytes(const void *a, const void *b)
{
    const TypeTally *left = a, *right = b;
    int order = cost_compare(left->cost, right->cost);
    return order ? order : ORDER(message_type_order(left->type), message_type_order(right->type));
}

void tallies_rank(TypeTallies *tallies)
{
    SORT(*tallies, by_bytes);
}

void tallies_free(TypeTallies *tallies)
{
    free(tallies->items);
    *tallies = (TypeTallies){};
}
