#include "analyzer/rows/top_rows.h"

static int compare_values(const TopRows *top, Value a, Value b)
{
    if (!is_present(a) || !is_present(b))
        return ORDER(is_present(b), is_present(a));
    return top->descending ? value_compare(top->kind, b, a) : value_compare(top->kind, a, b);
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const RankedRow *a = left, *b = right;
    int order = compare_values(context, a->value, b->value);
    return order ? order : ORDER(a->key, b->key);
}

static bool has_text(const TopRows *top, const RankedRow *row)
{
    return is_present(row->value) && kind_is_text(top->kind);
}

static void release_row(void *item, void *context)
{
    const RankedRow *row = item;
    if (has_text(context, row))
        free((void *)row->value.text.data);
    if (row->line.size)
        free((void *)row->line.data);
}

void top_rows_init(TopRows *top, ValueKind kind, bool descending, size_t most)
{
    static const RankingRules rules = {sizeof(RankedRow), compare_rows, release_row};
    *top = (TopRows){kind, descending, {&rules, top, most}};
}

void top_rows_add(TopRows *top, RankedRow row)
{
    if (has_text(top, &row))
        row.value.text.data = memory_copy(row.value.text);
    if (row.line.size)
        row.line.data = memory_copy(row.line);
    ranking_add(&top->rows, &row);
}

static bool is_before(const void *item, const void *key)
{
    return ((const RankedRow *)item)->key < *(const uint64_t *)key;
}

bool top_rows_forget_before(TopRows *top, uint64_t key)
{
    return ranking_drop(&top->rows, is_before, &key);
}
