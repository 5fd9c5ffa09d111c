/* Every sprite definition, and what repacking would make of it. */
#include "analyzer/words/units.h"
#include "tui/screens/message_parts.h"
#include "tui/screens/table.h"

static constexpr Nanos ESTIMATE_POLL = 10 * MILLISECOND;

static const Definition *definition_of(const Item *item)
{
    return item->row.item;
}

static void dimensions(Buffer *out, const Row *row, int)
{
    buffer_printf(out, "%ux%u", row->message->sprite.width, row->message->sprite.height);
}

static const Finding *fault_of(const View *view, const Item *item)
{
    return store_finding_in(view->store, definition_of(item)->packet, item->row.message->offset,
                            item->row.message->size);
}

static Style style(View *view, const Item *item)
{
    const Finding *finding = fault_of(view, item);
    return style_of_severity(finding ? finding->severity : SEVERITY_NOTE, STYLE_PLAIN);
}

static void note(View *view, const Item *item, Buffer *out)
{
    const Finding *finding = fault_of(view, item);
    const Definition *definition = definition_of(item);
    uint32_t size = item->row.message->size;
    if (finding)
        buffer_add_text(out, finding->text);
    else if (estimator_is_busy(view->estimator))
        buffer_add_text(out, "Working out \"could be\"...");
    else if (definition->could_be && definition->could_be < size)
        buffer_printf(out, "As %s it would be %s smaller",
                      encoding_name(definition->could_be_encoding),
                      format_share(size - definition->could_be, size).text);
}

/* What is on the screen goes first. The rest only matters to a sort or a filter. */
static void tend(View *view, const Item *item, bool all_wanted)
{
    if (item)
        estimator_request(view->estimator, item->key);
    else
        view->changed |= estimator_collect(view->estimator);
    if (all_wanted)
        estimator_request_next(view->estimator);
    if (estimator_is_busy(view->estimator))
        view_wake_in(view, ESTIMATE_POLL);
}

static Screen *open_sprite(View *view, const Item *item)
{
    return message_detail_screen(view, definition_of(item)->message);
}

static Spot spot(View *, const Item *item)
{
    return (Spot){item->row.connection->id, definition_of(item)->packet};
}

static int pictures(View *, const Item *item, Picture *made, Nanos)
{
    *made = picture_of_sprite(item->row.sprite, definition_of(item)->id);
    return 1;
}

static void save(View *view, const Item *item)
{
    save_message(view, definition_of(item)->message);
}

Screen *sprites_screen(View *view)
{
    static const Shown columns[] = {
        {"conn", .optional = 1},
        {"packet", .optional = 4},
        {"id"},
        {"label", .width = 18, .stretch = 1},
        {"width", "size", .cell = dimensions},
        {"encoding"},
        {"wire_bytes", "bytes"},
        {"wire_bytes", "", 5, .optional = 2, .graphic = true},
        {"raw_bytes", "raw", .optional = 5},
        {"ratio", .optional = 3},
        {"could_be", "could be"},
        {},
    };
    static const TableSpec spec = {
        &sprite_source, columns, "No sprite was defined.", open_sprite, style, spot, pictures, note,
        save,           tend};
    return table_screen(view, &spec, (Scope){}, phrase("sprites"));
}
