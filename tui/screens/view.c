#include "tui/screens/view.h"

#include "tui/screens/moments.h"
#include "tui/screens/table.h"

static constexpr Nanos LONGEST_SLEEP = 100 * MILLISECOND;

enum {
    WHEEL_LINES = 3,
};

/* A game of voxels has a world in place of a scene. */
static Screen *scene_or_world_screen(View *view)
{
    const Connection *builder = nullptr;
    FOR_EACH (stored, view->store->connections) {
        const Connection *connection = *stored ? (*stored)->connection : nullptr;
        if (connection && connection->protocol->has_scene)
            return scene_screen(view);
        if (connection && connection->protocol->edit_world && !builder)
            builder = connection;
    }
    return builder ? world_screen(view, builder->id, NO_KEY) : scene_screen(view);
}

static const struct {
    const char *name;
    Screen *(*open)(View *view);
    const char *absence; /* why it may not be there */
} tabs[TAB_COUNT] = {
    {"Connections", connections_screen},
    {"Packets", packets_screen},
    {"Messages", messages_screen},
    {"Sprites", sprites_screen},
    {"Sizes", sizes_screen},
    {"Findings", findings_screen},
    {"Scene", scene_or_world_screen},
    {"Maps", maps_screen, "No map was seen"},
    {"Diff", diff_screen, "To compare two inputs: spritecap view OLD --against NEW"},
    {"Fields", fields_screen, "No packet holds JSON or MessagePack"},
};

const char *tab_name(Tab tab)
{
    return tabs[tab].name;
}

bool view_has_tab(const View *view, Tab tab)
{
    if (tab == TAB_DIFF)
        return view->options->against != nullptr;
    if (tab == TAB_FIELDS)
        return view->fields->count > 0;
    return tab != TAB_MAPS || view->store->maps.count || view->tabs[TAB_MAPS];
}

static Screen *top(const View *view)
{
    return view->tabs[view->tab];
}

void view_switch_tab(View *view, Tab tab)
{
    const Screen *left = top(view);
    Spot spot = left && left->kind->spot ? left->kind->spot(view, left->state) : (Spot){};
    view->tab = tab;
    if (!top(view))
        view_push(view, tabs[tab].open(view));
    if (spot.connection && top(view) != left && top(view)->kind->visit)
        top(view)->kind->visit(view, top(view)->state, spot);
}

bool view_start(View *view, Error *error)
{
    static const Tab candidates[] = {TAB_MESSAGES, TAB_SPRITES,     TAB_PACKETS,
                                     TAB_FINDINGS, TAB_CONNECTIONS, TAB_MAPS};
    const Options *options = view->options;
    view->estimator = estimator_new(view->store);
    view->awaited = options->at;
    if (!options->filter && !options->sort) {
        view_switch_tab(view, options->against ? TAB_DIFF : TAB_CONNECTIONS);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        view_switch_tab(view, candidates[i]);
        if (table_start_with(view, top(view)->state, options->filter, options->sort,
                             i == 0 ? error : &(Error){}))
            return true;
        view_pop(view);
    }
    return false;
}

void view_finish(View *view)
{
    for (view->tab = 0; view->tab < TAB_COUNT; view->tab++)
        while (top(view))
            view_pop(view);
    for (size_t i = 0; i < COUNT_OF(view->replays); i++)
        replay_free(view->replays[i].replay);
    estimator_free(view->estimator);
    prompt_free(&view->prompt);
    buffer_free(&view->needle);
    buffer_free(&view->notice);
    image_free(&view->saving.image);
    buffer_free(&view->saving.bytes);
    buffer_free(&view->saving.path);
}

static void move_by_key(View *view, void *state, int press)
{
    int64_t lines = 1;
    if (press == 'g' || press == 'G' || press == SPECIAL(KEY_HOME) || press == SPECIAL(KEY_END))
        lines = FAR_AWAY;
    else if (press == SPECIAL(KEY_PPAGE) || press == SPECIAL(KEY_NPAGE) || press == CONTROL('b') ||
             press == CONTROL('f'))
        lines = view->page_lines;
    else if (press == CONTROL('u') || press == CONTROL('d'))
        lines = view->page_lines / 2;
    else if (press == PRESS_WHEEL_UP || press == PRESS_WHEEL_DOWN)
        lines = WHEEL_LINES;
    bool up = press == 'k' || press == SPECIAL(KEY_UP) || press == PRESS_WHEEL_UP || press == 'g' ||
              press == SPECIAL(KEY_HOME) || press == SPECIAL(KEY_PPAGE) || press == CONTROL('b') ||
              press == CONTROL('u');
    top(view)->kind->move(view, state, up ? -lines : lines);
}

static bool on_needle(View *view, void *state, const char *text, Error *)
{
    if (*text) {
        view->needle.size = 0;
        buffer_add_text(&view->needle, text);
    }
    if (view->needle.size)
        top(view)->kind->search(view, state, true);
    return true;
}

static void search(View *view, void *state, int press)
{
    if (press == '/' || !view->needle.size)
        prompt_open(&view->prompt, "Search: ", "", on_needle, state);
    else
        top(view)->kind->search(view, state, press == 'n');
}

