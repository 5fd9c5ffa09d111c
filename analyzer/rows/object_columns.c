/* The rows of `objects`. A row's `item` is a SceneObject. */
#include "analyzer/picture/scene_picture.h"
#include "analyzer/rows/columns.h"

#define OBJECT_COLUMN(member)                                                  \
    static Value member(const Row *row)                                        \
    {                                                                          \
        return integer_value(((const SceneObject *)row->item)->object.member); \
    }

OBJECT_COLUMN(id)
OBJECT_COLUMN(sprite)
OBJECT_COLUMN(layer)
OBJECT_COLUMN(x)
OBJECT_COLUMN(y)
OBJECT_COLUMN(z)

static Value label(const Row *row)
{
    return row->sprite ? bytes_value(row->sprite->definition.label) : NO_VALUE;
}

static Value width(const Row *row)
{
    return row->sprite ? integer_value(row->sprite->definition.width) : NO_VALUE;
}

static Value height(const Row *row)
{
    return row->sprite ? integer_value(row->sprite->definition.height) : NO_VALUE;
}

static Value hidden(const Row *row)
{
    return text_value(hidden_name(((const SceneObject *)row->item)->hidden));
}

static const Column columns[] = {
    {"conn", KIND_NUMBER, column_conn, 4},
    {"id", KIND_NUMBER, id, 5},
    {"sprite_id", KIND_NUMBER, sprite, 9},
    {"layer", KIND_NUMBER, layer, 5},
    {"x", KIND_NUMBER, x, 6},
    {"y", KIND_NUMBER, y, 6},
    {"z", KIND_NUMBER, z, 6},
    {"hidden", KIND_TEXT, hidden, 12, .choice = hidden_choice},
    {"label", KIND_TEXT, label, 10},
    {"width", KIND_NUMBER, width},
    {"height", KIND_NUMBER, height},
    {"path", KIND_TEXT, column_path, .text_only = true},
};

const RowType object_rows = {"objects", columns, COUNT_OF(columns)};
