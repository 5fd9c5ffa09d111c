#include "tui/print/row_format.h"

#include <ctype.h>
#include <math.h>

#include "analyzer/encode/json.h"
#include "analyzer/words/units.h"
#include "analyzer/words/width.h"
#include "tui/print/grid.h"

enum {
    /* The last column of text may run on, but not for the 8 kB that some labels have. */
    LAST_COLUMN_CELLS = 100,
};

static void add_number(Buffer *out, ValueKind kind, Value value)
{
    if (kind == KIND_RATIO)
        add_decimal(out, llround(value.real * 1000), 3);
    else if (kind == KIND_TIME)
        add_decimal(out, value.integer / 1000, 6);
    else if (kind == KIND_FLAG)
        buffer_add_text(out, value.integer ? "true" : "false");
    else
        add_integer(out, value.integer);
}

void row_add_json(Buffer *out, const RowType *type, const Row *row)
{
    uint8_t joint = '{';
    for (const Column *column = type->columns; column < type->columns + type->count; column++) {
        Value value = column->text_only ? NO_VALUE : column_value(column, row);
        if (!is_present(value) && !column->always)
            continue;
        buffer_add(out, bytes_of((uint8_t[]){joint, '"'}, 2));
        buffer_add_text(out, column->name);
        buffer_add(out, LITERAL("\":"));
        joint = ',';
        if (!is_present(value))
            buffer_add(out, LITERAL("null"));
        else if (column->kind == KIND_TEXT)
            json_add_string(out, value.text);
        else if (column->kind == KIND_JSON)
            buffer_add(out, value.text);
        else
            add_number(out, column->kind, value);
    }
    buffer_add_byte(out, '}');
}

/* Controls are escaped as on a terminal, so a row is one line. A leading ' keeps a spreadsheet from
 * taking the text for a formula. Semicolons are quoted too, as some locales split at them. */
static void add_csv_text(Buffer *out, Bytes text, Buffer *scratch)
{
    if (text_plain_run(text) < text.size) {
        scratch->size = 0;
        text_escape(scratch, text);
        text = buffer_bytes(scratch);
    }
    bool quoted = false;
    for (size_t i = 0; i < text.size; i++)
        quoted |= text.data[i] == '"' || text.data[i] == ',' || text.data[i] == ';';
    Bytes start = text.size && text.data[0] == ' ' ? text_trim(text) : text;
    buffer_add(out, quoted ? LITERAL("\"") : NO_BYTES);
    if (start.size && strchr("=+-@", start.data[0]))
        buffer_add_byte(out, '\'');
    for (size_t i = 0; quoted && i < text.size; i++)
        buffer_fill(out, text.data[i], text.data[i] == '"' ? 2 : 1);
    buffer_add(out, quoted ? LITERAL("\"") : text);
}

static void add_csv_row(Buffer *out, const RowType *type, const Row *row, Buffer *scratch)
{
    for (const Column *column = type->columns; column < type->columns + type->count; column++) {
        if (column->text_only)
            continue;
        Value value = column_value(column, row);
        if (is_present(value) && kind_is_text(column->kind))
            add_csv_text(out, value.text, scratch);
        else if (is_present(value))
            add_number(out, column->kind, value);
        buffer_add_byte(out, ',');
    }
    out->data[out->size - 1] = '\n';
}

static const Column *last_shown(const RowType *type)
{
    const Column *column = type->columns + type->count - 1;
    while (column > type->columns && !column->width)
        column--;
    return column;
}

static void add_cell(Buffer *out, Format format, const Column *column, Bytes text, bool last)
{
    if (format == FORMAT_MARKDOWN) {
        buffer_add_text(out, "| ");
        (kind_is_text(column->kind) ? markdown_escape : buffer_add)(out, text);
        buffer_add_text(out, last ? " |\n" : " ");
        return;
    }
    size_t width = GREATER(column->width, strlen(column->name));
    if (!kind_is_text(column->kind))
        buffer_fill(out, ' ', width - LESSER(text.size, width));
    if (!kind_is_text(column->kind) || (last && text.size <= LAST_COLUMN_CELLS))
        buffer_add(out, text);
    else
        add_left(out, text, last ? LAST_COLUMN_CELLS : width);
    while (last && out->size && out->data[out->size - 1] == ' ')
        out->size--;
    buffer_add_byte(out, last ? '\n' : ' ');
}

void row_add(Buffer *out, Format format, const RowType *type, const Row *row, Buffer *scratch)
{
    if (format == FORMAT_CSV) {
        add_csv_row(out, type, row, scratch);
    } else if (format == FORMAT_JSON || format == FORMAT_JSONL) {
        row_add_json(out, type, row);
        buffer_add(out, format == FORMAT_JSONL ? LITERAL("\n") : NO_BYTES);
    } else {
        for (const Column *column = type->columns, *last = last_shown(type); column <= last;
             column++) {
            if (!column->width)
                continue;
            scratch->size = 0;
            value_format(scratch, column->kind, column_value(column, row));
            add_cell(out, format, column, buffer_bytes(scratch), column == last);
        }
    }
}

void row_add_header(Buffer *out, Format format, const RowType *type)
{
    const Column *last = last_shown(type), *end = type->columns + type->count;
    for (const Column *column = type->columns; column < end; column++) {
        Phrase title = phrase("%s", column->name);
        for (char *c = title.text; *c && format == FORMAT_TEXT; c++)
            *c = (char)toupper(*c);
        if (format == FORMAT_CSV && !column->text_only)
            buffer_printf(out, "%s,", column->name);
        else if (column->width && (format == FORMAT_TEXT || format == FORMAT_MARKDOWN))
            add_cell(out, format, column, bytes_of_text(title.text), column == last);
    }
    if (format == FORMAT_CSV)
        out->data[out->size - 1] = '\n';
    for (const Column *column = type->columns; format == FORMAT_MARKDOWN && column <= last;
         column++)
        if (column->width)
            buffer_printf(out, "| ---%s%s", kind_is_text(column->kind) ? " " : ": ",
                          column == last ? "|\n" : "");
}
