/* What the client showed after a packet, stepped or played in either direction. */
#include <inttypes.h>
#include <math.h>

#include "analyzer/words/units.h"
#include "tui/screens/object_pane.h"

static constexpr Nanos FRAME_TIME = 33 * MILLISECOND;
static constexpr Nanos LONGEST_WAIT = SECOND;

enum {
    FASTEST = 6, /* doublings, as is the next */
    SLOWEST = -4,
};

typedef struct {
    PacketReader reader;
    uint32_t connection; /* 0 until there is one with a scene */
    uint64_t packet, drawn;
    /* A packet of any connection, and what it came to on this one. It outlasts changes of
     * connection. */
    uint64_t moment, at_moment;
    Picture picture;
    ObjectPane pane;
    uint32_t objects;
    bool stale; /* `drawn` has not yet been turned into the picture */
    bool following;
    int direction, speed; /* of play; a direction of 0 is still */
    Nanos last_tick;
    double owed; /* recorded time that has passed since `packet` was due */
} SceneScreen;

static const Store *store_of(const SceneScreen *stage)
{
    return stage->reader.store;
}

static bool can_show(const Store *store, uint64_t id)
{
    const StoredConnection *stored = store_connection(store, id);
    return stored && stored->connection->protocol->has_scene &&
           queue_has(&store->packets, stored->last_packet);
}

static void go_to(SceneScreen *stage, uint32_t connection, uint64_t packet)
{
    if (connection != stage->connection)
        stage->picture.zoom = (Zoom){};
    stage->connection = connection;
    stage->packet = LESSER(packet, store_connection(store_of(stage), connection)->last_packet);
}

/* A bot's scene has no pixels, so it comes last when the choice is ours. */
static void next_connection(SceneScreen *stage, bool with_pixels)
{
    const Store *store = store_of(stage);
    for (uint64_t step = 1, count = store->connections.count; step <= count; step++) {
        uint64_t id = (stage->connection + step) % count;
        if (can_show(store, id) &&
            !(with_pixels && store_connection(store, id)->connection->sprites_off)) {
            go_to(stage, (uint32_t)id, NO_KEY);
            return;
        }
    }
    if (with_pixels)
        next_connection(stage, false);
}

static uint64_t server_packet_beside(SceneScreen *stage, uint64_t key, bool forward)
{
    while (forward || key > 0) {
        key = store_nearest_packet(store_of(stage), stage->connection, forward ? key + 1 : key - 1,
                                   forward);
        const Packet *packet = packet_reader_load(&stage->reader, key);
        if (!packet || packet->from == FROM_SERVER)
            return packet ? key : NO_KEY;
    }
    return NO_KEY;
}

static double time_of(SceneScreen *stage, uint64_t key)
{
    const Packet *packet = packet_reader_load(&stage->reader, key);
    return packet ? (double)(packet->stamp.time - store_of(stage)->start_time) : 0;
}

static void play(View *view, SceneScreen *stage, Nanos deadline)
{
    Nanos now = clock_steady();
    stage->owed += ldexp((double)LESSER(now - stage->last_tick, LONGEST_WAIT / 4), stage->speed);
    stage->last_tick = now;
    do {
        uint64_t next = server_packet_beside(stage, stage->packet, stage->direction > 0);
        if (next == NO_KEY) {
            stage->following = stage->direction > 0 && view->input.live && view->input.reading;
            stage->direction = 0;
            view->changed = true;
            return;
        }
        double wait =
            fmin(fabs(time_of(stage, next) - time_of(stage, stage->packet)), LONGEST_WAIT);
        if (wait > stage->owed)
            return;
        stage->owed -= wait;
        stage->packet = next;
    } while (clock_steady() < deadline);
    stage->owed = 0;
}

static void advance(View *view, SceneScreen *stage, Nanos deadline)
{
    if (view->paused || !(stage->direction || stage->following))
        return;
    if (clock_steady() - stage->last_tick >= FRAME_TIME && stage->packet == stage->drawn) {
        if (stage->direction) {
            play(view, stage, deadline);
        } else {
            go_to(stage, stage->connection, NO_KEY);
            stage->last_tick = clock_steady();
        }
    }
    view_wake_in(view, GREATER(stage->last_tick + FRAME_TIME - clock_steady(), MILLISECOND));
}

static void work(View *view, void *state, Nanos deadline)
{
    SceneScreen *stage = state;
    if (!can_show(store_of(stage), stage->connection)) {
        next_connection(stage, true);
        stage->following = view->input.live && view->input.reading;
    }
    if (!can_show(store_of(stage), stage->connection))
        return;
    advance(view, stage, deadline);
    if (stage->packet == stage->drawn)
        return;
    stage->packet = store_nearest_packet(store_of(stage), stage->connection, stage->packet, true);
    Replay *replay = view_replay(view, stage->connection);
    if (replay_seek(replay, stage->packet, deadline)) {
        stage->drawn = stage->packet;
        stage->stale = view->changed = true;
    } else {
        view_show_job(view, "seeking", replay_progress(replay));
    }
}

