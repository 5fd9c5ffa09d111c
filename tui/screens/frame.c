/* What stands around every screen: the tabs, the state of the input, the status and the key bar. */
#include "analyzer/words/units.h"
#include "analyzer/words/width.h"
#include "tui/screens/view.h"

enum {
    LEAST_WIDTH = 40,
    LEAST_HEIGHT = 10,
    ROOMY_WIDTH = 96,
    MOST_CRUMBS = 3,
};

static Phrase tab_text(const View *view, Tab tab, int width)
{
    static const char *const short_names[TAB_COUNT] = {[TAB_CONNECTIONS] = "Conns",
                                                       [TAB_MESSAGES] = "Msgs"};
    int extras = view_has_tab(view, TAB_MAPS) + view_has_tab(view, TAB_DIFF) +
                 view_has_tab(view, TAB_FIELDS);
    unsigned key = (tab + 1) % 10;
    if (width >= ROOMY_WIDTH + (extras > 2 ? 10 : 0) || extras == 0)
        return phrase(" %u %s ", key, tab_name(tab));
    bool is_short = tab == TAB_CONNECTIONS || (extras > 1 && short_names[tab]);
    return phrase(extras > 2 ? "%u%s " : "%u %s ", key,
                  is_short ? short_names[tab] : tab_name(tab));
}

static void draw_tabs(const View *view, Box row)
{
    int width = row.width;
    paint_line(&(Box){row.x, row.y, row.width, 1}, STYLE_BAR, "");
    for (Tab tab = 0; tab < TAB_COUNT; tab++)
        if (view_has_tab(view, tab))
            paint(&row, tab == view->tab ? STYLE_CURRENT_TAB : STYLE_BAR,
                  tab_text(view, tab, width).text);
    if (row.width > 11)
        paint_right(&row, STYLE_BAR, "spritecap ");
}

static void draw_count(Box *row, Style style, uint64_t count, const char *noun)
{
    if (count)
        paint_right(row, style,
                    phrase("  %s %s%s", format_count(count).text, noun, plural(count)).text);
}

static void draw_input_state(const View *view, Box *row)
{
    const InputState *input = &view->input;
    const Store *store = view->store;
    if (view->paused)
        paint_right(row, STYLE_WARNING, "  paused");
    if (input->reading && input->progress >= 0) {
        paint_progress(row, input->progress);
        paint_right(row, STYLE_PLAIN, "  loading ");
    } else if (input->reading) {
        paint_right(row, STYLE_CLIENT, input->live ? "  live" : "  loading");
    } else if (input->live) {
        paint_right(row, STYLE_PLAIN, "  ended");
    }
    draw_count(row, STYLE_WARNING, store->severities[SEVERITY_WARNING], "warning");
    draw_count(row, STYLE_ERROR, store->severities[SEVERITY_ERROR], "error");
    if (row->width > 60)
        draw_count(row, STYLE_FAINT, store->packets.end + store->packets_left_out, "packet");
}

static void draw_crumbs(const View *view, Box row)
{
    const Screen *crumbs[MOST_CRUMBS];
    size_t count = 0;
    int room = row.width;
    for (const Screen *screen = view->tabs[view->tab]; screen->below && count < MOST_CRUMBS;
         screen = screen->below) {
        int width = (int)text_width(bytes_of_text(screen->title.text)) + 3;
        if (count && width > room)
            break;
        room -= width;
        crumbs[count++] = screen;
    }
    if (room >= 12) {
        const char *name = view->input.name;
        while ((int)text_width(bytes_of_text(name)) > room && strchr(name, '/'))
            name = strchr(name, '/') + 1;
        Box title = {row.x, row.y, room, 1};
        paint(&title, STYLE_STRONG, name);
        box_take_left(&row, room - title.width);
    }
    while (count--) {
        paint(&row, STYLE_FAINT, glyph(" › ", " > "));
        paint(&row, STYLE_PLAIN, crumbs[count]->title.text);
    }
}

