#include "analyzer/input/hex_dump.h"

#include <ctype.h>

#include "dissect/base/limits.h"

enum {
    ROW_BYTES = 16,
    WORD_DIGITS = 4,
    OCTAL_WORD_DIGITS = 6,
    /* Of the offsets that od, and hexdump without -C, print by default. */
    PLAIN_OFFSET_DIGITS = 7,
    MOST_REPEATED_BYTES = 64 * MIB,
};

size_t count_hex_digits(Bytes text)
{
    size_t count = 0;
    while (count < text.size && isxdigit(text.data[count]))
        count++;
    return count;
}

bool hex_dump_probe(Bytes text)
{
    size_t digits = count_hex_digits(text);
    return digits >= 4 && digits <= 8 && digits < text.size &&
           bytes_start_with(LITERAL("00000000"), bytes_head(text, digits));
}

typedef struct {
    Bytes offset, groups;
    size_t group_digits; /* of its first */
    bool swapped;        /* its groups are little-endian words */
} DumpRow;

static DumpRow split_row(Bytes line)
{
    Bytes offset = bytes_head(line, count_hex_digits(line)), rest = bytes_skip(line, offset.size);
    bool has_colon = bytes_start_with(rest, LITERAL(":"));
    rest = text_trim(bytes_skip(rest, has_colon));
    size_t digits = count_hex_digits(rest);
    return (DumpRow){offset, rest, digits,
                     !has_colon && offset.size == PLAIN_OFFSET_DIGITS && digits == WORD_DIGITS};
}

/* The row ends at 16 bytes, or at the wider space before its column of characters. */
static bool add_row(Buffer *out, const DumpRow *row)
{
    Bytes wide = row->group_digits == 2 ? LITERAL("   ") : LITERAL("  "), rest = row->groups;
    size_t start = out->size;
    for (size_t count; out->size - start < ROW_BYTES && (count = count_hex_digits(rest));) {
        Bytes group = bytes_head(rest, count);
        size_t low_digits = row->swapped ? count / 2 : 0;
        if (!text_decode_hex(out, bytes_skip(group, low_digits)) ||
            !text_decode_hex(out, bytes_head(group, low_digits)))
            return false;
        rest = bytes_skip(rest, count);
        if (bytes_start_with(rest, wide))
            break;
        rest = text_trim(rest);
    }
    return true;
}

typedef struct {
    int radix; /* of the offsets */
    Buffer *out;
    size_t last_row_size;
    bool repeats; /* a line "*" stands for copies of the last row, up to the next offset */
    bool padded;  /* the last row may end with half a word */
} Dump;

static bool advance_to(Dump *dump, Bytes offset_text)
{
    Phrase text = phrase("%.*s", PRINT_BYTES(bytes_head(offset_text, 16)));
    char *end;
    uint64_t offset = strtoull(text.text, &end, dump->radix);
    Buffer *out = dump->out;
    size_t step = dump->last_row_size;
    while (dump->repeats && step && out->size + step <= LESSER(offset, MOST_REPEATED_BYTES)) {
        uint8_t *room = buffer_room(out, step);
        memcpy(room, room - step, step);
        out->size += step;
    }
    dump->repeats = false;
    if (dump->padded && out->size == offset + 1)
        out->size--;
    return !*end && out->size == offset;
}

/* Returns the number of the first line that does not fit, or 0. */
static size_t read_rows(Dump *dump, Bytes text)
{
    size_t number = 0;
    while (text.size) {
        Bytes line = text_trim(bytes_split(&text, '\n'));
        DumpRow row = split_row(line);
        number++;
        dump->repeats |= bytes_is(line, "*");
        if (row.offset.size < 4)
            continue;
        if (!advance_to(dump, row.offset))
            return number;
        size_t before = dump->out->size;
        if (!add_row(dump->out, &row))
            return number;
        dump->last_row_size = dump->out->size - before;
        dump->padded = row.swapped;
    }
    return dump->repeats ? number : 0;
}

bool hex_dump_decode(Bytes text, Buffer *out, Phrase *flaw)
{
    DumpRow first = split_row(text);
    if (first.offset.size == PLAIN_OFFSET_DIGITS && first.group_digits == OCTAL_WORD_DIGITS) {
        *flaw = phrase("its words are octal, where 'od -t x1' would print bytes");
        return false;
    }
    bool is_od = first.offset.size == PLAIN_OFFSET_DIGITS && !first.swapped;
    const int radixes[] = {is_od ? 8 : 16, is_od ? 16 : 8, 10};
    size_t furthest = 0;
    for (size_t i = 0; i < COUNT_OF(radixes); i++) {
        out->size = 0;
        size_t line = read_rows(&(Dump){radixes[i], out}, text);
        if (line == 0)
            return out->size > 0;
        furthest = GREATER(furthest, line);
    }
    *flaw = phrase("line %zu of the dump does not follow from the lines before it", furthest);
    return false;
}
