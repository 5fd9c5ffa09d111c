#include "tui/curses/readable.h"

#include "analyzer/encode/json.h"
#include "analyzer/words/width.h"
#include "dissect/base/limits.h"
#include "dissect/codec/json.h"

enum {
    MOST_READ_BYTES = 256 * KIB,
    LEAST_WIDTH = 8,
};

typedef struct {
    Buffer out;
    char closers[LIMIT_NESTING + 1];
    JsonType last;
} Indenter;

static bool opens(JsonType type)
{
    return type == JSON_OBJECT || type == JSON_ARRAY;
}

/* Numbers stay together on a line, as coordinates and ids read better so. */
static void separate(Indenter *indenter, const JsonEvent *event)
{
    JsonType last = indenter->last;
    bool ends = event->type == JSON_END;
    if (last == JSON_KEY || (ends && opens(last)))
        return;
    if (!ends && !opens(last))
        buffer_add_byte(&indenter->out, ',');
    bool in_a_row = event->type == JSON_NUMBER && last == JSON_NUMBER;
    buffer_add_byte(&indenter->out, in_a_row ? ' ' : '\n');
    buffer_fill(&indenter->out, ' ', in_a_row ? 0 : 2 * (size_t)event->depth);
}

static bool indent(void *context, const JsonEvent *event)
{
    static const char *const words[] = {
        [JSON_NULL] = "null", [JSON_FALSE] = "false", [JSON_TRUE] = "true", [JSON_OBJECT] = "{",
        [JSON_ARRAY] = "[",   [JSON_KEY] = ": ",      [JSON_END] = nullptr};
    Indenter *indenter = context;
    char *closer = &indenter->closers[LESSER(event->depth, LIMIT_NESTING)];
    separate(indenter, event);
    if (event->type == JSON_KEY || event->type == JSON_STRING)
        json_add_string(&indenter->out, event->text);
    else if (event->type == JSON_NUMBER)
        buffer_add(&indenter->out, event->text);
    else if (event->type == JSON_END)
        buffer_add_byte(&indenter->out, (uint8_t)*closer);
    else if (opens(event->type))
        *closer = event->type == JSON_OBJECT ? '}' : ']';
    if (words[event->type])
        buffer_add_text(&indenter->out, words[event->type]);
    indenter->last = event->type;
    return true;
}

static void add_folded(Buffer *out, Bytes text, size_t width)
{
    Buffer line = {};
    while (text.size) {
        line.size = 0;
        text_escape(&line, bytes_split(&text, '\n'));
        Bytes rest = buffer_bytes(&line);
        do {
            Bytes part = text_fit(rest, width);
            buffer_add(out, part);
            buffer_add_byte(out, '\n');
            rest = bytes_skip(rest, GREATER(part.size, 1));
        } while (rest.size);
    }
    buffer_free(&line);
}

void add_readable(Buffer *out, Bytes text, int width)
{
    Bytes shown = bytes_head(text, MOST_READ_BYTES);
    size_t start = 0, room = (size_t)GREATER(width, LEAST_WIDTH);
    while (start < shown.size && shown.data[start] != '{' && shown.data[start] != '[')
        start++;
    Indenter indenter = {.last = JSON_KEY};
    JsonParser *parser = json_parser_new(indent, &indenter);
    bool is_json = json_feed(parser, bytes_skip(shown, start)) == JSON_OK &&
                   (shown.size < text.size || json_finish(parser) == JSON_OK);
    add_folded(out, is_json ? bytes_head(shown, start) : shown, room);
    if (is_json)
        add_folded(out, buffer_bytes(&indenter.out), room);
    if (shown.size < text.size)
        buffer_printf(out, "(and %zu more bytes)\n", text.size - shown.size);
    json_parser_free(parser);
    buffer_free(&indenter.out);
}