/* What the reader must know in order to trust the screen. */
static void draw_cautions(const View *view, Box *body)
{
    const Store *store = view->store;
    Buffer text = {};
    const char *failures[] = {view->input.failure, store->failed ? store->failure.text : nullptr};
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        text.size = 0;
        text_escape(&text, failures[i] ? bytes_of_text(failures[i]) : NO_BYTES);
        paint_paragraphs(body, STYLE_ERROR, buffer_bytes(&text));
    }
    text.size = 0;
    Phrase limit = format_size(store->spool.capacity);
    if (store->packets.first)
        buffer_printf(&text, "Dropped %s old packet%s: the spool holds %s (--spool).\n",
                      format_count(store->packets.first).text, plural(store->packets.first),
                      limit.text);
    if (store->packets_left_out && !store->failed)
        buffer_printf(&text, "Left out %s packet%s larger than the spool of %s (--spool).\n",
                      format_count(store->packets_left_out).text, plural(store->packets_left_out),
                      limit.text);
    if (store->findings_left_out && view->tab == TAB_FINDINGS)
        buffer_printf(&text, "%s later findings are not listed; `validate` prints them all.\n",
                      format_count(store->findings_left_out).text);
    if (store->maps_left_out && view->tab == TAB_MAPS)
        buffer_printf(&text, "%s later maps are not listed; `maps` prints them all.\n",
                      format_count(store->maps_left_out).text);
    paint_lines(body, STYLE_WARNING, buffer_bytes(&text));
    buffer_free(&text);
}

static void draw_key(Box *row, const char *name, const char *label)
{
    if ((int)(strlen(name) + strlen(label)) + 3 > row->width)
        return;
    paint(row, STYLE_HEADING, name);
    paint(row, STYLE_PLAIN, phrase(" %s  ", label).text);
}

static void draw_key_bar(const View *view, Box row)
{
    const Screen *screen = view->tabs[view->tab];
    if (view->prompt.handler) {
        draw_key(&row, "Enter", "accept");
        draw_key(&row, "Esc", "cancel");
        draw_key(&row, "^U", "clear");
        return;
    }
    Box end = box_take_right(&row, 16);
    draw_key(&end, "?", "help");
    draw_key(&end, "q", "quit");
    if (view->job || screen->below)
        draw_key(&row, "Esc", view->job ? "cancel" : "back");
    if (view->input.live && view->input.reading)
        draw_key(&row, "p", view->paused ? "resume" : "pause");
    const Key *tables[MOST_KEY_TABLES];
    for (size_t table = 0, count = view_key_tables(screen, tables); table < count; table++)
        for (const Key *key = tables[table]; key->name; key++)
            if (key->label)
                draw_key(&row, key->name, key->label);
}

static void draw_screen(View *view, Box body, Box status)
{
    const Screen *screen = view->tabs[view->tab];
    if (view->prompt.handler)
        prompt_draw_help(&view->prompt, &body);
    if (view->job && !view->prompt.handler) {
        paint_progress(&status, view->job_progress);
        paint_right(&status, STYLE_PLAIN, phrase("  %s ", view->job).text);
    }
    view->page_lines = GREATER(body.height - 2, 2);
    bool taken = view->prompt.handler || view->notice.size;
    screen->kind->draw(view, screen->state, body, taken ? (Box){} : status);
    if (view->prompt.handler)
        prompt_draw(&view->prompt, status);
    else if (view->notice.size)
        paint(&status, view->notice_style, buffer_text(&view->notice));
}

void view_draw(View *view)
{
    Box body = paint_begin_frame();
    if (body.width < LEAST_WIDTH || body.height < LEAST_HEIGHT) {
        paint_lines(&body, STYLE_PLAIN, LITERAL("Too small.\nq quits."));
    } else {
        draw_tabs(view, box_take_top(&body, 1));
        Box title = box_take_top(&body, 1);
        draw_input_state(view, &title);
        draw_crumbs(view, title);
        draw_cautions(view, &body);
        draw_key_bar(view, box_take_bottom(&body, 1));
        Box status = box_take_bottom(&body, 1);
        draw_screen(view, body, status);
    }
    curs_set(view->prompt.handler != nullptr);
    refresh();
}
