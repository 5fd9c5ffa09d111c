#include "tui/print/row_output.h"

#include "analyzer/rows/row_groups.h"
#include "analyzer/rows/top_rows.h"
#include "dissect/base/text.h"
#include "tui/print/console.h"
#include "tui/print/row_format.h"

struct RowOutput {
    Format format;
    const RowType *type; /* as printed */
    Filter *filter;
    RowGroups *groups;
    const Column *group_key, *sort_key;
    bool downward;
    uint64_t top, added, printed;
    TopRows held; /* rows that wait to be sorted, already formatted */
    RowWriter *writer;
    FieldPaths field_paths;
    Buffer scratch, line;
};

static void free_output(RowOutput *output)
{
    filter_free(output->filter);
    row_groups_free(output->groups);
    ranking_free(&output->held.rows);
    field_paths_free(&output->field_paths);
    buffer_free(&output->scratch);
    row_writer_free(output->writer);
    buffer_free(&output->line);
    free(output);
}

static bool choose_sort(RowOutput *output, const char *sort, Error *error)
{
    if (!sort) {
        static const char *const usual_keys[] = {"sent_bytes", "wire_bytes"};
        for (size_t i = 0;
             i < COUNT_OF(usual_keys) && !output->sort_key && (output->top || output->groups); i++)
            output->sort_key = column_find(output->type, bytes_of_text(usual_keys[i]), nullptr);
        if (!output->sort_key && output->groups)
            output->sort_key = column_find(output->type, LITERAL("count"), nullptr);
        output->downward = true;
        return true;
    }
    return sort_parse(output->type, sort, &output->sort_key, &output->downward, error) ||
           fail(error, "--sort: %s", error->text);
}

static bool configure(RowOutput *output, const Options *options, Error *error)
{
    if (options->filter) {
        output->filter = filter_parse(options->filter, output->type, error);
        if (!output->filter)
            return fail(error, "--filter: %s", error->text);
    }
    if (options->group_by) {
        output->group_key = column_find(output->type, bytes_of_text(options->group_by), error);
        if (!output->group_key)
            return fail(error, "--group-by: %s", error->text);
        output->groups = row_groups_new(output->type, output->group_key);
        output->type = row_groups_type(output->groups);
    }
    output->writer = row_writer_new(output->format, output->type);
    if (!choose_sort(output, options->sort, error))
        return false;
    if (output->sort_key)
        top_rows_init(&output->held, output->sort_key->kind, output->downward,
                      output->top ? output->top : SIZE_MAX);
    return true;
}

RowOutput *row_output_new(const Options *options, const RowType *type, Error *error)
{
    RowOutput *output = NEW(RowOutput);
    *output = (RowOutput){.format = options->format, .type = type, .top = options->top};
    if (configure(output, options, error))
        return output;
    free_output(output);
    return nullptr;
}

static void begin_line(RowOutput *output)
{
    if (output->format == FORMAT_JSON)
        buffer_add_text(console_out(), output->printed ? ",\n" : "[\n");
    else if (output->printed == 0)
        row_writer_add_header(output->writer, console_out());
    output->printed++;
}

static void hold(RowOutput *output, const Row *row)
{
    RankedRow held = {output->added++, column_value(output->sort_key, row)};
    if (!ranking_admits(&output->held.rows, &held))
        return;
    output->line.size = 0;
    row_writer_add(output->writer, &output->line, row);
    held.line = buffer_bytes(&output->line);
    held.value = column_value(output->sort_key, row); /* its text was in the scratch */
    top_rows_add(&output->held, held);
}

static void print_or_hold(RowOutput *output, const Row *row)
{
    if (output->sort_key) {
        hold(output, row);
    } else if (!output->top || output->printed < output->top) {
        begin_line(output);
        row_writer_add(output->writer, console_out(), row);
        console_flush_if_full();
    }
}

bool row_output_accepts(RowOutput *output, Row *row)
{
    row->field_paths = &output->field_paths;
    row->scratch = &output->scratch;
    return !output->filter || filter_matches(output->filter, row);
}

bool row_output_add(RowOutput *output, Row *row)
{
    if (!row_output_accepts(output, row))
        return false;
    if (output->groups)
        row_groups_add(output->groups, row);
    else
        print_or_hold(output, row);
    return true;
}

void row_output_finish(RowOutput *output, bool read)
{
    for (size_t i = 0; output->groups && i < row_groups_count(output->groups); i++)
        print_or_hold(output, &(Row){.item = row_groups_at(output->groups, i)});
    ranking_settle(&output->held.rows);
    for (size_t i = 0; i < output->held.rows.count; i++) {
        begin_line(output);
        buffer_add(console_out(), top_rows_at(&output->held, i)->line);
        console_flush_if_full();
    }
    if (output->format == FORMAT_JSON && (output->printed || read))
        buffer_add_text(console_out(), output->printed ? "\n]\n" : "[]\n");
    else if (!output->printed && read)
        row_writer_add_header(output->writer, console_out());
    free_output(output);
}
