#include "analyzer/rows/top_rows.h"

enum {
    SORTED_TEXT_BYTES = 256,
};

static int compare_values(const TopRows *top, Value a, Value b)
{
    if (!a.present || !b.present)
        return ORDER(b.present, a.present);
    return top->descending ? value_compare(top->kind, b, a) : value_compare(top->kind, a, b);
}

static int compare_rows(const void *left, const void *right)
{
    const RankedRow *a = left, *b = right;
    int order = compare_values(a->owner, a->value, b->value);
    return order ? order : ORDER(a->key, b->key);
}

static void release(const TopRows *top, const RankedRow *row)
{
    if (row->value.present && kind_is_text(top->kind))
        free((void *)row->value.text.data);
}

void top_rows_offer(TopRows *top, uint64_t key, Value value)
{
    bool is_text = value.present && kind_is_text(top->kind);
    if (is_text)
        value.text = bytes_head(value.text, SORTED_TEXT_BYTES);
    if (top->settled == top->most &&
        compare_values(top, value, top->rows.items[top->most - 1].value) >= 0) {
        top->cut = true;
        return;
    }
    if (is_text)
        value.text.data = memory_copy(value.text);
    PUSH(top->rows, (RankedRow){key, value, top});
    if (top->rows.count == 2 * top->most)
        top_rows_settle(top);
}

void top_rows_settle(TopRows *top)
{
    if (top->rows.count == top->settled)
        return;
    SORT(top->rows, compare_rows);
    for (; top->rows.count > top->most; top->rows.count--) {
        release(top, &LAST(top->rows));
        top->cut = true;
    }
    top->settled = top->rows.count;
}

bool top_rows_forget_before(TopRows *top, uint64_t key)
{
    size_t kept = 0, count = top->rows.count;
    FOR_EACH (row, top->rows) {
        if (row->key < key)
            release(top, row);
        else
            top->rows.items[kept++] = *row;
    }
    top->rows.count = top->settled = kept;
    return kept < count;
}

void top_rows_free(TopRows *top)
{
    top_rows_forget_before(top, UINT64_MAX);
    free(top->rows.items);
}
