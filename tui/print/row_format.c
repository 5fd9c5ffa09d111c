#include "tui/print/row_format.h"

#include <ctype.h>

#include "analyzer/encode/json.h"
#include "analyzer/words/units.h"
#include "analyzer/words/width.h"
#include "tui/print/grid.h"

enum {
    /* The last column of text may run on, but not for the 8 kB that some labels have. */
    LAST_COLUMN_CELLS = 100,
    KEPT_TEXT_BYTES = 24,
    KEPT_CELL_BYTES = 48,
};

/* A column as it is written. Most of a row repeats the one before, so its last cell is kept. */
typedef struct {
    const Column *column;
    bool is_last, has_kept;
    uint8_t kept_size;
    Value kept_value; /* whose text is in `kept_text` */
    uint8_t kept_text[KEPT_TEXT_BYTES], kept_cell[KEPT_CELL_BYTES];
} Cell;

struct RowWriter {
    Format format;
    ARRAY(Cell) cells;
    Buffer scratch;
};

static bool is_for_people(Format format)
{
    return format == FORMAT_TEXT || format == FORMAT_MARKDOWN;
}

RowWriter *row_writer_new(Format format, const RowType *type)
{
    RowWriter *writer = NEW(RowWriter);
    writer->format = format;
    for (const Column *column = type->columns; column < type->columns + type->count; column++)
        if (is_for_people(format) ? column->width > 0 : !column->text_only)
            PUSH(writer->cells, (Cell){column});
    assert(writer->cells.count > 0);
    LAST(writer->cells).is_last = true;
    return writer;
}

void row_writer_free(RowWriter *writer)
{
    if (!writer)
        return;
    free(writer->cells.items);
    buffer_free(&writer->scratch);
    free(writer);
}

static void add_number(Buffer *out, ValueKind kind, Value value)
{
    if (kind == KIND_RATIO)
        add_plain_ratio(out, value.real);
    else if (kind == KIND_TIME)
        add_plain_seconds(out, value.integer);
    else if (kind == KIND_FLAG)
        buffer_add_text(out, value.integer ? "true" : "false");
    else
        add_integer(out, value.integer);
}

