#include "analyzer/store/diff_rows.h"

#include "analyzer/store/row_sources.h"
#include "analyzer/words/units.h"

DiffRows diff_rows_of(const Diff *diff)
{
    DiffRows rows = {};
    for (size_t e = 0; e < diff->endpoints.count; e++) {
        const EndpointDiff *endpoint = &diff->endpoints.items[e];
        PUSH(rows, (DiffRow){endpoint, nullptr});
        for (size_t i = 0; i < endpoint->items.count; i++)
            if (!endpoint->items.items[i].ignored)
                PUSH(rows, (DiffRow){endpoint, &endpoint->items.items[i]});
        FOR_EACH (field, endpoint->fields)
            PUSH(rows, (DiffRow){endpoint, field});
    }
    return rows;
}

static Value endpoint(const Row *row)
{
    const EndpointDiff *diff = ((const DiffRow *)row->item)->endpoint;
    row->scratch->size = 0;
    return text_value(endpoint_name(diff->new ? diff->new : diff->old, row->scratch));
}

static Value what(const Row *row)
{
    const DiffItem *item = ((const DiffRow *)row->item)->item;
    if (!item)
        return endpoint(row);
    row->scratch->size = 0;
    diff_item_name(row->scratch, item);
    return bytes_value(buffer_bytes(row->scratch));
}

static Value old_bytes(const Row *row)
{
    const DiffRow *diff = row->item;
    return count_value(diff->item ? diff->item->old_bytes : diff->endpoint->old_bytes);
}

static Value new_bytes(const Row *row)
{
    const DiffRow *diff = row->item;
    return count_value(diff->item ? diff->item->new_bytes : diff->endpoint->new_bytes);
}

static Value growth(const Row *row)
{
    return ((const DiffRow *)row->item)->endpoint->compared
               ? integer_value(new_bytes(row).integer - old_bytes(row).integer)
               : NO_VALUE;
}

static Value change(const Row *row)
{
    const DiffRow *diff = row->item;
    const EndpointDiff *whole = diff->endpoint;
    if (!whole->old || !whole->new)
        return text_value(whole->old ? "only in the old input" : "only in the new input");
    if (!whole->compared)
        return text_value("not compared: an init is incomplete");
    row->scratch->size = 0;
    if (diff->item)
        diff_item_reason(row->scratch, diff->item);
    else
        buffer_printf(row->scratch, "%s added, %s removed, %s repainted",
                      format_count(whole->added).text, format_count(whole->removed).text,
                      format_count(whole->pixels_changed).text);
    return bytes_value(buffer_bytes(row->scratch));
}

static const RowType *type()
{
    static const Column columns[] = {
        {"what", KIND_TEXT, what},           {"endpoint", KIND_TEXT, endpoint},
        {"old_bytes", KIND_SIZE, old_bytes}, {"new_bytes", KIND_SIZE, new_bytes},
        {"growth", KIND_SIZE, growth},       {"change", KIND_TEXT, change},
    };
    static const RowType rows = {"changes", columns, COUNT_OF(columns)};
    return &rows;
}

static KeyRange range(const RowReader *reader)
{
    return (KeyRange){0, ((const DiffRows *)reader->scope.subject)->count};
}

static bool load(RowReader *reader, uint64_t key, Row *row)
{
    row->item = &((const DiffRows *)reader->scope.subject)->items[key];
    return true;
}

const RowSource diff_source = {type, range, nullptr, load, .cheap = true};
