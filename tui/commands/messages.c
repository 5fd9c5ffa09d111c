#include "analyzer/picture/labels.h"
#include "dissect/base/table.h"
#include "dissect/map/chunk_messages.h"
#include "tui/commands/commands.h"
#include "tui/print/console.h"
#include "tui/print/row_output.h"

typedef struct {
    Run *run;
    RowOutput *output;
    Row row;

} Messages;

static void add_row(void *context, const Message *message)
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
        add_row(state, &messages[i]);
    }
}

static void on_map(void *context, Connection *connection, const Packet *packet, Map *map)
{
    Messages *state = context;
    state->row =
        (Row){.start_time = run_start_time(state->run), .connection = connection, .packet = packet};
    map_visit_chunks(map, add_row, state);
}

Exit command_messages(const Options *options)
{
    Error error;
    Messages state = {.output = row_output_new(options, message_rows(), &error)};
    if (!state.output)
        return refuse(&error);
    bool read =
        read_input(&options->input,
                   (Sink){.context = &state, .messages = on_messages, .map = on_map}, &state.run);
    row_output_finish(state.output, read);
    if (read)
        warn_of_unshown(state.run);
    run_free(state.run);

    return read ? EXIT_FINE : EXIT_UNUSABLE;
}
