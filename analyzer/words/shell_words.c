#include "analyzer/words/shell_words.h"

#include "dissect/base/cursor.h"

typedef struct {
    Words *words;
    Buffer word;
    bool in_word;
    uint8_t quote; /* that is open, or 0 */
} Splitter;

static void end_word(Splitter *splitter)
{
    if (splitter->in_word)
        PUSH(*splitter->words, memory_copy(buffer_bytes(&splitter->word)));
    splitter->word.size = 0;
    splitter->in_word = false;
}

static bool escapes(const Splitter *splitter, uint8_t next)
{
    return !splitter->quote || (splitter->quote == '"' && next && strchr("\"\\$`", next));
}

/* Returns whether the next line goes on with this one. */
static bool split(Splitter *splitter, Bytes line)
{
    for (Cursor cursor = cursor_of(line); cursor.left;) {
        uint8_t c = cursor_u8(&cursor);
        if (c == '\\' && !cursor.left && splitter->quote != '\'')
            return true;
        if (c == '#' && !splitter->in_word)
            break;
        if (!splitter->quote && (c == ' ' || c == '\t')) {
            end_word(splitter);
            continue;
        }
        splitter->in_word = true;
        if (c == '\\' && cursor.left && escapes(splitter, *cursor.at))
            buffer_add_byte(&splitter->word, cursor_u8(&cursor));
        else if (splitter->quote ? c == splitter->quote : c == '"' || c == '\'')
            splitter->quote ^= c;
        else
            buffer_add_byte(&splitter->word, c);
    }
    return false;
}

/* It ends with LF, CR or both. */
static Bytes take_line(Bytes *text)
{
    size_t size = 0;
    while (size < text->size && text->data[size] != '\n' && text->data[size] != '\r')
        size++;
    Bytes line = bytes_head(*text, size), rest = bytes_skip(*text, size);
    *text = bytes_skip(rest, bytes_start_with(rest, LITERAL("\r\n")) ? 2 : 1);
    return line;
}

bool words_take_line(Bytes *text, Words *words, unsigned *lines, Error *error)
{
    Splitter splitter = {words};
    for (bool goes_on = true; goes_on && text->size; ++*lines) {
        goes_on = split(&splitter, take_line(text));
    }
    end_word(&splitter);
    buffer_free(&splitter.word);
    return !splitter.quote || fail(error, "a quote is never closed");
}

bool words_split(const char *text, Words *words, Error *error)
{
    unsigned lines = 0;
    for (Bytes rest = bytes_of_text(text); rest.size;)
        if (!words_take_line(&rest, words, &lines, error))
            return false;
    return true;
}

Words words_with_path(const Words *words, const char *path)
{
    Words filled = {};
    bool placed = false;
    FOR_EACH (each, *words) {
        Buffer word = {};
        const char *rest = *each;
        for (const char *mark; (mark = strstr(rest, "{}")); rest = mark + 2) {
            buffer_add(&word, bytes_of(rest, (size_t)(mark - rest)));
            buffer_add_text(&word, path);
            placed = true;
        }
        buffer_add_text(&word, rest);
        PUSH(filled, (char *)buffer_text(&word));
    }
    if (!placed)
        PUSH(filled, memory_copy(bytes_of_text(path)));
    PUSH(filled, nullptr);
    return filled;
}

void words_free(Words *words)
{
    FOR_EACH (word, *words)
        free(*word);
    free(words->items);
    *words = (Words){};
}
