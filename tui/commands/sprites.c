#include "analyzer/picture/swap_sources.h"
#include "tui/commands/commands.h"
#include "tui/print/console.h"
#include "tui/print/row_output.h"

typedef struct {
    Run *run;
    RowOutput *output;

    FactCache *facts;
} Sprites;

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Sprites *state = context;
    if (!state->facts)
        state->facts = fact_cache_new(run_brake(state->run));
    for (const Message *message = messages; message < messages + count; message++) {
        if (!message_defines_sprite(message))
            continue;
        Sprite *sprite = swap_sources_define(connection, message);
        row_output_add(state->output, &(Row){.start_time = run_start_time(state->run),
                                             .connection = connection,
                                             .packet = packet,
                                             .message = message,
                                             .sprite = sprite,
                                             .facts = state->facts});
        sprite_release(sprite);
    }
}

Exit command_sprites(const Options *options)
{
    Error error;
    RowOutput *output = row_output_new(options, sprite_rows(), &error);
    if (!output)
        return refuse(&error);
    Sprites state = {.output = output};
    bool read =
        read_input(&options->input, (Sink){.context = &state, .messages = on_messages}, &state.run);
    row_output_finish(output, read);
    if (read)
        warn_of_unshown(state.run);
    run_free(state.run);

    fact_cache_free(state.facts);
    return read ? EXIT_FINE : EXIT_UNUSABLE;
}
