#include "analyzer/rows/field_sums.h"
#include "tui/commands/commands.h"
#include "tui/print/console.h"
#include "tui/print/row_output.h"

static void add_row(void *output, const FieldSum *field)
{
    row_output_add(output, &(Row){.item = field});
}

Exit command_fields(const Options *options)
{
    Options costliest_first = *options;
    if (!options->sort && !options->group_by)
        costliest_first.sort = "sent_bytes";
    Error error;
    RowOutput *output = row_output_new(&costliest_first, &field_rows, &error);
    if (!output)
        return refuse(&error);
    FieldSums sums = {};
    Run *run;
    bool read = read_input(&options->input, field_sums_sink(&sums), &run);
    field_sums_visit(&sums, add_row, output);
    row_output_finish(output, read);
    if (read)
        warn_of_unshown(run);
    if (read && sums.count == 0)
        say("no packet holds JSON or MessagePack; 'spritecap report' shows what there is");
    run_free(run);
    field_sums_free(&sums);
    return read ? EXIT_FINE : EXIT_UNUSABLE;
}
