/* The columns of the view's list of packets. */
#include "analyzer/store/row_sources.h"
#include "analyzer/words/units.h"

enum {
    SHOWN_TEXT_BYTES = 4096,
};

/* Only where it differs. */
static Value sent_bytes(const Row *row)
{
    return row->packet->compression ? count_value(row->packet->sent_bytes) : NO_VALUE;
}

static Value inflated_bytes(const Row *row)
{
    return row->packet->compression ? count_value(row->packet->inflated_bytes) : NO_VALUE;
}

static Value messages(const Row *row)
{
    const PacketReader *reader = row->item;
    return count_value(store_first_message(reader->store, reader->key + 1) -
                       store_first_message(reader->store, reader->key));
}

static Value via(const Row *row)
{
    if (row->connection->transport != TRANSPORT_WEBTRANSPORT)
        return NO_VALUE;
    if (packet_is_datagram(row->packet))
        return text_value("datagram");
    row->scratch->size = 0;
    add_named_number(row->scratch, "stream ", (int64_t)row->packet->stream);
    return bytes_value(buffer_bytes(row->scratch));
}

static Value fault(const Row *row)
{
    const PacketReader *reader = row->item;
    Severity worst = store_packet(reader->store, reader->key)->worst;
    return worst == SEVERITY_NOTE ? NO_VALUE : text_value(severity_name(worst));
}

static void tally(void *tallies, const Message *message)
{
    tallies_add(tallies, message->type, cost_of_size(message->size));
}

static void add_types(Buffer *out, TypeTallies *tallies)
{
    tallies_rank(tallies);
    FOR_EACH (each, *tallies) {
        if (each != tallies->items)
            buffer_add_text(out, ", ");
        if (each->cost.count > 1) {
            add_integer(out, (int64_t)each->cost.count);
            buffer_add_byte(out, ' ');
        }
        buffer_add_text(out, each->type->name);
    }
}

static Value content(const Row *row)
{
    if (row->packet->text)
        return bytes_value(bytes_head(row->packet->bytes, SHOWN_TEXT_BYTES));
    TypeTallies tallies = {};
    packet_reader_walk(row->item, tally, &tallies);
    row->scratch->size = 0;
    buffer_add_text(row->scratch, row->packet->init ? "init: " : "");
    if (row->packet->compression)
        buffer_printf(row->scratch, "%s: ", compression_name(row->packet->compression));
    if (row->packet->name)
        buffer_add(row->scratch, row->packet->name->text);
    else
        add_types(row->scratch, &tallies);
    if (tallies.count == 0)
        buffer_add_text(row->scratch, row->packet->bytes.size ? "no whole message" : "empty");
    tallies_free(&tallies);
    return bytes_value(buffer_bytes(row->scratch));
}

static const Column columns[] = {
    {"conn", KIND_NUMBER, column_conn},
    {"packet", KIND_NUMBER, column_packet},
    {"time", KIND_TIME, column_time},
    {"gap", KIND_TIME, column_gap, .is_duration = true},
    {"frame", KIND_NUMBER, column_frame},
    {"from", KIND_TEXT, column_from},
    {"bytes", KIND_SIZE, column_packet_bytes},
    {"wire_bytes", KIND_SIZE, column_packet_wire_bytes},
    {"messages", KIND_COUNT, messages},
    {"init", KIND_FLAG, column_init},
    {"fault", KIND_TEXT, fault},
    {"path", KIND_TEXT, column_path},
    {"content", KIND_TEXT, content},
    {"datagram", KIND_FLAG, column_datagram},
    {"via", KIND_TEXT, via},
    {"sent_bytes", KIND_SIZE, sent_bytes},
    {"inflated_bytes", KIND_SIZE, inflated_bytes},
};

const RowType stored_packet_rows = {"packets", columns, COUNT_OF(columns)};
