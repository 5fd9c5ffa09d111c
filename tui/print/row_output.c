#include "tui/print/row_output.h"

#include "analyzer/rows/row_groups.h"
#include "dissect/base/text.h"
#include "tui/print/console.h"
#include "tui/print/row_format.h"

/* A row that waits to be sorted, already formatted. A text key follows its line. */
typedef struct {
    Value key;
    uint64_t order;
    uint8_t *line;
    uint32_t line_size;
    uint8_t kind;
    bool downward;
} HeldRow;

struct RowOutput {
    Format format;
    const RowType *type; /* as printed */
    Filter *filter;
    RowGroups *groups;
    const Column *group_key, *sort_key;
    bool downward, has_cutoff;
    uint64_t top, added, printed;
    ARRAY(HeldRow) held;
    Buffer scratch, cell, line;
};

static void free_output(RowOutput *output)
{
    filter_free(output->filter);
    row_groups_free(output->groups);
    FOR_EACH (row, output->held)
        free(row->line);
    free(output->held.items);
    buffer_free(&output->scratch);
    buffer_free(&output->cell);
    buffer_free(&output->line);
    free(output);
}

static bool choose_sort(RowOutput *output, const char *sort, Error *error)
{
    if (!sort) {
        if (output->top || output->groups)
            output->sort_key = column_find(output->type, LITERAL("wire_bytes"), NULL);
        if (!output->sort_key && output->groups)
            output->sort_key = column_find(output->type, LITERAL("count"), NULL);
        return output->downward = true;
    }
    return sort_parse(output->type, sort, &output->sort_key, &output->downward, error) ||
           fail(error, "--sort: %s", error->text);
}

static bool configure(RowOutput *output, const Options *options, Error *error)
{
    if (options->filter && !(output->filter = filter_parse(options->filter, output->type, error)))
        return fail(error, "--filter: %s", error->text);
    if (options->group_by) {
        if (!(output->group_key =
                  column_find(output->type, bytes_of_text(options->group_by), error)))
            return fail(error, "--group-by: %s", error->text);
        output->groups = row_groups_new(output->type, output->group_key);
        output->type = row_groups_type(output->groups);
    }
    return choose_sort(output, options->sort, error);
}

RowOutput *row_output_new(const Options *options, const RowType *type, Error *error)
{
    RowOutput *output = NEW(RowOutput);
    *output = (RowOutput){.format = options->format, .type = type, .top = options->top};
    if (configure(output, options, error))
        return output;
    free_output(output);
    return NULL;
}

static void begin_line(RowOutput *output)
{
    if (output->format == FORMAT_JSON)
        buffer_add_text(console_out(), output->printed ? ",\n" : "[\n");
    else if (output->printed == 0)
        row_add_header(console_out(), output->format, output->type);
    output->printed++;
}

/* Rows without the key come last, whichever the direction. */
static int by_key(const void *a, const void *b)
{
    const HeldRow *left = a, *right = b;
    int order = value_compare(left->kind, left->key, right->key);
    if (left->downward || !left->key.present || !right->key.present)
        order = -order;
    return order ? order : ORDER(left->order, right->order);
}

static void cut_to_top(RowOutput *output)
{
    SORT(output->held, by_key);
    while (output->top && output->held.count > output->top)
        free(output->held.items[--output->held.count].line);
}

static void hold(RowOutput *output, const Row *row)
{
    const Column *column = output->sort_key;
    HeldRow held = {.key = column_value(column, row),
                    .order = output->added++,
                    .kind = (uint8_t)column->kind,
                    .downward = output->downward};
    if (output->has_cutoff && by_key(&held, &output->held.items[output->top - 1]) > 0)
        return;
    bool has_text = held.key.present && kind_is_text(column->kind);
    output->line.size = 0;
    buffer_add(&output->line,
               has_text ? held.key.text : NO_BYTES); /* before the scratch is used again */
    row_add(&output->line, output->format, output->type, row, &output->cell);
    held.line = memory_copy(buffer_bytes(&output->line));
    held.line_size = (uint32_t)output->line.size;
    if (has_text)
        held.key.text.data = held.line;
    PUSH(output->held, held);
    if (output->top && output->held.count > 2 * output->top) {
        cut_to_top(output);
        output->has_cutoff = true;
    }
}

static void print_or_hold(RowOutput *output, const Row *row)
{
    if (output->sort_key) {
        hold(output, row);
    } else if (!output->top || output->printed < output->top) {
        begin_line(output);
        row_add(console_out(), output->format, output->type, row, &output->cell);
        console_flush_if_full();
    }
}

bool row_output_accepts(RowOutput *output, Row *row)
{
    row->scratch = &output->scratch;
    return !output->filter || filter_matches(output->filter, row);
}

void row_output_add(RowOutput *output, Row *row)
{
    if (!row_output_accepts(output, row))
        return;
    if (output->groups)
        row_groups_add(output->groups, row);
    else
        print_or_hold(output, row);
}

void row_output_finish(RowOutput *output, bool read)
{
    for (size_t i = 0; output->groups && i < row_groups_count(output->groups); i++)
        print_or_hold(output, &(Row){.item = row_groups_at(output->groups, i)});
    cut_to_top(output);
    FOR_EACH (row, output->held) {
        begin_line(output);
        size_t key_size = row->key.present && kind_is_text(row->kind) ? row->key.text.size : 0;
        buffer_add(console_out(), bytes_skip(bytes_of(row->line, row->line_size), key_size));
        console_flush_if_full();
    }
    if (output->format == FORMAT_JSON && (output->printed || read))
        buffer_add_text(console_out(), output->printed ? "\n]\n" : "[]\n");
    else if (!output->printed && read)
        row_add_header(console_out(), output->format, output->type);
    free_output(output);
}