/* Only now, so that keys that come in a burst do not each pay for a picture. */
static void make_picture(View *view, SceneScreen *stage)
{
    if (!stage->stale || stage->drawn != stage->packet ||
        !packet_reader_load(&stage->reader, stage->drawn))
        return;
    const Scene *scene = replay_seek(view_replay(view, stage->connection), stage->drawn, INT64_MAX);
    Zoom zoom = stage->picture.zoom;
    picture_free(&stage->picture);
    stage->picture = picture_of_scene(scene, stage->connection, stage->reader.packet.number);
    stage->picture.zoom = zoom;
    stage->objects = scene_object_count(scene);
    scene_objects_free(&stage->pane.objects);
    if (stage->pane.is_open || stage->reader.connection->sprites_off)
        object_pane_fill(&stage->pane, scene);
    stage->stale = false;
}

static void draw_status(SceneScreen *stage, Box status)
{
    static const char *const motions[] = {"backward", "speed", "playing"};
    const StoredConnection *stored = store_connection(store_of(stage), stage->connection);
    const Packet *packet = packet_reader_load(&stage->reader, stage->packet);
    if (!packet)
        return;
    if (stage->following)
        paint_right(&status, STYLE_CLIENT, "  following");
    else if (stage->direction || stage->speed)
        paint_right(&status, STYLE_CLIENT,
                    phrase("  %s %gx", motions[stage->direction + 1], ldexp(1, stage->speed)).text);
    paint(&status, STYLE_STRONG,
          phrase("packet %s of %s", format_count(packet->number).text,
                 format_count(store_packet(store_of(stage), stored->last_packet)->number).text)
              .text);
    paint(
        &status, STYLE_PLAIN,
        phrase("  %s s  conn %u %s", time_in_input(store_of(stage), packet).text, stage->connection,
               stored->connection->path ? text_quote(connection_bare_path(stored->connection)).text
                                        : "")
            .text);
    if (stored->connection->sprites_off)
        paint(&status, STYLE_WARNING, "  sprites off");
    if (stage->objects)
        paint(&status, STYLE_FAINT,
              phrase("  %s object%s", format_count(stage->objects).text, plural(stage->objects))
                  .text);
    if (stage->picture.zoom.level)
        paint(&status, STYLE_FAINT, phrase("  zoom %dx", 1 << stage->picture.zoom.level).text);
}

static void draw(View *view, void *state, Box box, Box status)
{
    SceneScreen *stage = state;
    if (!can_show(store_of(stage), stage->connection)) {
        paint_line(&box, STYLE_FAINT, " No connection has sprites or screen frames to draw.");
        return;
    }
    make_picture(view, stage);
    const Connection *connection = store_connection(store_of(stage), stage->connection)->connection;
    if (connection->missing)
        paint_line(&box, STYLE_WARNING, "Some traffic was not captured, so parts may be missing.");
    object_pane_draw(&stage->pane, &stage->picture, box);
    draw_status(stage, status);
}

static void step(View *, void *state, int64_t packets)
{
    SceneScreen *stage = state;
    stage->direction = 0;
    stage->following = false;
    if (!can_show(store_of(stage), stage->connection))
        return;
    if (imaxabs(packets) == FAR_AWAY) {
        stage->packet = store_nearest_packet(store_of(stage), stage->connection,
                                             packets < 0 ? 0 : NO_KEY, packets < 0);
        return;
    }
    for (int64_t left = imaxabs(packets); left > 0; left--) {
        uint64_t next = server_packet_beside(stage, stage->packet, packets > 0);
        stage->packet = next == NO_KEY ? stage->packet : next;
    }
}

static void step_by_key(View *view, void *state, int press)
{
    step(view, state, press == 'l' || press == SPECIAL(KEY_RIGHT) ? 1 : -1);
}

static void start_or_stop(View *view, void *state, int press)
{
    SceneScreen *stage = state;
    int direction = press == 'b' ? -1 : 1;
    bool stops = stage->direction == direction || (direction > 0 && stage->following);
    bool at_end = direction > 0 && server_packet_beside(stage, stage->packet, true) == NO_KEY;
    step(view, stage, at_end && !stops && !view->input.reading ? -FAR_AWAY : 0);
    stage->direction = stops ? 0 : direction;
    stage->owed = 0;
    stage->last_tick = clock_steady();
}

static bool go_to_moment(View *view, void *state, uint64_t packet)
{
    SceneScreen *stage = state;
    if (!can_show(view->store, stage->connection))
        next_connection(stage, true);
    if (!can_show(view->store, stage->connection))
        return false;
    uint64_t before = store_nearest_packet(view->store, stage->connection, packet, false);
    stage->moment = packet;
    stage->packet = stage->at_moment =
        before != NO_KEY ? before
                         : store_nearest_packet(view->store, stage->connection, packet, true);
    stage->direction = 0;
    stage->following = false;
    return true;
}

