#include "analyzer/source/pasted.h"

#include <ctype.h>

enum {
    DUMP_ROW_DIGITS = 32,
};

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

static size_t count_hex_digits(Bytes text)
{
    size_t count = 0;
    while (count < text.size && isxdigit(text.data[count]))
        count++;
    return count;
}

/* xxd, hexdump -C, Wireshark and Chrome all start with an offset of zeros, and no packet does. */
static bool is_dump(Bytes text)
{
    size_t digits = count_hex_digits(text);
    return digits >= 4 && digits <= 8 && digits < text.size &&
           bytes_start_with(LITERAL("00000000"), bytes_head(text, digits));
}

/* The row ends at 16 bytes, or at the wider space before its column of characters. */
static void add_dump_row(Buffer *digits, Bytes row)
{
    row = bytes_skip(row, count_hex_digits(row));
    row = text_trim(bytes_skip(row, bytes_start_with(row, LITERAL(":"))));
    const char *wide = count_hex_digits(row) == 2 ? "   " : "  ";
    for (size_t start = digits->size, count;
         digits->size - start < DUMP_ROW_DIGITS && (count = count_hex_digits(row));) {
        buffer_add(digits, bytes_head(row, count));
        row = bytes_skip(row, count);
        if (bytes_start_with(row, bytes_of_text(wide)))
            return;
        row = text_trim(row);
    }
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
    Buffer digits = {0};
    bool is_hex = is_dump(text);
    if (!is_hex)
        is_hex = add_plain_hex(&digits, text);
    else
        while (text.size)
            add_dump_row(&digits, text_trim(bytes_split(&text, '\n')));
    if (is_hex && digits.size % 2)
        *flaw = phrase("it has an odd number of digits, %zu", digits.size);
    is_hex = is_hex && digits.size && text_decode_hex(out, buffer_bytes(&digits));
    buffer_free(&digits);
    return is_hex;
}

bool pasted_decode_base64(Bytes text, Buffer *out)
{
    text = without_fence(text);
    Buffer plain = {0};
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = text.data[i];
        if (!isspace(c) && c != '"' && c != '\'')
            buffer_add_byte(&plain, c == '-' ? '+' : c == '_' ? '/' : c);
    }
    buffer_fill(&plain, '=', -plain.size % 4);
    bool decoded = text_decode_base64(out, buffer_bytes(&plain)) && out->size;
    buffer_free(&plain);
    return decoded;
}
