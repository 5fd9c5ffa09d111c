#include "tui/screens/screen.h"

#include <ctype.h>

#include "analyzer/rows/columns.h"

Screen *screen_new(const ScreenKind *kind, void *state, const Key *keys, Phrase title)
{
    Screen *screen = NEW(Screen);
    *screen = (Screen){kind, state, keys, title};
    return screen;
}

void view_push(View *view, Screen *screen)
{
    if (!screen)
        return;
    screen->below = view->tabs[view->tab];
    view->tabs[view->tab] = screen;
}

void view_pop(View *view)
{
    Screen *screen = view->tabs[view->tab];
    view->tabs[view->tab] = screen->below;
    screen->kind->free(screen->state);
    free(screen);
}

void view_notify(View *view, Style style, const char *format, ...)
{
    Buffer text = {};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    view->notice.size = 0;
    text_escape(&view->notice, buffer_bytes(&text));
    view->notice_style = style;
    view->changed = true;
    buffer_free(&text);
}

void view_wake_in(View *view, Nanos time)
{
    view->sleep = LESSER(view->sleep, time);
}

void view_show_job(View *view, const char *job, double progress)
{
    view->job = job;
    view->job_progress = progress;
    view_wake_in(view, 0);
}

Replay *view_replay(View *view, uint32_t connection)
{
    size_t slot = connection % COUNT_OF(view->replays);
    if (view->replays[slot].connection != connection) {
        replay_free(view->replays[slot].replay);
        view->replays[slot].connection = connection;
        view->replays[slot].replay = replay_new(view->store, connection);
    }
    return view->replays[slot].replay;
}

bool view_finds(const View *view, Bytes text)
{
    Bytes needle = buffer_bytes(&view->needle);
    for (size_t at = 0; at + needle.size <= text.size; at++) {
        size_t same = 0;
        while (same < needle.size && tolower(text.data[at + same]) == tolower(needle.data[same]))
            same++;
        if (same == needle.size)
            return true;
    }
    return false;
}

void view_notify_not_found(View *view)
{
    view_notify(view, STYLE_WARNING, "Not found: %s", buffer_text(&view->needle));
}

bool view_search_lines(View *view, LineWriter *add_line, const void *state, uint64_t count,
                       bool forward, uint64_t *index)
{
    Buffer line = {};
    bool found = false;
    for (uint64_t tried = 0; !found && tried < count; tried++) {
        *index = (*index + (forward ? 1 : count - 1)) % count;
        line.size = 0;
        add_line(&line, state, *index);
        found = view_finds(view, buffer_bytes(&line));
    }
    if (!found)
        view_notify_not_found(view);
    buffer_free(&line);
    return found;
}

Phrase time_in_input(const Store *store, const Packet *packet)
{
    Buffer text = {};
    value_format(&text, KIND_TIME, integer_value(packet->stamp.time - store->start_time));
    Phrase time = phrase("%s", buffer_text(&text));
    buffer_free(&text);
    return time;
}

uint64_t step_within(uint64_t index, int64_t lines, uint64_t count)
{
    if (count == 0 || (lines < 0 && index < (uint64_t)-lines))
        return 0;
    return LESSER(index + (uint64_t)lines, count - 1);
}

uint64_t scroll_to_show(uint64_t top, uint64_t selected, uint64_t count, int height)
{
    uint64_t shown = (uint64_t)GREATER(height, 1);
    if (selected >= top + shown)
        top = selected - shown + 1;
    top = LESSER(top, selected);
    return LESSER(top, count > shown ? count - shown : 0);
}
