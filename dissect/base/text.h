/* Someone else's bytes, made safe to show. */
#pragma once

#include "dissect/base/buffer.h"

/* Decodes one character and returns its length, or 0 where the bytes are not UTF-8. */
size_t utf8_decode(Bytes text, uint32_t *character);
bool utf8_is_valid(Bytes text);

/* At most the first `most` bytes, without cutting a character in two. */
static inline Bytes utf8_head(Bytes text, size_t most)
{
    size_t size = LESSER(most, text.size);
    while (size < text.size && size > 0 && most - size < 3 && (text.data[size] & 0xc0) == 0x80)
        size--;
    return bytes_head(text, size);
}

/* Whether a character can move a terminal's cursor, break a line or reorder what is around it. */
bool text_is_control(uint32_t character);

/* How many bytes from the start are printable ASCII, which most text is all of. */
static inline size_t text_plain_run(Bytes text)
{
    size_t size = 0;
    while (size < text.size && (uint8_t)(text.data[size] - ' ') < 0x7f - ' ')
        size++;
    return size;
}

/* Adds `text` with controls and broken UTF-8 written as \n, \x1b or \u202e. */
void text_escape(Buffer *out, Bytes text);

/* A short string returned by value, for use as an argument of printf. */
typedef struct {
    char text[128];
} Phrase;

[[gnu::format(printf, 1, 2)]]
Phrase phrase(const char *format, ...);

/* The start of `text`, escaped, in single quotes. */
Phrase text_quote(Bytes text);

/* Adds `text` with each run of digits as one '#', so that "cog 7" and "cog 12" are alike. */
void text_fold_digits(Buffer *out, Bytes text);

/* Adds the digits of a number, faster than printf. */
void add_integer(Buffer *out, int64_t value);

Bytes text_trim(Bytes text);
Bytes text_skip_bom(Bytes text);
bool text_equal_fold(Bytes text, const char *other);

/* Whether `word`, in any case, is anywhere in the text. */
bool text_contains_fold(Bytes text, const char *word);

/* Reads a whole decimal integer of at most 18 digits, with an optional minus. */
bool text_to_integer(Bytes text, int64_t *value);

/* Add what `text` decodes to and return true, if it is well-formed. */
bool text_decode_hex(Buffer *out, Bytes text);
bool text_decode_base64(Buffer *out, Bytes text);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
