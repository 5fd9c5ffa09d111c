/* A world of voxels at a moment, with the later chunks and block edits up to then. */
#include "analyzer/picture/map_picture.h"
#include "analyzer/store/world_replay.h"
#include "tui/screens/atlas.h"

typedef struct {
    Atlas atlas;
    WorldReplay replay;
    uint64_t moment; /* a packet of any connection, or NO_KEY for the newest */
    uint64_t shown;  /* this connection's packet then, or NO_KEY */
} WorldScreen;

static void work(View *view, void *state, Nanos deadline)
{
    WorldScreen *screen = state;
    WorldReplay *replay = &screen->replay;
    uint64_t packet = store_nearest_packet(view->store, replay->connection, screen->moment, false);
    if (packet == screen->shown || (view->paused && screen->moment == NO_KEY))
        return;
    view->changed = true;
    screen->shown = NO_KEY;
    if (packet != NO_KEY && !world_replay_seek(replay, packet, deadline)) {
        view_show_job(view, "seeking", (double)replay->next / (double)(packet + 1));
        return;
    }
    screen->shown = packet;
    if (replay->is_edited || screen->atlas.map != replay->world)
        atlas_show(&screen->atlas, replay->world);
    replay->is_edited = false;
}

static bool has_map(const WorldScreen *screen)
{
    return screen->shown != NO_KEY && screen->atlas.map;
}

static void draw(View *view, void *state, Box box, Box status)
{
    WorldScreen *screen = state;
    const Packet *packet =
        has_map(screen) ? packet_reader_load(&screen->replay.reader, screen->shown) : nullptr;
    if (!packet) {
        paint_line(&box, STYLE_FAINT,
                   view->job ? "" : " This connection has no world yet at that time.");
        return;
    }
    const StoredConnection *stored = store_connection(view->store, screen->replay.connection);
    if (stored->connection->missing || !queue_has(&view->store->packets, stored->first_packet))
        paint_line(&box, STYLE_WARNING,
                   "Some traffic was not captured or not kept, so parts may be missing.");
    paint(&status, STYLE_STRONG,
          phrase("%s s, conn %u  ", time_in_input(view->store, packet).text,
                 screen->replay.connection)
              .text);
    atlas_draw(view, &screen->atlas, box, status);
}

static bool go_to(View *, void *state, uint64_t packet)
{
    ((WorldScreen *)state)->moment = packet;
    return true;
}

static bool has_world(const Store *store, uint64_t id)
{
    const StoredConnection *stored = store_connection(store, id);
    return stored && stored->connection->protocol->edit_world;
}

static void choose_connection(WorldScreen *screen, const Store *store, uint32_t id)
{
    world_replay_free(&screen->replay);
    screen->replay = world_replay(store, id);
    screen->shown = NO_KEY;
    atlas_show(&screen->atlas, nullptr);
}

static void next_connection(View *view, void *state, int)
{
    WorldScreen *screen = state;
    uint64_t id = screen->replay.connection;
    do
        id = (id + 1) % view->store->connections.count;
    while (!has_world(view->store, id));
    choose_connection(screen, view->store, (uint32_t)id);
}

static void visit(View *view, void *state, Spot spot)
{
    WorldScreen *screen = state;
    if (!has_world(view->store, spot.connection))
        return;
    if (spot.connection != screen->replay.connection)
        choose_connection(screen, view->store, spot.connection);
    screen->moment = spot.packet;
}

static void step_a_second(View *view, void *state, int press)
{
    WorldScreen *screen = state;
    PacketReader *reader = &screen->replay.reader;
    uint64_t from = LESSER(screen->moment, view->store->packets.end - 1);
    const Packet *packet = packet_reader_load(reader, from);
    if (!packet)
        return;
    Nanos time = packet->stamp.time - view->store->start_time;
    screen->moment = press == '['
                         ? packet_reader_find_time(reader, time - SECOND)
                         : GREATER(packet_reader_find_time(reader, time + SECOND), from + 1);
}

static void change_height(View *view, void *state, int64_t down)
{
    WorldScreen *screen = state;
    if (has_map(screen))
        atlas_change_height(view, &screen->atlas, down);
}

static void act(View *view, void *state, int press)
{
    WorldScreen *screen = state;
    if (has_map(screen))
        atlas_act(view, &screen->atlas, press);
}

static void free_world(void *state)
{
    WorldScreen *screen = state;
    picture_free(&screen->atlas.picture);
    world_replay_free(&screen->replay);
    free(screen);
}

Screen *world_screen(View *view, uint32_t connection, uint64_t packet)
{
    static const Key keys[] = {
        {{}, "@", "time", "Go to a time", act},
        {{'[', ']'}, "[ ]", "second", "A second earlier or later", step_a_second},
        {{}, "j k", "height", "One height at a time, lower or higher", act},
        {{'a'}, "a", "all", "All heights", act},
        {{'c'}, "c", "conn", "The next connection, at the same time", next_connection},
        {{PRESS_ENTER}, "Enter", "chunks", "List the chunks, with their slices", act},
        ZOOM_KEYS(act),
        {{'w'}, "w", "save", "Save the picture as a PNG", act},
        {{}},
    };
    static const ScreenKind kind = {draw, free_world,     change_height,
                                    work, .visit = visit, .go_to = go_to};
    WorldScreen *screen = NEW(WorldScreen);
    *screen = (WorldScreen){
        {.height = ALL_HEIGHTS}, world_replay(view->store, connection), packet, NO_KEY};
    return screen_new(&kind, screen, keys, phrase("world"));
}
