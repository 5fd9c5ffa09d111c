/* The rows of `packets`. */
#include "analyzer/rows/columns.h"

Value column_gap(const Row *row)
{
    return row->packet->gap == NO_GAP ? NO_VALUE : integer_value(row->packet->gap);
}

Value column_packet_bytes(const Row *row)
{
    return count_value(row->packet->bytes.size);
}

Value column_packet_wire_bytes(const Row *row)
{
    return row->connection->origin == ORIGIN_CAPTURE ? count_value(row->packet->wire_bytes)
                                                     : NO_VALUE;
}

static Value sent_bytes(const Row *row)
{
    return count_value(row->packet->sent_bytes);
}

static Value name(const Row *row)
{
    return row->packet->name ? bytes_value(row->packet->name->text) : NO_VALUE;
}

static const Column columns[] = {
    {"conn", KIND_NUMBER, column_conn, 4},
    {"packet", KIND_NUMBER, column_packet, 7},
    {"time", KIND_TIME, column_time, 9},
    {"gap", KIND_TIME, column_gap, 7, .is_duration = true},
    {"from", KIND_TEXT, column_from, 6, .choice = direction_choice},
    {"bytes", KIND_SIZE, column_packet_bytes, 10},
    {"wire_bytes", KIND_SIZE, column_packet_wire_bytes, 10},
    {"init", KIND_FLAG, column_init, 4},
    {"datagram", KIND_FLAG, column_datagram},
    {"sent_bytes", KIND_SIZE, sent_bytes},
    {"frame", KIND_NUMBER, column_frame},
    {"name", KIND_TEXT, name},
    {"path", KIND_TEXT, column_path, .text_only = true},
};

const RowType packet_rows = {"packets", columns, COUNT_OF(columns)};
