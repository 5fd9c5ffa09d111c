#include "tui/curses/field_panes.h"

#include <inttypes.h>

#include "analyzer/words/units.h"
#include "analyzer/words/width.h"

enum {
    NAME_WIDTH = 15,
    MOST_NAME_BYTES = 64,
    MOST_VALUE_BYTES = 512,
    MOST_INDENT = 24,
    OFFSET_WIDTH = 8,
    CELLS_PER_BYTE = 4,
    BYTE_GROUP = 8,
};

static void add_value(Buffer *out, const Field *field)
{
    switch (field->kind) {
    case FIELD_UNSIGNED:
        buffer_printf(out, "%" PRIu64 " ", (uint64_t)field->number);
        break;
    case FIELD_SIGNED:
        buffer_printf(out, "%" PRId64 " ", field->number);
        break;
    case FIELD_REAL:
        buffer_printf(out, "%.9g ", field->real);
        break;
    case FIELD_TEXT:
        buffer_add_byte(out, '\'');
        text_escape(out, bytes_head(field->content, MOST_VALUE_BYTES));
        buffer_add_text(out, "' ");
        break;
    case FIELD_GROUP:
    case FIELD_BYTES:
        buffer_printf(out, "%s byte%s ", format_count(field->bytes.size).text,
                      plural(field->bytes.size));
        break;
    case FIELD_WORD:
        break;
    }
    if (field->word)
        text_escape(out, bytes_of_text(field->word));
}

void add_field_line(Buffer *out, const Field *field)
{
    size_t start = out->size;
    buffer_fill(out, ' ', 1 + (size_t)LESSER(2 * field->depth, MOST_INDENT));
    text_escape(out, bytes_head(field->name, MOST_NAME_BYTES));
    size_t used = text_width(bytes_skip(buffer_bytes(out), start));
    buffer_fill(out, ' ', 1 + (used < NAME_WIDTH ? NAME_WIDTH - used : 0));
    add_value(out, field);
}

void draw_fields(const Fields *fields, uint64_t top, uint64_t selected, Style selection,
                 uint64_t link, Box box)
{
    Buffer line = {};
    for (uint64_t i = top; i < fields->list.count && box.height > 0; i++) {
        line.size = 0;
        add_field_line(&line, &fields->list.items[i]);
        if (i == link)
            buffer_add_text(&line, glyph("→ press o", "-> press o"));
        Style unselected = i == link ? STYLE_ACCENT : STYLE_PLAIN;
        paint_line(&box, i == selected ? selection : unselected, buffer_text(&line));
    }
    buffer_free(&line);
}

static int bytes_per_row(int width)
{
    int count = BYTE_GROUP;
    while (count < 32 && OFFSET_WIDTH + 1 + 2 * count * CELLS_PER_BYTE <= width)
        count *= 2;
    return count;
}

int hex_dump_width(int room)
{
    return OFFSET_WIDTH + 1 + bytes_per_row(room) * CELLS_PER_BYTE;
}

static bool holds(const HexDump *dump, Bytes part, size_t offset)
{
    return part.size && offset - (size_t)(part.data - dump->all.data) < part.size;
}

static void draw_hex_row(const HexDump *dump, size_t first, size_t count, Box row)
{
    paint(&row, STYLE_FAINT, phrase("%06zx", first).text);
    box_take_left(&row, dump->all.size > 0xffffff ? 1 : 2);
    Box hex = box_take_left(&row, (int)count * 3 + 1);
    for (size_t at = first; at < LESSER(first + count, dump->all.size); at++) {
        uint8_t byte = dump->all.data[at];
        bool marked = holds(dump, dump->marked, at);
        Style style = marked                           ? dump->mark
                      : holds(dump, dump->message, at) ? STYLE_PLAIN
                                                       : STYLE_FAINT;
        bool joined = marked && at + 1 < first + count && holds(dump, dump->marked, at + 1);
        paint(&hex, style, phrase("%02x", byte).text);
        paint(&hex, joined ? style : STYLE_PLAIN, " ");
        paint(&row, style, phrase("%c", byte >= ' ' && byte < 0x7f ? byte : '.').text);
    }
}

void draw_hex_dump(HexDump *dump, Box box)
{
    int64_t count = bytes_per_row(box.width), rows = ((int64_t)dump->all.size + count - 1) / count;
    int64_t marked = dump->marked.size ? (dump->marked.data - dump->all.data) / count : 0;
    int64_t start = dump->message.size ? (dump->message.data - dump->all.data) / count : marked;
    int64_t last_top = GREATER(rows - box.height, 0);
    int64_t natural = LESSER(marked - start < box.height - 1 ? start : marked - 1, last_top);
    int64_t top = LESSER(GREATER(natural + dump->scrolled, 0), last_top);
    dump->scrolled = top - natural;
    for (int64_t row = top; row < rows && box.height > 0; row++)
        draw_hex_row(dump, (size_t)(row * count), (size_t)count, box_take_top(&box, 1));
}
