#include "tui/curses/prompt.h"

#include <limits.h>
#include <wchar.h>

#include "analyzer/words/width.h"

enum {
    MOST_PROMPT_BYTES = 1000,
};

void prompt_open(Prompt *prompt, const char *label, const char *text, PromptHandler *handler,
                 void *context)
{
    prompt_free(prompt);
    *prompt = (Prompt){handler, context, label};
    text_escape(&prompt->text, bytes_of_text(text));
    prompt->cursor = prompt->text.size;
}

void prompt_free(Prompt *prompt)
{
    buffer_free(&prompt->text);
    buffer_free(&prompt->hint);
    *prompt = (Prompt){};
}

/* Where the character before or after the cursor starts. */
static size_t beside_cursor(const Prompt *prompt, bool after)
{
    size_t at = prompt->cursor, end = after ? prompt->text.size : 0;
    while (at != end) {
        at = after ? at + 1 : at - 1;
        if (at == end || (prompt->text.data[at] & 0xc0) != 0x80)
            break;
    }
    return at;
}

static void splice_text(Prompt *prompt, size_t from, size_t to, Bytes with)
{
    Buffer text = {};
    buffer_add(&text, bytes_head(buffer_bytes(&prompt->text), from));
    buffer_add(&text, with);
    prompt->cursor = text.size;
    buffer_add(&text, bytes_skip(buffer_bytes(&prompt->text), to));
    buffer_free(&prompt->text);
    prompt->text = text;
}

static void type_character(Prompt *prompt, int press)
{
    if (press <= 0 || text_is_control((uint32_t)press) || prompt->text.size >= MOST_PROMPT_BYTES)
        return;
    char bytes[MB_LEN_MAX];
    size_t size = wcrtomb(bytes, (wchar_t)press, &(mbstate_t){});
    if (size <= sizeof bytes)
        splice_text(prompt, prompt->cursor, prompt->cursor, bytes_of(bytes, size));
}

static void submit(View *view, Prompt *prompt)
{
    Prompt asked = *prompt;
    *prompt = (Prompt){};
    if (asked.handler(view, asked.context, buffer_text(&asked.text), &asked.error))
        prompt_free(&asked);
    else
        *prompt = asked;
}

void prompt_press(View *view, Prompt *prompt, int press)
{
    if (press == PRESS_ENTER)
        submit(view, prompt);
    else if (press == PRESS_ESCAPE)
        prompt_free(prompt);
    else if (press == SPECIAL(KEY_LEFT) || press == SPECIAL(KEY_RIGHT))
        prompt->cursor = beside_cursor(prompt, press == SPECIAL(KEY_RIGHT));
    else if (press == SPECIAL(KEY_HOME) || press == CONTROL('a'))
        prompt->cursor = 0;
    else if (press == SPECIAL(KEY_END) || press == CONTROL('e'))
        prompt->cursor = prompt->text.size;
    else if (press == SPECIAL(KEY_BACKSPACE))
        splice_text(prompt, beside_cursor(prompt, false), prompt->cursor, NO_BYTES);
    else if (press == SPECIAL(KEY_DC))
        splice_text(prompt, prompt->cursor, beside_cursor(prompt, true), NO_BYTES);
    else if (press == CONTROL('u'))
        splice_text(prompt, 0, prompt->cursor, NO_BYTES);
    else
        type_character(prompt, press);
}

void prompt_draw_help(const Prompt *prompt, Box *above)
{
    bool failed = prompt->error.text[0] != 0;
    Bytes rest = failed ? bytes_of_text(prompt->error.text) : buffer_bytes(&prompt->hint);
    Buffer line = {}, lines = {};
    size_t width = (size_t)GREATER(above->width, 20);
    while (rest.size) {
        line.size = 0;
        text_escape(&line, bytes_split(&rest, '\n'));
        if (text_width(buffer_bytes(&line)) <= width) /* the spaces before a caret must stay */
            buffer_add(&lines, buffer_bytes(&line));
        else
            add_wrapped(&lines, buffer_bytes(&line), 0, width);
        if (lines.size && lines.data[lines.size - 1] != '\n')
            buffer_add_byte(&lines, '\n');
    }
    int count = 0;
    for (size_t i = 0; i < lines.size; i++)
        count += lines.data[i] == '\n';
    Box room = box_take_bottom(above, count ? count + 1 : 0);
    paint_rule(&room, "");
    paint_lines(&room, failed ? STYLE_ERROR : STYLE_FAINT, buffer_bytes(&lines));
    buffer_free(&line);
    buffer_free(&lines);
}

void prompt_draw(const Prompt *prompt, Box line)
{
    paint(&line, STYLE_HEADING, prompt->label);
    Bytes text = buffer_bytes(&prompt->text), before = bytes_head(text, prompt->cursor);
    while (before.size && (int)text_width(before) >= line.width - 2) {
        size_t size = utf8_decode(before, &(uint32_t){});
        before = bytes_skip(before, GREATER(size, 1));
    }
    Box room = line;
    paint_lines(&room, STYLE_PLAIN, bytes_skip(text, prompt->cursor - before.size));
    move(line.y, line.x + (int)text_width(before));
}
