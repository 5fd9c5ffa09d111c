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

static void add_rows(Sprites *state, Row row, const Message *message)
{
    FOR_EACH (sprite, state->batch) {
        while (!message_defines_sprite(message))
            message++;
        row.message = message++;
        row.sprite = *sprite;
        row_output_add(state->output, &row);
    }
}

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Sprites *state = context;
    if (!state->facts)
        state->facts = fact_cache_new(run_brake(state->run));
    state->batch.count = 0;
    for (const Message *message = messages; message < messages + count; message++) {
        if (!message_defines_sprite(message))
            continue;
        PUSH(state->batch, swap_sources_define(connection, message));
        LAST(state->batch)->definition.inflated = message->sprite.inflated;
    }
    if (state->shows_all && state->batch.count > 1)
        pixel_facts_prepare(state->facts, run_crew(state->run), state->batch.items,
                            state->batch.count);
    add_rows(state, (Row){run_start_time(state->run), connection, packet, .facts = state->facts},
             messages);
    FOR_EACH (sprite, state->batch) {
        (*sprite)->definition.inflated = nullptr; /* the source of a swap outlasts it */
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
    InputOptions input = options->input;
    input.dissect.passes_inflated = state.shows_all;
    Sink sink = {.context = &state, .messages = on_messages, .takes_runs = true};
    bool read = read_input(&input, sink, &state.run);
    row_output_finish(output, read);
    if (read)
        warn_of_unshown(state.run);
    run_free(state.run);
    free(state.batch.items);
    fact_cache_free(state.facts);
    return read ? EXIT_FINE : EXIT_UNUSABLE;
}
