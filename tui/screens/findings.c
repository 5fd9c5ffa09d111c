/* Errors, warnings and notes. Each opens at its bytes. */
#include "tui/screens/table.h"

static const StoredFinding *stored_of(const Item *item)
{
    return item->row.item;
}

static Style style(View *, const Item *item)
{
    return style_of_severity(item->row.finding->severity, STYLE_PLAIN);
}

static void note(View *, const Item *item, Buffer *out)
{
    const FindingKind *kind = &finding_kinds[item->row.finding->code];
    buffer_printf(out, "%s\n%s: %s.", item->row.finding->text, kind->code, kind->meaning);
}

static Screen *open_finding(View *view, const Item *item)
{
    const Finding *finding = item->row.finding;
    if (stored_of(item)->packet != NO_KEY)
        return packet_detail_screen(view, stored_of(item)->packet, finding);
    const StoredConnection *stored =
        finding->connection ? store_connection(view->store, finding->connection->id) : nullptr;
    if (stored && stored->last_packet != NO_KEY)
        return connection_packets_screen(view, finding->connection);
    return text_screen(phrase("%s", finding_kinds[finding->code].code),
                       bytes_of_text(finding->text));
}

static Spot spot(View *, const Item *item)
{
    return (Spot){item->row.connection ? item->row.connection->id : 0, stored_of(item)->packet};
}

Screen *findings_screen(View *view)
{
    static const Shown columns[] = {
        {"severity"},
        {"code"},
        {"conn"},
        {"packet"},
        {"offset", .optional = 1},
        {"time", .optional = 2},
        {"frame", .optional = 3},
        {"text", .width = 28, .stretch = 1},
        {},
    };
    static const TableSpec spec = {&finding_source, columns,        "Nothing wrong was found.",
                                   open_finding,    style,          spot,
                                   .note = note,    .note_lines = 4};
    return table_screen(view, &spec, (Scope){}, phrase("findings"));
}
