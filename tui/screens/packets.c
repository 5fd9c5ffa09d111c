/* Packets, of all connections or of one, with the scene after the selected one. */
#include <inttypes.h>

#include "tui/screens/table.h"

static Style style(View *view, const Item *item)
{
    return style_of_severity(store_packet(view->store, item->key)->worst,
                             item->row.packet->from == FROM_CLIENT ? STYLE_CLIENT : STYLE_PLAIN);
}

static const Finding *fault_of(const View *view, const Item *item)
{
    return store_finding_in(view->store, item->key, 0, UINT64_MAX);
}

static void note(View *view, const Item *item, Buffer *out)
{
    const Finding *finding = fault_of(view, item);
    if (finding)
        buffer_printf(out, "x: %s", finding->text);
}

static Screen *open_packet(View *view, const Item *item)
{
    return packet_screen(view, item->key);
}

static void open_fault(View *view, void *table, int)
{
    Item item;
    const Finding *finding = table_selection(table, &item) ? fault_of(view, &item) : nullptr;
    if (finding)
        view_push(view, packet_detail_screen(view, item.key, finding));
    else
        view_notify(view, STYLE_PLAIN, "No fault is listed for this packet");
}

static Spot spot(View *, const Item *item)
{
    return (Spot){item->row.connection->id, item->key};
}

static int pictures(View *view, const Item *item, Picture *made, Nanos deadline)
{
    const Connection *connection = item->row.connection;
    if (!connection->protocol->has_scene)
        return 0;
    const Scene *scene = replay_seek(view_replay(view, connection->id), item->key, deadline);
    if (!scene)
        return NOT_READY;
    *made = picture_of_scene(scene, connection->id, item->row.packet->number);
    return 1;
}

static void save(View *view, const Item *item)
{
    save_bytes(view, item->row.packet->bytes,
               phrase("packet-%u-%" PRIu64, item->row.connection->id, item->row.packet->number));
}

static const Shown columns[] = {
    {"conn"},
    {"packet"},
    {"time"},
    {"gap", .optional = 2},
    {"frame", .optional = 3},
    {"from"},
    {"via", .only_if_filled = true},
    {"bytes"},
    {"sent_bytes", "as sent", .only_if_filled = true},
    {"inflated_bytes", "inflated", .optional = 4, .only_if_filled = true},
    {"bytes", "", 6, .optional = 1, .graphic = true},
    {"content", .width = 32, .stretch = 1},
    {},
};

static const Key keys[] = {
    {{'x'}, "x", nullptr, "Go to the faulty bytes of this packet", open_fault},
    {{}},
};

static const TableSpec spec = {
    &packet_source, columns,     "There are no packets.", open_packet, style, spot, pictures, note,
    save,           .keys = keys};

Screen *packets_screen(View *view)
{
    return table_screen(view, &spec, (Scope){}, phrase("packets"));
}

Screen *connection_packets_screen(View *view, const Connection *connection)
{
    Bytes path = connection_bare_path(connection);
    return table_screen(view, &spec, (Scope){connection->id},
                        phrase("conn %u%s%s", connection->id, path.size ? " " : "",
                               path.size ? text_quote(path).text : ""));
}
