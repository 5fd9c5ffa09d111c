#include "analyzer/picture/labels.h"
#include "dissect/base/table.h"
#include "dissect/map/chunk_messages.h"
#include "tui/print/console.h"
#include "tui/print/row_output.h"

typedef struct {
    uint32_t key; /* the connection */
    Labels labels;
} ConnectionLabels;

typedef struct {
    Run *run;
    RowOutput *output;
    Row row;

    Table labels;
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
    ConnectionLabels *known = table_obtain(&state->labels, &connection->id, NULL);
    for (size_t i = 0; i < count; i++) {
        state->row.label = labels_follow(&known->labels, &messages[i]);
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

static void on_closed(void *context, Connection *connection)
{
    Messages *state = context;
    ConnectionLabels *known = table_find(&state->labels, &connection->id);
    if (known)
        labels_clear(&known->labels);
    table_remove(&state->labels, &connection->id);
}

Exit command_messages(const Options *options)
{
    Error error;
    Messages state = {.output = row_output_new(options, message_rows(), &error),
                      .labels = TABLE_OF(ConnectionLabels)};
    if (!state.output)
        return refuse(&error);
    bool read = read_input(
        &options->input,
        (Sink){.context = &state, .messages = on_messages, .map = on_map, .closed = on_closed},
        &state.run);
    row_output_finish(state.output, read);
    if (read)
        warn_of_unshown(state.run);
    run_free(state.run);
    table_clear(&state.labels);
    return read ? EXIT_FINE : EXIT_UNUSABLE;
}
