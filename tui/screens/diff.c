/* What changed against another input: sprites with both pictures, or two maps. */
#include "analyzer/picture/map_picture.h"
#include "analyzer/words/units.h"
#include "tui/print/map_diff_text.h"
#include "tui/screens/page.h"
#include "tui/screens/table.h"
#include "tui/screens/view.h"

static void what(Buffer *out, const Row *row, int)
{
    const DiffRow *diff = row->item;
    if (!diff->item) {
        const Endpoint *endpoint = diff->endpoint->new ? diff->endpoint->new : diff->endpoint->old;
        buffer_add_text(out, endpoint_name(endpoint, row->scratch));
        return;
    }
    buffer_add_text(out, "  ");
    diff_item_name(out, diff->item);
}

static void growth(Buffer *out, const Row *row, int)
{
    const DiffRow *diff = row->item;
    int64_t whole = (int64_t)diff->endpoint->new_bytes - (int64_t)diff->endpoint->old_bytes;
    if (diff->endpoint->compared)
        buffer_add_text(out, format_signed(diff->item ? diff_item_growth(diff->item) : whole).text);
}

static Style style(View *, const Item *item)
{
    return ((const DiffRow *)item->row.item)->item ? STYLE_PLAIN : STYLE_STRONG;
}

static Picture side_picture(const char *side, const Sprite *sprite)
{
    if (!sprite)
        return (Picture){.title = phrase("%s", side),
                         .absence = phrase("Not in the %s init.", side)};
    Picture picture = picture_of_sprite(sprite, sprite->definition.id);
    picture.title = phrase("%s: %s", side, picture.title.text);
    picture.name = phrase("%s-%s", picture.name.text, side);
    return picture;
}

static int pictures(View *, const Item *item, Picture *made, Nanos)
{
    const DiffItem *change = ((const DiffRow *)item->row.item)->item;
    if (!change || (!change->old && !change->new))
        return 0;
    made[0] = side_picture("old", change->old);
    made[1] = side_picture("new", change->new);
    return 2;
}

static Screen *init_diff_screen(View *view)
{
    static const Shown columns[] = {
        {"what", "what", 22, .stretch = 1, .cell = what},
        {"old_bytes", "old", .optional = 1},
        {"new_bytes", "new"},
        {"growth", .cell = growth},
        {"change", .width = 24, .stretch = 2},
        {},
    };
    static const TableSpec spec = {&diff_source,
                                   columns,
                                   "Neither input has an init to compare.",
                                   .style = style,
                                   .pictures = pictures,
                                   .pictures_below = true};
    return table_screen(view, &spec, (Scope){.subject = view->diff}, phrase("diff"));
}

static void write_map_diff(View *view, Page *page, const void *, int)
{
    MapDiff diff;
    Error error;
    if (!map_diff(view->old_map, view->new_map, &diff, &error)) {
        page_printf(page, STYLE_ERROR, "%s", error.text);
        return;
    }
    Buffer text = {};
    add_map_diff(&text, FORMAT_TEXT, &diff);
    page_add(page, STYLE_PLAIN, buffer_bytes(&text));
    buffer_free(&text);
    map_diff_free(&diff);
}

static void show_both_maps(View *view, void *, int)
{
    Picture both[] = {picture_of_map(view->old_map, ALL_HEIGHTS),
                      picture_of_map(view->new_map, ALL_HEIGHTS)};
    both[0].title = phrase("old: %s", both[0].title.text);
    both[1].title = phrase("new: %s", both[1].title.text);
    view_push(view, pictures_screen(both, COUNT_OF(both)));
    picture_free(&both[0]);
    picture_free(&both[1]);
}

static void draw_waiting(View *, void *, Box box, Box)
{
    paint_line(&box, STYLE_FAINT, " The differences show once both inputs are read.");
}

static void replace_when_ready(View *view, void *, Nanos deadline)
{
    if (!view->diff)
        return;
    view_pop(view);
    view_push(view, diff_screen(view));
    view_work(view, deadline);
    view->changed = true;
}

Screen *diff_screen(View *view)
{
    static const ScreenKind waiting = {draw_waiting, free, .work = replace_when_ready};
    static const Key map_keys[] = {
        {{PRESS_ENTER, 'v'}, "Enter", "pictures", "Show both maps", show_both_maps}, {{}}};
    static const PageSpec map_page = {write_map_diff, .keys = map_keys, .fixed = true};
    if (!view->diff)
        return screen_new(&waiting, nullptr, nullptr, phrase("diff"));
    return view->old_map ? page_screen(&map_page, nullptr, phrase("diff")) : init_diff_screen(view);
}