static void add_json_member(Buffer *out, const Column *column, Value value)
{
    if (!is_present(value) && !column->always)
        return;
    buffer_add(out, LITERAL(",\""));
    buffer_add_text(out, column->name);
    buffer_add(out, LITERAL("\":"));
    if (!is_present(value))
        buffer_add(out, LITERAL("null"));
    else if (column->kind == KIND_TEXT)
        json_add_string(out, value.text);
    else if (column->kind == KIND_JSON)
        buffer_add(out, value.text);
    else
        add_number(out, column->kind, value);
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

static void add_csv_field(Buffer *out, ValueKind kind, Value value, Buffer *scratch)
{
    if (is_present(value) && kind_is_text(kind))
        add_csv_text(out, value.text, scratch);
    else if (is_present(value))
        add_number(out, kind, value);
    buffer_add_byte(out, ',');
}

/* `text` is safe to print. */
static void add_table_cell(Buffer *out, Format format, const Cell *cell, Bytes text)
{
    const Column *column = cell->column;
    size_t width = GREATER(column->width, strlen(column->name));
    if (format == FORMAT_MARKDOWN) {
        buffer_add_text(out, "| ");
        (kind_is_text(column->kind) ? markdown_escape : buffer_add)(out, text);
    } else if (!kind_is_text(column->kind)) {
        buffer_fill(out, ' ', width - LESSER(text.size, width));
        buffer_add(out, text);
    } else if (cell->is_last && text.size <= LAST_COLUMN_CELLS) {
        buffer_add(out, text);
    } else {
        add_left(out, text, cell->is_last ? LAST_COLUMN_CELLS : width);
    }
    buffer_add_byte(out, ' ');
}

static bool is_kept(const Cell *cell, Value value)
{
    Value kept = cell->kept_value;
    if (!cell->has_kept || is_present(value) != is_present(kept))
        return false;
    if (!is_present(value))
        return true;
    return kind_is_text(cell->column->kind) ? bytes_equal(value.text, kept.text)
                                            : value.integer == kept.integer;
}

static void keep(Cell *cell, Value value, Bytes written)
{
    bool has_text = is_present(value) && kind_is_text(cell->column->kind);
    cell->has_kept =
        written.size <= KEPT_CELL_BYTES && (!has_text || value.text.size <= KEPT_TEXT_BYTES);
    if (!cell->has_kept)
        return;
    if (has_text)
        value.text.data = memcpy(cell->kept_text, value.text.data, value.text.size);
    cell->kept_value = value;
    cell->kept_size = (uint8_t)written.size;
    memcpy(cell->kept_cell, written.data, written.size);
}

OUT_OF_LINE static void add_new_cell(RowWriter *writer, Buffer *out, Cell *cell, Value value)
{
    size_t start = out->size;
    if (is_for_people(writer->format)) {
        writer->scratch.size = 0;
        value_format(&writer->scratch, cell->column->kind, value);
        add_table_cell(out, writer->format, cell, buffer_bytes(&writer->scratch));
    } else if (writer->format == FORMAT_CSV) {
        add_csv_field(out, cell->column->kind, value, &writer->scratch);
    } else {
        add_json_member(out, cell->column, value);
    }
    keep(cell, value, bytes_skip(buffer_bytes(out), start));
}

/* Each cell has brought its own separator, which the first or the last must lose. */
static void end_row(Buffer *out, Format format, size_t start)
{
    if (format == FORMAT_TEXT) {
        while (out->size > start && out->data[out->size - 1] == ' ')
            out->size--;
        buffer_add_byte(out, '\n');
    } else if (format == FORMAT_MARKDOWN) {
        buffer_add(out, LITERAL("|\n"));
    } else if (format == FORMAT_CSV) {
        out->data[out->size - 1] = '\n';
    } else {
        buffer_fill(out, ',', out->size == start);
        out->data[start] = '{';
        buffer_add(out, format == FORMAT_JSONL ? LITERAL("}\n") : LITERAL("}"));
    }
}

void row_writer_add(RowWriter *writer, Buffer *out, const Row *row)
{
    size_t start = out->size;
    for (Cell *cell = writer->cells.items, *last = &LAST(writer->cells); cell <= last; cell++) {
        Value value = column_value(cell->column, row);
        if (!is_kept(cell, value)) {
            add_new_cell(writer, out, cell, value);
        } else if (cell->kept_size) {
            memcpy(buffer_room(out, KEPT_CELL_BYTES), cell->kept_cell,
                   KEPT_CELL_BYTES); /* a fixed size needs no call */
            out->size += cell->kept_size;
        }
    }
    end_row(out, writer->format, start);
}

static void add_title(Buffer *out, Format format, const Cell *cell)
{
    Phrase title = phrase("%s", cell->column->name);
    for (char *c = title.text; *c && format == FORMAT_TEXT; c++)
        *c = (char)toupper(*c);
    if (format == FORMAT_CSV)
        buffer_printf(out, "%s,", title.text);
    else
        add_table_cell(out, format, cell, bytes_of_text(title.text));
}

void row_writer_add_header(const RowWriter *writer, Buffer *out)
{
    Format format = writer->format;
    if (format == FORMAT_JSON || format == FORMAT_JSONL)
        return;
    size_t start = out->size;
    FOR_EACH (cell, writer->cells)
        add_title(out, format, cell);
    end_row(out, format, start);
    if (format != FORMAT_MARKDOWN)
        return;
    FOR_EACH (cell, writer->cells)
        buffer_add_text(out, kind_is_text(cell->column->kind) ? "| --- " : "| ---: ");
    end_row(out, format, start);
}
