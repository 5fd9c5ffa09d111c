#include "analyzer/picture/labels.h"
#include "dissect/map/chunk_messages.h"
#include "dissect/records/protocol.h"
#include "tui/commands/commands.h"
#include "tui/print/console.h"
#include "tui/print/row_output.h"

typedef struct {
    Run *run;
    RowOutput *output;
    Row row;
    ARRAY(uint32_t) listed; /* the offsets of this packet's rows that may hold a map */
} Messages;

static void add_chunk(void *context, const Message *message)
{
    Messages *state = context;
    state->row.message = message;
    row_output_add(state->output, &state->row);
}

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Messages *state = context;
    state->row =
        (Row){.start_time = run_start_time(state->run), .connection = connection, .packet = packet};

    for (size_t i = 0; i < count; i++) {
        state->row.label = labels_follow(connection, &messages[i]);
        state->row.message = &messages[i];
        if (row_output_add(state->output, &state->row) && !connection->protocol->has_sprites)
            PUSH(state->listed, messages[i].offset);
    }
}

static void on_map(void *context, Connection *connection, const Packet *packet, Map *map)
{
    Messages *state = context;
    state->row =
        (Row){.start_time = run_start_time(state->run), .connection = connection, .packet = packet};
    FOR_EACH (offset, state->listed)
        state->row.is_counted |= *offset == map->offset;
    map_visit_chunks(map, add_chunk, state);
}

static void on_packet_done(void *context, Connection *, const Packet *)
{
    ((Messages *)context)->listed.count = 0;
}

Exit command_messages(const Options *options)
{
    Error error;
    Messages state = {.output = row_output_new(options, message_rows(), &error)};
    if (!state.output)
        return refuse(&error);
    bool read = read_input(&options->input,
                           (Sink){.context = &state,
                                  .messages = on_messages,
                                  .packet_done = on_packet_done,
                                  .map = on_map},
                           &state.run);
    row_output_finish(state.output, read);
    if (read)
        warn_of_unshown(state.run);
    run_free(state.run);
    free(state.listed.items);

    return read ? EXIT_FINE : EXIT_UNUSABLE;
}
