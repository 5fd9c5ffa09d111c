#include "dissect/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include <openssl/crypto.h>
#include <openssl/evp.h>

enum {
    QUOTED_BYTES = 48,
    BASE64_STEP = 1 << 20,
};

size_t utf8_decode(Bytes text, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text.size == 0)
        return 0;
    uint8_t lead = text.data[0];
    *character = lead;
    if (lead < 0x80)
        return 1;
    size_t length = 2;
    if (lead >= 0xf0)
        length = 4;
    else if (lead >= 0xe0)
        length = 3;
    if (lead < 0xc0 || lead > 0xf4 || length > text.size)
        return 0;
    uint32_t value = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text.data[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (text.data[i] & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *character = value;
    return length;
}

static size_t ascii_run(Bytes text)
{
    size_t at = 0;
    while (at + sizeof(uint64_t) <= text.size && !(load_u64le(text.data + at) & EACH_BYTE(0x80)))
        at += sizeof(uint64_t);
    while (at < text.size && text.data[at] < 0x80)
        at++;
    return at;
}

bool utf8_is_valid(Bytes text)
{
    for (size_t length; (text = bytes_skip(text, ascii_run(text))).size;
         text = bytes_skip(text, length)) {
        uint32_t character;
        length = utf8_decode(text, &character);
        if (length == 0)
            return false;
    }
    return true;
}

bool text_is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x61c || c == 0x200e || c == 0x200f ||
           (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

void text_escape(Buffer *out, Bytes text)
{
    while (text.size) {
        uint32_t character = 0;
        size_t plain = text_plain_run(text), length = plain ? plain : utf8_decode(text, &character);
        if (plain || (length && !text_is_control(character)))
            buffer_add(out, bytes_head(text, length));
        else if (length > 1)
            buffer_printf(out, "\\u%04x", character);
        else if (character == '\n')
            buffer_add_text(out, "\\n");
        else
            buffer_printf(out, "\\x%02x", text.data[0]);
        text = bytes_skip(text, length ? length : 1);
    }
}

Phrase phrase(const char *format, ...)
{
    Phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

Phrase text_quote(Bytes text)
{
    Buffer shown = {};
    while (text.size && shown.size < QUOTED_BYTES) {
        uint32_t character;
        size_t length = utf8_decode(text, &character);
        length += length == 0;
        text_escape(&shown, bytes_head(text, length));
        text = bytes_skip(text, length);
    }
    Phrase quoted = phrase("'%s%s'", buffer_text(&shown), text.size ? "..." : "");
    buffer_free(&shown);
    return quoted;
}

void text_fold_digits(Buffer *out, Bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!isdigit(text.data[i]))
            buffer_add_byte(out, text.data[i]);
        else if (i == 0 || !isdigit(text.data[i - 1]))
            buffer_add_byte(out, '#');
    }
}

Bytes text_trim(Bytes text)
{
    while (text.size && isspace(text.data[0]))
        text = bytes_skip(text, 1);
    while (text.size && isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

Bytes text_skip_bom(Bytes text)
{
    return bytes_start_with(text, LITERAL("\xef\xbb\xbf")) ? bytes_skip(text, 3) : text;
}

bool text_equal_fold(Bytes text, const char *other)
{
    return text.size == strlen(other) &&
           strncasecmp((const char *)text.data, other, text.size) == 0;
}

bool text_contains_fold(Bytes text, const char *word)
{
    for (size_t size = strlen(word); text.size >= size; text = bytes_skip(text, 1))
        if (text_equal_fold(bytes_head(text, size), word))
            return true;
    return false;
}

bool text_to_integer(Bytes text, int64_t *value)
{
    size_t first = text.size && text.data[0] == '-';
    if (text.size == first || text.size - first > 18)
        return false;
    int64_t magnitude = 0;
    for (size_t i = first; i < text.size; i++) {
        if (text.data[i] < '0' || text.data[i] > '9')
            return false;
        magnitude = magnitude * 10 + (text.data[i] - '0');
    }
    *value = first ? -magnitude : magnitude;
    return true;
}

bool text_decode_hex(Buffer *out, Bytes text)
{
    for (size_t i = 0; i + 1 < text.size; i += 2) {
        int high = OPENSSL_hexchar2int(text.data[i]);
        int low = OPENSSL_hexchar2int(text.data[i + 1]);
        if (high < 0 || low < 0)
            return false;
        buffer_add_byte(out, (uint8_t)(high << 4 | low));
    }
    return text.size % 2 == 0;
}

bool text_decode_base64(Buffer *out, Bytes text)
{
    /* OpenSSL takes '-' for the start of a PEM trailer and stops there without an error. */
    if (bytes_contain(text, "-"))
        return false;
    EVP_ENCODE_CTX *context = memory_checked(EVP_ENCODE_CTX_new());
    EVP_DecodeInit(context);
    bool sound = true;
    for (bool last = false; sound && !last; text = bytes_skip(text, BASE64_STEP)) {
        Bytes step = bytes_head(text, BASE64_STEP);
        uint8_t *room = buffer_room(out, step.size + 128);
        int size = 0;
        last = step.size == 0;
        sound = (last ? EVP_DecodeFinal(context, room, &size)
                      : EVP_DecodeUpdate(context, room, &size, step.data, (int)step.size)) >= 0;
        out->size += (size_t)size;
    }
    EVP_ENCODE_CTX_free(context);
    return sound;
}

void add_integer(Buffer *out, int64_t value)
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    size_t size = value < 0 ? 2 : 1;
    for (uint64_t power = 10; magnitude >= power; power *= 10) /* 10^19 fits, and is above 2^63 */
        size++;
    uint8_t *start = buffer_room(out, size), *at = start + size;
    out->size += size;
    *start = '-';
    for (; magnitude >= 100; magnitude /= 100) {
        uint32_t pair = (uint32_t)(magnitude % 100);
        *--at = (uint8_t)('0' + pair % 10);
        *--at = (uint8_t)('0' + pair / 10);
    }
    *--at = (uint8_t)('0' + magnitude % 10);
    if (magnitude >= 10)
        *--at = (uint8_t)('0' + magnitude / 10);
}
