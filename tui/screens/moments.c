#include "tui/screens/moments.h"

#include "analyzer/store/packet_reader.h"
#include "analyzer/words/units.h"
#include "tui/screens/view.h"

static bool top_goes_to(View *view, uint64_t packet)
{
    const Screen *screen = view->tabs[view->tab];
    return screen->kind->go_to && screen->kind->go_to(view, screen->state, packet);
}

/* A screen that has no moments gives way to the list of packets. */
static void go_to(View *view, uint64_t packet)
{
    if (top_goes_to(view, packet))
        return;
    view_switch_tab(view, TAB_PACKETS);
    while (!top_goes_to(view, packet) && view->tabs[TAB_PACKETS]->below)
        view_pop(view);
    if (!top_goes_to(view, packet))
        view_notify(view, STYLE_PLAIN, "These rows are sorted, and not in time");
}

static uint64_t packet_at_time(const Store *store, Nanos time)
{
    PacketReader reader = packet_reader(store);
    uint64_t packet = packet_reader_find_time(&reader, time);
    packet_reader_free(&reader);
    return packet;
}

static bool on_time(View *view, void *, const char *text, Error *error)
{
    Nanos time;
    if (!parse_duration(text, &time))
        return fail(error, "expected seconds from the start, such as 5.2");
    uint64_t packet = packet_at_time(view->store, time);
    if (packet == NO_KEY)
        return fail(error, "there are no packets");
    go_to(view, packet);
    return true;
}

void ask_time(View *view, void *, int)
{
    prompt_open(&view->prompt, "Go to second: ", "", on_time, nullptr);
}

/* A packet's number is that of the first connection that has so many. */
static uint64_t packet_at(const Store *store, Moment moment)
{
    if (moment.kind == AT_TIME)
        return packet_at_time(store, moment.time);
    FOR_EACH (stored, store->connections)
        if (*stored && queue_has(&store->packets, (*stored)->last_packet) &&
            store_packet(store, (*stored)->last_packet)->number >= moment.packet)
            return store_numbered_packet(store, (*stored)->connection->id, moment.packet);
    return NO_KEY;
}

void await_moment(View *view)
{
    if (view->awaited.kind == AT_END)
        return;
    uint64_t packet = packet_at(view->store, view->awaited);
    if (view->input.reading && (packet == NO_KEY || packet + 1 == view->store->packets.end))
        return;
    view->awaited.kind = AT_END;
    view->changed = true;
    if (packet == NO_KEY) {
        view_notify(view, STYLE_WARNING, "The input does not come to the packet of --at");
        return;
    }
    if (view->tab == TAB_CONNECTIONS)
        view_switch_tab(view, TAB_SCENE);
    go_to(view, packet);
}
