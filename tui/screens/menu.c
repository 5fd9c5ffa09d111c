/* A choice among names. */
#include "tui/screens/screens.h"

enum {
    ITEM_WIDTH = 24,
};

typedef struct {
    Strings names;
    uint64_t selected;
    void (*choose)(View *view, void *context, size_t index);
    void *context;
} Menu;

static void draw(View *, void *state, Box box, Box status)
{
    const Menu *menu = state;
    uint64_t height = (uint64_t)GREATER(box.height, 1);
    uint64_t per_page = height * (uint64_t)GREATER(box.width / ITEM_WIDTH, 1);
    Box column = {};
    for (uint64_t i = menu->selected / per_page * per_page; i < menu->names.count; i++) {
        if (column.height == 0)
            column = box_take_left(&box, ITEM_WIDTH);
        paint_line(&column, i == menu->selected ? STYLE_SELECTED : STYLE_PLAIN,
                   phrase(" %s", menu->names.items[i]).text);
    }
    paint(&status, STYLE_FAINT, "/ jumps to a name");
}

static void move_selection(View *, void *state, int64_t lines)
{
    Menu *menu = state;
    menu->selected = step_within(menu->selected, lines, menu->names.count);
}

static void add_name(Buffer *out, const void *menu, uint64_t index)
{
    buffer_add_text(out, ((const Menu *)menu)->names.items[index]);
}

static void search(View *view, void *state, bool forward)
{
    Menu *menu = state;
    view_search_lines(view, add_name, menu, menu->names.count, forward, &menu->selected);
}

static void accept(View *view, void *state, int)
{
    Menu menu = *(Menu *)state;
    view_pop(view);
    menu.choose(view, menu.context, (size_t)menu.selected);
}

static void free_menu(void *state)
{
    free(((Menu *)state)->names.items);
    free(state);
}

Screen *menu_screen(Phrase title, Strings names, size_t selected,
                    void (*choose)(View *view, void *context, size_t index), void *context)
{
    static const Key keys[] = {{{PRESS_ENTER}, "Enter", "choose", "Choose this one", accept}, {{}}};
    static const ScreenKind kind = {draw, free_menu, move_selection, .search = search};
    Menu *menu = NEW(Menu);
    *menu = (Menu){names, selected, choose, context};
    return screen_new(&kind, menu, keys, title);
}
