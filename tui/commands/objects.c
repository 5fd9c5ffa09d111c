#include "analyzer/picture/scene_picture.h"
#include "dissect/records/protocol.h"
#include "tui/commands/commands.h"
#include "tui/print/console.h"
#include "tui/print/row_output.h"

typedef struct {
    Run *run;
    RowOutput *output;
    Moment at;
    bool saw_sprites;
} Objects;

static void free_scene(void *scene)
{
    scene_free(*(Scene **)scene);
}

static Scene *scene_of(Objects *state, Connection *connection)
{
    static const SlotType type = {sizeof(Scene *), free_scene};
    Scene **scene = slots_obtain(&connection->sink_states, state, &type);
    if (!*scene)
        *scene = scene_new();
    return *scene;
}

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Objects *state = context;
    if (!connection->protocol->has_sprites || packet->from != FROM_SERVER ||
        !moment_includes(state->at, packet, run_start_time(state->run)))
        return;
    Scene *scene = scene_of(state, connection);
    for (size_t i = 0; i < count; i++)
        scene_apply(scene, &messages[i]);
}

static void on_closed(void *context, Connection *connection)
{
    Objects *state = context;
    if (!connection->protocol->has_sprites)
        return;
    state->saw_sprites = true;
    SceneObjects objects = scene_survey(scene_of(state, connection));
    FOR_EACH (each, objects)
        row_output_add(state->output,
                       &(Row){.connection = connection, .sprite = each->sprite, .item = each});
    scene_objects_free(&objects);
}

Exit command_objects(const Options *options)
{
    Error error;
    Objects state = {.output = row_output_new(options, &object_rows, &error), .at = options->at};
    if (!state.output)
        return refuse(&error);
    bool read = read_input(
        &options->input, (Sink){&state, .messages = on_messages, .closed = on_closed}, &state.run);
    row_output_finish(state.output, read);
    if (read)
        warn_of_unshown(state.run);
    if (read && !state.saw_sprites)
        say("no connection speaks Sprite v1, so there are no objects");
    run_free(state.run);
    return read ? EXIT_FINE : EXIT_UNUSABLE;
}
