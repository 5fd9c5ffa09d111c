#include "analyzer/mutate/words.h"

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\n';
}

/* Returns where the word ends, or NULL if a quote is left open. */
static const char *read_word(const char *at, Buffer *word)
{
    char quote = 0;
    for (; *at && (quote || !is_blank(*at)); at++) {
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            buffer_add_byte(word, (uint8_t) * ++at);
        else
            buffer_add_byte(word, (uint8_t)*at);
    }
    return quote ? NULL : at;
}

static void add_word(Words *words, Buffer *word)
{
    PUSH(*words, memory_copy(buffer_bytes(word)));
    buffer_free(word);
}

bool words_split(const char *line, Words *words, Error *error)
{
    for (const char *at = line; *at;) {
        if (is_blank(*at)) {
            at++;
            continue;
        }
        Buffer word = {0};
        at = read_word(at, &word);
        add_word(words, &word);
        if (!at)
            return fail(error, "--exec: a quote is never closed");
    }
    return words->count > 0 || fail(error, "--exec: the command is empty");
}

Words words_with_path(const Words *words, const char *path)
{
    Words filled = {0};
    bool placed = false;
    FOR_EACH (each, *words) {
        Buffer word = {0};
        const char *rest = *each;
        for (const char *mark; (mark = strstr(rest, "{}")); rest = mark + 2) {
            buffer_add(&word, bytes_of(rest, (size_t)(mark - rest)));
            buffer_add_text(&word, path);
            placed = true;
        }
        buffer_add_text(&word, rest);
        add_word(&filled, &word);
    }
    if (!placed)
        PUSH(filled, memory_copy(bytes_of_text(path)));
    PUSH(filled, NULL);
    return filled;
}

void words_free(Words *words)
{
    FOR_EACH (word, *words)
        free(*word);
    free(words->items);
    *words = (Words){0};
}
