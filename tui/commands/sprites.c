#include "analyzer/picture/swap_sources.h"
#include "tui/commands/commands.h"
#include "tui/print/console.h"
#include "tui/print/row_output.h"

typedef struct {
    Run *run;
    RowOutput *output;
    FactCache *facts;
    bool shows_all; /* so the facts of every sprite will be wanted */
    ARRAY(Sprite *) batch;
} Sprites;

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Sprites *state = context;
    if (!state->facts)
        state->facts = fact_cache_new(run_brake(state->run));
    state->batch.count = 0;
    for (const Message *message = messages; message < messages + count; message++)
        if (message_defines_sprite(message))
            PUSH(state->batch, swap_sources_define(connection, message));
    if (state->shows_all && state->batch.count > 1)
        pixel_facts_prepare(state->facts, run_crew(state->run), state->batch.items,
                            state->batch.count);
    const Message *message = messages;
    FOR_EACH (sprite, state->batch) {
        while (!message_defines_sprite(message))
            message++;
        row_output_add(state->output, &(Row){.start_time = run_start_time(state->run),
                                             .connection = connection,
                                             .packet = packet,
                                             .message = message++,
                                             .sprite = *sprite,
                                             .facts = state->facts});
        sprite_release(*sprite);
    }
}

Exit command_sprites(const Options *options)
{
    Error error;
    RowOutput *output = row_output_new(options, sprite_rows(), &error);
    if (!output)
        return refuse(&error);
    Sprites state = {.output = output,
                     .shows_all = !options->filter && !options->top && !options->group_by};
    bool read =
        read_input(&options->input, (Sink){.context = &state, .messages = on_messages}, &state.run);
    row_output_finish(output, read);
    if (read)
        warn_of_unshown(state.run);
    run_free(state.run);
    free(state.batch.items);
    fact_cache_free(state.facts);
    return read ? EXIT_FINE : EXIT_UNUSABLE;
}
