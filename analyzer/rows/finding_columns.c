/* The rows of `validate`. */
#include "analyzer/rows/columns.h"

static Value severity(const Row *row)
{
    return text_value(severity_name(row->finding->severity));
}

static Value code(const Row *row)
{
    return text_value(finding_kinds[row->finding->code].code);
}

static Value conn(const Row *row)
{
    return row->finding->connection ? integer_value(row->finding->connection->id) : NO_VALUE;
}

static Value time(const Row *row)
{
    return integer_value(GREATER(row->finding->stamp.time - row->start_time, 0));
}

static Value frame(const Row *row)
{
    return row->finding->stamp.frame ? count_value(row->finding->stamp.frame) : NO_VALUE;
}

static Value packet(const Row *row)
{
    return row->finding->packet ? count_value(row->finding->packet) : NO_VALUE;
}

static Value offset(const Row *row)
{
    return row->finding->offset == NO_OFFSET ? NO_VALUE : integer_value(row->finding->offset);
}

static Value id(const Row *row)
{
    return row->finding->sprite == NO_SPRITE ? NO_VALUE : integer_value(row->finding->sprite);
}

static Value label(const Row *row)
{
    return row->finding->label.size ? bytes_value(row->finding->label) : NO_VALUE;
}

static Value text(const Row *row)
{
    return text_value(row->finding->text);
}

static const char *severity_choice(size_t index)
{
    return index <= SEVERITY_ERROR ? severity_name((Severity)index) : nullptr;
}

static const char *code_choice(size_t index)
{
    return index < FINDING_COUNT ? finding_kinds[index].code : nullptr;
}

static const Column columns[] = {
    {"severity", KIND_TEXT, severity, 8, .choice = severity_choice},
    {"code", KIND_TEXT, code, 27, .choice = code_choice},
    {"conn", KIND_NUMBER, conn, 4, .always = true},
    {"time", KIND_TIME, time},
    {"frame", KIND_NUMBER, frame, 6, .always = true},
    {"packet", KIND_NUMBER, packet, 6, .always = true},
    {"offset", KIND_NUMBER, offset, 7, .always = true},
    {"id", KIND_NUMBER, id},
    {"label", KIND_TEXT, label},
    {"text", KIND_TEXT, text, 16},
    {"path", KIND_TEXT, column_path, .text_only = true},
};

const RowType finding_rows = {"findings", columns, COUNT_OF(columns)};
