#include "dissect/records/names.h"

#include "dissect/base/hash.h"
#include "dissect/base/limits.h"
#include "dissect/base/text.h"

typedef struct {
    Digest key;
    MessageName *name;
} NameEntry;

const MessageName *names_intern(MessageNames *names, Bytes text)
{
    if (!names->by_text.entry_size)
        names->by_text = TABLE_OF(NameEntry);
    text = utf8_head(text, LIMIT_NAME_BYTES);
    Digest key = digest_bytes(text, 0);
    NameEntry *entry = table_find(&names->by_text, &key);
    if (entry)
        return entry->name;
    if (names->by_text.count >= LIMIT_NAMES && !bytes_is(text, "*"))
        return names_intern(names, LITERAL("*"));
    entry = table_obtain(&names->by_text, &key, nullptr);
    entry->name = NEW(MessageName);
    *entry->name =
        (MessageName){{memory_copy(text), text.size}, (uint16_t)(names->by_text.count - 1)};
    return entry->name;
}

void names_free(MessageNames *names)
{
    for (size_t i = 0; i < names->by_text.count; i++) {
        MessageName *name = ((NameEntry *)table_at(&names->by_text, i))->name;
        free((void *)name->text.data);
        free(name);
    }
    table_clear(&names->by_text);
}

static int by_cost(const void *left, const void *right)
{
    const NameCost *a = left, *b = right;
    int order = cost_compare(a->cost, b->cost);
    return order ? order : ORDER(a->name->id, b->name->id);
}

NameCostList name_costs_rank(const NameCosts *costs)
{
    NameCostList list = {};
    uint32_t slot = 0;
    for (const NameCost *entry; (entry = id_table_next(costs, &slot, sizeof *entry));)
        PUSH(list, *entry);
    SORT(list, by_cost);
    return list;
}