static void go_back(View *view, void *state, int press)
{
    const Screen *screen = top(view);
    if (press == PRESS_ESCAPE && screen->kind->cancel && screen->kind->cancel(view, state))
        view_notify(view, STYLE_PLAIN, "Cancelled");
    else if (screen->below)
        view_pop(view);
}

static void choose_tab(View *view, void *, int press)
{
    Tab tab = view->tab;
    if (press >= '0' && press <= '9')
        tab = press == '0' ? TAB_FIELDS : (Tab)(press - '1');
    else
        do
            tab = (tab + (press == PRESS_TAB ? 1 : TAB_COUNT - 1)) % TAB_COUNT;
        while (!view_has_tab(view, tab));
    while (tab == view->tab && top(view)->below)
        view_pop(view);
    if (view_has_tab(view, tab))
        view_switch_tab(view, tab);
    else
        view_notify(view, STYLE_PLAIN, "%s", tabs[tab].absence);
}

static void act_on_view(View *view, void *, int press)
{
    if (press == 'q')
        view->quit = true;
    else if (press == 'p')
        view->paused = !view->paused;
    else if (press == CONTROL('l'))
        clearok(curscr, true);
    else
        view_push(view, help_screen(top(view)));
}

/* clang-format off */
static const Key move_keys[] = {
    {{'j', 'k', SPECIAL(KEY_DOWN), SPECIAL(KEY_UP), PRESS_WHEEL_DOWN, PRESS_WHEEL_UP},
     "j k", nullptr, "Down or up; so do the arrows and the wheel", move_by_key},
    {{SPECIAL(KEY_NPAGE), SPECIAL(KEY_PPAGE), CONTROL('f'), CONTROL('b'), CONTROL('d'), CONTROL('u')},
     "PgDn PgUp", nullptr, "A page down or up; so do ^F and ^B, and ^D and ^U go half", move_by_key},
    {{'g', 'G', SPECIAL(KEY_HOME), SPECIAL(KEY_END)}, "g G", nullptr, "To the start or the end; so do Home and End", move_by_key},
    {{}},
};

static const Key search_keys[] = {
    {{'/'}, "/", "search", "Search for text, in any case", search},
    {{'n', 'N'}, "n N", nullptr, "The next or the previous match", search},
    {{}},
};

static const Key view_keys[] = {
    {{PRESS_ESCAPE, 'h', SPECIAL(KEY_LEFT), SPECIAL(KEY_BACKSPACE)}, "Esc", nullptr, "Cancel long work, or go back; h and Left go back too", go_back},
    {{PRESS_TAB, SPECIAL(KEY_BTAB)}, "Tab", nullptr, "The next tab; with Shift, the previous one", choose_tab},
    {{'1', '2', '3', '4', '5', '6', '7'}, "1-7", nullptr, "That tab, or the top of this one", choose_tab},
    {{'8', '9', '0'}, "8 9 0", nullptr, "Maps, Diff and Fields, where there are any", choose_tab},
    {{'@'}, "@", nullptr, "Go to a time", ask_time},
    {{'p'}, "p", nullptr, "Pause the screen, or go on; the input is still read", act_on_view},
    {{CONTROL('l')}, "^L", nullptr, "Redraw", act_on_view},
    {{'?', SPECIAL(KEY_F(1))}, "?", nullptr, "This help", act_on_view},
    {{'q'}, "q", nullptr, "Quit; ^C quits and prints the report", act_on_view},
    {{}},
};
/* clang-format on */

size_t view_key_tables(const Screen *screen, const Key *tables[MOST_KEY_TABLES])
{
    const Key *const all[MOST_KEY_TABLES] = {screen->keys, screen->kind->keys,
                                             screen->kind->search ? search_keys : nullptr,
                                             screen->kind->move ? move_keys : nullptr, view_keys};
    size_t count = 0;
    for (size_t i = 0; i < MOST_KEY_TABLES; i++)
        if (all[i])
            tables[count++] = all[i];
    return count;
}

static const Key *find_key(const Screen *screen, int press)
{
    const Key *tables[MOST_KEY_TABLES];
    for (size_t table = 0, count = view_key_tables(screen, tables); table < count; table++)
        for (const Key *key = tables[table]; key->name; key++)
            for (size_t i = 0; i < COUNT_OF(key->presses); i++)
                if (key->presses[i] == press)
                    return key;
    return nullptr;
}

void view_press(View *view, int press)
{
    if (press == SPECIAL(KEY_RESIZE))
        return;
    view->notice.size = 0;
    const Key *key = find_key(top(view), press);
    if (view->prompt.handler)
        prompt_press(view, &view->prompt, press);
    else if (key)
        key->act(view, top(view)->state, press);
}

void view_work(View *view, Nanos deadline)
{
    bool had_job = view->job != nullptr;
    view->job = nullptr;
    view->sleep = LONGEST_SLEEP;
    await_moment(view);
    if (top(view)->kind->work)
        top(view)->kind->work(view, top(view)->state, deadline);
    view->changed |= had_job && !view->job;
}
