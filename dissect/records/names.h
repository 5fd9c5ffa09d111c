/* The names that a game gives its own messages, each kept once, and what they cost. */
#pragma once

#include "dissect/base/id_table.h"
#include "dissect/base/table.h"
#include "dissect/records/tally.h"

typedef struct {
    Bytes text;
    uint16_t id;
} MessageName;

/* Zeroed, it is empty. */
typedef struct {
    Table by_text;
} MessageNames;

/* It lasts as long as `names`. A long one is cut short, and past LIMIT_NAMES each new one is "*".
 */
const MessageName *names_intern(MessageNames *names, Bytes text);
void names_free(MessageNames *names);

typedef struct {
    const MessageName *name;
    Cost cost;
} NameCost;

/* Of NameCost, for the names of one MessageNames. Zeroed, it is empty. */
typedef IdTable NameCosts;

static inline Cost *name_costs_obtain(NameCosts *costs, const MessageName *name)
{
    NameCost *entry = id_table_obtain(costs, name->id, sizeof *entry);
    entry->name = name;
    return &entry->cost;
}

typedef ARRAY(NameCost) NameCostList;

/* The most bytes as sent come first. The caller frees the items. */
NameCostList name_costs_rank(const NameCosts *costs);
