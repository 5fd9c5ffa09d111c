#include "analyzer/words/width.h"

#include <langinfo.h>
#include <wchar.h>

#include "dissect/base/text.h"

/* Returns the size of the first character and sets its width. */
static size_t measure(Bytes text, size_t *width)
{
    uint32_t character = 0;
    size_t size = text.data[0] < 0x80 ? 0 : utf8_decode(text, &character);
    int cells = size ? wcwidth((wchar_t)character) : 1;
    *width = cells < 0 ? 1 : (size_t)cells;
    return size ? size : 1;
}

size_t text_width(Bytes text)
{
    size_t total = text_plain_run(text);
    for (size_t at = total, width; at < text.size; total += width)
        at += measure(bytes_skip(text, at), &width);
    return total;
}

Bytes text_fit(Bytes text, size_t width)
{
    size_t at = text_plain_run(bytes_head(text, width));
    width -= at;
    for (size_t cells; at < text.size; width -= cells) {
        size_t size = measure(bytes_skip(text, at), &cells);
        if (cells > width)
            break;
        at += size;
    }
    return bytes_head(text, at);
}

void add_left(Buffer *out, Bytes text, size_t width)
{
    Bytes shown = text_fit(text, width);
    size_t dots = shown.size < text.size ? LESSER(width, 2) : 0;
    if (dots)
        shown = text_fit(text, width - dots);
    buffer_add(out, shown);
    buffer_fill(out, '.', dots);
    buffer_fill(out, ' ', width - dots - text_width(shown));
}

void add_right(Buffer *out, Bytes text, size_t width)
{
    size_t used = text_width(text);
    buffer_fill(out, ' ', used < width ? width - used : 0);
    buffer_add(out, text);
}

void add_wrapped(Buffer *out, Bytes text, size_t indent, size_t width)
{
    for (size_t room = width > indent + 2 ? width - indent : 2;;) {
        Bytes line = text_fit(text, room);
        size_t end = line.size;
        while (line.size < text.size && end > 0 && text.data[end] != ' ')
            end--;
        line = end ? bytes_head(line, end) : line;
        buffer_add(out, line);
        buffer_add_byte(out, '\n');
        text = text_trim(bytes_skip(text, line.size));
        if (text.size == 0)
            return;
        buffer_fill(out, ' ', indent);
    }
}

void add_bar(Buffer *out, uint64_t part, uint64_t all, size_t width)
{
    static const char *const partial[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    bool unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    size_t eighths =
        all ? (size_t)((double)LESSER(part, all) / (double)all * (double)width * 8) : 0;
    for (size_t i = 0; i < (unicode ? eighths : eighths + 4) / 8; i++)
        buffer_add_text(out, unicode ? "█" : "#");
    buffer_add_text(out, unicode ? partial[eighths % 8] : "");
}