static void change_connection(View *view, SceneScreen *stage)
{
    uint64_t moment = stage->packet == stage->at_moment ? stage->moment : stage->packet;
    next_connection(stage, false);
    if (!stage->following)
        go_to_moment(view, stage, moment);
}

static void toggle_objects(View *, void *state, int)
{
    SceneScreen *stage = state;
    stage->pane.is_open = !stage->pane.is_open;
    stage->stale = true;
}

static void move_or_step(View *view, void *state, int64_t lines)
{
    SceneScreen *stage = state;
    make_picture(view, stage);
    if (stage->pane.is_open)
        object_pane_move(&stage->pane, lines);
    else
        step(view, stage, lines);
}

static void search(View *view, void *state, bool forward)
{
    SceneScreen *stage = state;
    stage->pane.is_open = stage->stale = true;
    make_picture(view, stage);
    object_pane_search(view, &stage->pane, forward);
}

static void adjust(View *view, void *state, int press)
{
    SceneScreen *stage = state;
    if (press == 'c')
        change_connection(view, stage);
    else if (press == '>' || press == '.')
        stage->speed = LESSER(stage->speed + 1, FASTEST);
    else if (press == '<' || press == ',')
        stage->speed = GREATER(stage->speed - 1, SLOWEST);
    else
        picture_zoom(&stage->picture, press);
}

static void follow(View *, void *state, int)
{
    SceneScreen *stage = state;
    stage->direction = 0;
    stage->following = !stage->following;
}

static void open_selection(View *view, void *state, int press)
{
    SceneScreen *stage = state;
    make_picture(view, stage);
    if (!queue_has(&view->store->packets, stage->packet))
        return;
    if (press == 's' && !stage->pane.is_open)
        toggle_objects(view, stage, press);
    else if (press == 's')
        view_push(view, object_sprite_screen(view, &stage->pane, stage->packet));
    else if (stage->pane.is_open)
        view_push(view, object_history_screen(view, &stage->pane, stage->packet));
    else
        view_push(view, packet_screen(view, stage->packet));
}

static void save(View *view, void *state, int)
{
    SceneScreen *stage = state;
    make_picture(view, stage);
    save_picture(view, &stage->picture);
}

/* Goes back to what is on the screen, or else to the start. */
static bool cancel(View *view, void *state)
{
    SceneScreen *stage = state;
    if (!view->job)
        return false;
    step(view, stage, -FAR_AWAY);
    if (queue_has(&view->store->packets, stage->drawn))
        go_to(stage, store_packet(view->store, stage->drawn)->connection, stage->drawn);
    return true;
}

static void visit(View *view, void *state, Spot spot)
{
    SceneScreen *stage = state;
    if (!can_show(view->store, spot.connection) ||
        (spot.connection == stage->connection && spot.packet == NO_KEY))
        return;
    go_to(stage, spot.connection, spot.packet);
    stage->direction = 0;
    stage->following = spot.packet == NO_KEY && view->input.live && view->input.reading;
}

static void free_stage(void *state)
{
    SceneScreen *stage = state;
    packet_reader_free(&stage->reader);
    picture_free(&stage->picture);
    scene_objects_free(&stage->pane.objects);
    free(stage);
}

Screen *scene_screen(View *view)
{
    /* clang-format off */
    static const Key keys[] = {
        {{' '}, "Space", "play", "Play, or stop", start_or_stop},
        {{'h', 'l', SPECIAL(KEY_LEFT), SPECIAL(KEY_RIGHT)}, "h l", "step", "The server's previous or next packet; so do Left and Right", step_by_key},
        {{}, "@", "time", "Go to a time", adjust},
        {{'o'}, "o", "objects", "List the objects, and why any is hidden; j and k then choose one", toggle_objects},
        {{PRESS_ENTER}, "Enter", "open", "Open this packet, or the chosen object's history", open_selection},
        {{'s'}, "s", "sprite", "Open the chosen object's sprite", open_selection},
        {{'c'}, "c", "conn", "The next connection, at the same time", adjust},
        {{'b'}, "b", "rewind", "Play backward, or stop", start_or_stop},
        ZOOM_KEYS(adjust),
        {{'<', '>', ',', '.'}, "< >", "speed", "Play slower or faster", adjust},
        {{'F'}, "F", "follow", "Keep to the newest packet", follow},
        {{'w'}, "w", "save", "Save the scene as a PNG, at its full size", save},
        {{}},
    };
    /* clang-format on */
    static const ScreenKind kind = {draw,   free_stage, move_or_step,   work,
                                    cancel, search,     .visit = visit, .go_to = go_to_moment};
    SceneScreen *stage = NEW(SceneScreen);
    stage->reader = packet_reader(view->store);
    stage->packet = stage->drawn = stage->moment = stage->at_moment = NO_KEY;
    return screen_new(&kind, stage, keys, phrase("scene"));
}
