#include "analyzer/rows/columns.h"

#include "analyzer/encode/json.h"
#include "analyzer/words/units.h"

const Column *column_find(const RowType *type, Bytes name, Error *error)
{
    for (size_t i = 0; i < type->count; i++)
        if (text_equal_fold(name, type->columns[i].name))
            return &type->columns[i];
    if (error) {
        fail(error, "%s have no column %s; they have", type->name, text_quote(name).text);
        for (size_t i = 0; i < type->count; i++)
            fail(error, "%s%s %s", error->text, i ? "," : "", type->columns[i].name);
    }
    return nullptr;
}

bool sort_parse(const RowType *type, const char *text, const Column **column, bool *downward,
                Error *error)
{
    Bytes direction = bytes_of_text(text);
    *column = column_find(type, bytes_split(&direction, ':'), error);
    if (!*column)
        return false;
    *downward = direction.size ? bytes_is(direction, "desc") : column_sorts_downward(*column);
    return direction.size == 0 || *downward || bytes_is(direction, "asc") ||
           fail(error, "expected asc or desc after the colon");
}

int value_compare(ValueKind kind, Value a, Value b)
{
    if (!is_present(a) || !is_present(b))
        return ORDER(is_present(a), is_present(b));
    if (kind == KIND_RATIO)
        return ORDER(a.real, b.real);
    if (!kind_is_text(kind))
        return ORDER(a.integer, b.integer);
    size_t shared = LESSER(a.text.size, b.text.size);
    int order = shared ? memcmp(a.text.data, b.text.data, shared) : 0;
    return order ? order : ORDER(a.text.size, b.text.size);
}

void value_format(Buffer *out, ValueKind kind, Value value)
{
    if (!is_present(value))
        return;
    if (kind_is_text(kind))
        text_escape(out, value.text);
    else if (kind == KIND_RATIO)
        buffer_add_text(out, format_ratio(value.real).text);
    else if (kind == KIND_TIME)
        add_decimal(out, value.integer / MILLISECOND, 3);
    else if (kind == KIND_FLAG)
        buffer_add_text(out, value.integer ? "yes" : "no");
    else if (kind == KIND_NUMBER || value.integer < 1000)
        add_integer(out, value.integer);
    else
        buffer_add_text(out, format_count((uint64_t)value.integer).text);
}

Value column_conn(const Row *row)
{
    return row->connection ? integer_value(row->connection->id) : NO_VALUE;
}

Value column_path(const Row *row)
{
    return row->connection && row->connection->path
               ? bytes_value(connection_bare_path(row->connection))
               : NO_VALUE;
}

Value column_time(const Row *row)
{
    return integer_value(row->packet->stamp.time - row->start_time);
}

Value column_frame(const Row *row)
{
    return row->packet->stamp.frame ? count_value(row->packet->stamp.frame) : NO_VALUE;
}

Value column_packet(const Row *row)
{
    return row->packet->number ? count_value(row->packet->number) : NO_VALUE;
}

Value column_from(const Row *row)
{
    return text_value(direction_name(row->packet->from));
}

const char *direction_choice(size_t index)
{
    return index <= FROM_CLIENT ? direction_name((Direction)index) : nullptr;
}

Value column_init(const Row *row)
{
    return integer_value(row->packet->init);
}

Value column_datagram(const Row *row)
{
    return integer_value(packet_is_datagram(row->packet));
}
