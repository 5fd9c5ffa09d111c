#include "tui/commands/commands.h"
#include "tui/print/console.h"
#include "tui/print/row_output.h"

typedef struct {
    Run *run;
    RowOutput *output;
} Packets;

static void on_packet(void *context, Connection *connection, const Packet *packet)
{
    Packets *state = context;
    row_output_add(state->output, &(Row){run_start_time(state->run), connection, packet});
}

Exit command_packets(const Options *options)
{
    Error error;
    Packets state = {.output = row_output_new(options, &packet_rows, &error)};
    if (!state.output)
        return refuse(&error);
    bool read = read_input(&options->input, (Sink){&state, .packet = on_packet}, &state.run);
    row_output_finish(state.output, read);
    if (read)
        warn_of_unshown(state.run);
    run_free(state.run);
    return read ? EXIT_FINE : EXIT_UNUSABLE;
}
