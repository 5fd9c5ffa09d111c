/* Messages, of the whole input or of one packet. */
#include "tui/screens/message_parts.h"
#include "tui/screens/table.h"

static uint64_t packet_of(const View *view, const Item *item)
{
    return store_packet_of(view->store, item->key, NO_KEY);
}

static const Finding *fault_of(const View *view, const Item *item)
{
    return store_finding_in(view->store, packet_of(view, item), item->row.message->offset,
                            item->row.message->size);
}

static Style style(View *view, const Item *item)
{
    const Finding *finding = fault_of(view, item);
    return style_of_severity(finding ? finding->severity : SEVERITY_NOTE,
                             item->row.packet->from == FROM_CLIENT ? STYLE_CLIENT : STYLE_PLAIN);
}

static void note(View *view, const Item *item, Buffer *out)
{
    const Finding *finding = fault_of(view, item);
    const Message *message = item->row.message;
    uint64_t end = (uint64_t)message->offset + message->size;
    if (finding) {
        buffer_add_text(out, finding->text);
    } else if (store_first_message(view->store, packet_of(view, item) + 1) == item->key + 1) {
        finding = store_finding_in(view->store, packet_of(view, item), end, UINT32_MAX);
        if (finding)
            buffer_printf(out, "After this: %s", finding->text);
    }
}

static Screen *open_message(View *view, const Item *item)
{
    return message_detail_screen(view, item->key);
}

static Spot spot(View *view, const Item *item)
{
    return (Spot){item->row.connection->id, packet_of(view, item)};
}

static int pictures(View *view, const Item *item, Picture *made, Nanos)
{
    return picture_of_message(view->store, item->key, made);
}

static void save(View *view, const Item *item)
{
    save_message(view, item->key);
}

static const Shown columns[] = {
    {"conn"},
    {"packet"},
    {"time", .optional = 3},
    {"from", .optional = 5},
    {"type"},
    {"wire_bytes", "bytes"},
    {"wire_bytes", "", 5, .optional = 1, .graphic = true},
    {"raw_bytes", "raw", .optional = 6},
    {"ratio", .optional = 4},
    {"summary", .width = 32, .stretch = 1},
    {},
};

static const TableSpec spec = {&message_source, columns, "There are no messages.",
                               open_message,    style,   spot,
                               pictures,        note,    save};

Screen *messages_screen(View *view)
{
    return table_screen(view, &spec, (Scope){}, phrase("messages"));
}

Screen *filtered_messages_screen(View *view, const char *filter, Phrase title)
{
    Screen *screen = table_screen(view, &spec, (Scope){}, title);
    table_start_with(view, screen->state, filter, nullptr, &(Error){});
    return screen;
}

Screen *packet_screen(View *view, uint64_t packet)
{
    const Store *store = view->store;
    uint64_t first = store_first_message(store, packet);
    uint64_t count = store_first_message(store, packet + 1) - first;
    const Finding *finding = store_finding_in(store, packet, 0, UINT64_MAX);
    if (count == 0 || (count == 1 && finding))
        return packet_detail_screen(view, packet, finding);
    if (count == 1)
        return message_detail_screen(view, first);
    const PacketEntry *entry = store_packet(store, packet);
    return table_screen(view, &spec, (Scope){entry->connection, true, packet},
                        phrase("packet %u", (unsigned)entry->number));
}
