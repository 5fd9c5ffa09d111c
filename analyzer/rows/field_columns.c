/* The rows of `fields`. A row's `item` is a FieldSum. */
#include "analyzer/rows/columns.h"
#include "analyzer/rows/field_sums.h"

static const FieldSum *field_of(const Row *row)
{
    return row->item;
}

static Value from(const Row *row)
{
    return text_value(direction_name(field_of(row)->from));
}

static Value path(const Row *row)
{
    row->scratch->size = 0;
    field_add_path(row->scratch, field_of(row));
    return bytes_value(buffer_bytes(row->scratch));
}

static Value count(const Row *row)
{
    return count_value(field_of(row)->count);
}

static Value value_bytes(const Row *row)
{
    return count_value(field_of(row)->value_bytes);
}

static Value key_bytes(const Row *row)
{
    return count_value(field_of(row)->key_bytes);
}

static Value undefined_bytes(const Row *row)
{
    return count_value(field_of(row)->undefined_bytes);
}

static Value own_bytes(const Row *row)
{
    return count_value(field_own_cost(field_of(row)).bytes);
}

static Value sent_bytes(const Row *row)
{
    return count_value(field_own_cost(field_of(row)).sent_bytes);
}

static Value meaning(const Row *row)
{
    return text_value(field_meaning(field_of(row)));
}

static Value described(const Row *row)
{
    row->scratch->size = 0;
    field_add_description(row->scratch, field_of(row));
    return bytes_value(buffer_bytes(row->scratch));
}

static const Column columns[] = {
    {"from", KIND_TEXT, from, 6, .choice = direction_choice},
    {"field", KIND_TEXT, path},
    {"count", KIND_COUNT, count, 8, .unsummed = true},
    {"value_bytes", KIND_SIZE, value_bytes, 11, .unsummed = true},
    {"key_bytes", KIND_SIZE, key_bytes, 9},
    {"undefined_bytes", KIND_SIZE, undefined_bytes},
    {"own_bytes", KIND_SIZE, own_bytes},
    {"sent_bytes", KIND_SIZE, sent_bytes, 10},
    {"meaning", KIND_TEXT, meaning},
    {"what", KIND_TEXT, described, 20, .text_only = true},
};

const RowType field_rows = {"fields", columns, COUNT_OF(columns)};
