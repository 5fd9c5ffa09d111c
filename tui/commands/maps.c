#include "tui/commands/commands.h"
#include "tui/print/console.h"
#include "tui/print/map_text.h"
#include "tui/print/row_output.h"

typedef struct {
    Run *run;
    RowOutput *output;
    uint64_t count;
    Buffer first; /* in full, which is what text shows of a lone map */
} Maps;

static void on_map(void *context, Connection *connection, const Packet *packet, Map *map)
{
    Maps *state = context;
    Row row = {.start_time = run_start_time(state->run),
               .connection = connection,
               .packet = packet,
               .map = map};
    if (!row_output_accepts(state->output, &row))
        return;
    if (state->count++ == 0)
        add_map_summary(&state->first, map);
    row_output_add(state->output, &row);
}

Exit command_maps(const Options *options)
{
    Error error;
    Maps state = {.output = row_output_new(options, &map_rows, &error)};
    if (!state.output)
        return refuse(&error);
    bool read = read_input(&options->input, (Sink){.context = &state, .map = on_map}, &state.run);
    row_output_finish(state.output, read);
    if (options->format == FORMAT_TEXT && state.count == 1)
        buffer_printf(console_out(), "\n%s", buffer_text(&state.first));
    if (read)
        warn_of_unshown(state.run);
    run_free(state.run);
    buffer_free(&state.first);
    return read ? EXIT_FINE : EXIT_UNUSABLE;
}
