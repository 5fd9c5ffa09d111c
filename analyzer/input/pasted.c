#include "analyzer/input/pasted.h"

#include <ctype.h>

#include "analyzer/input/hex_dump.h"

#define NO_BREAK_SPACE LITERAL("\xc2\xa0")

bool pasted_probe(Bytes head)
{
    head = text_trim(text_skip_bom(bytes_head(head, 256)));
    for (size_t i = 0; i < head.size; i++)
        if (!isprint(head.data[i]) && !isspace(head.data[i]) && head.data[i] != 0xc2 &&
            head.data[i] != 0xa0)
            return false;
    return head.size && head.data[0] != '{' && head.data[0] != '<';
}

/* Text copied from a spec or an issue often comes with its Markdown fence. */
static Bytes without_fence(Bytes text)
{
    text = text_trim(text_skip_bom(text));
    if (bytes_start_with(text, LITERAL("```"))) {
        (void)bytes_split(&text, '\n');
        text = bytes_split(&text, '`');
    }
    return text_trim(text);
}

static bool add_plain_hex(Buffer *digits, Bytes text)
{
    while (text.size) {
        bool prefixed = bytes_start_with(text, LITERAL("0x")) ||
                        bytes_start_with(text, LITERAL("0X")) ||
                        bytes_start_with(text, LITERAL("\\x"));
        text = bytes_skip(text, prefixed ? 2 : 0);
        size_t count = count_hex_digits(text);
        if (prefixed && count == 1)
            buffer_add_byte(digits, '0');
        buffer_add(digits, bytes_head(text, count));
        if (count == 0 && bytes_start_with(text, NO_BREAK_SPACE))
            count = 2;
        else if (count == 0 &&
                 (text.size == 0 || !text.data[0] || !strchr(" \t\r\n,:-[]\"'", text.data[0])))
            return false;
        text = bytes_skip(text, count ? count : 1);
    }
    return true;
}

bool pasted_decode_hex(Bytes text, Buffer *out, Phrase *flaw)
{
    text = without_fence(text);
    if (hex_dump_probe(text))
        return hex_dump_decode(text, out, flaw);
    Buffer digits = {};
    bool is_hex = add_plain_hex(&digits, text);
    if (is_hex && digits.size % 2)
        *flaw = phrase("it has an odd number of digits, %zu", digits.size);
    is_hex = is_hex && digits.size && text_decode_hex(out, buffer_bytes(&digits));
    buffer_free(&digits);
    return is_hex;
}

bool pasted_decode_base64(Bytes text, Buffer *out)
{
    text = without_fence(text);
    Buffer plain = {};
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = text.data[i];
        if (c == '-')
            buffer_add_byte(&plain, '+');
        else if (c == '_')
            buffer_add_byte(&plain, '/');
        else if (!isspace(c) && c != '"' && c != '\'')
            buffer_add_byte(&plain, c);
    }
    buffer_fill(&plain, '=', -plain.size % 4);
    bool decoded = text_decode_base64(out, buffer_bytes(&plain)) && out->size;
    buffer_free(&plain);
    return decoded;
}
