#include "analyzer/encode/pack.h"

#include "dissect/codec/msgpack.h"

void pack_add_integer(Buffer *out, int64_t value, bool records)
{
    if (value >= -32 && value < (records ? FIRST_RECORD_ID : 0x80)) {
        buffer_add_byte(out, (uint8_t)value);
    } else if (value >= 0 && value <= UINT8_MAX) {
        buffer_add_be(out, 0xcc00 | (uint64_t)value, 2);
    } else {
        unsigned power = 3;
        if (value == (int16_t)value)
            power = 1;
        else if (value == (int32_t)value)
            power = 2;
        buffer_add_byte(out, (uint8_t)(0xd0 + power));
        buffer_add_be(out, (uint64_t)value, 1U << power);
    }
}

void pack_add_array(Buffer *out, uint64_t count)
{
    size_t size = 4;
    if (count < 16)
        size = 0;
    else if (count <= UINT16_MAX)
        size = 2;
    buffer_add_byte(out, size ? (uint8_t)(0xdb + size / 2) : (uint8_t)(0x90 + count));
    buffer_add_be(out, count, size);
}

void pack_add_text(Buffer *out, Bytes text)
{
    text = bytes_head(text, UINT8_MAX);
    if (text.size < 32)
        buffer_add_byte(out, (uint8_t)(0xa0 + text.size));
    else
        buffer_add_be(out, 0xd900 | text.size, 2);
    buffer_add(out, text);
}

void pack_add_real(Buffer *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    buffer_add_byte(out, 0xcb);
    buffer_add_be(out, bits, sizeof bits);
}

void pack_add_flag(Buffer *out, bool value)
{
    buffer_add_byte(out, value ? 0xc3 : 0xc2);
}

void pack_add_undefined(Buffer *out)
{
    buffer_add(out, LITERAL("\xd4\0\0"));
}

size_t pack_shape_size(const PackShape *shape)
{
    size_t count = 0;
    for (Bytes keys = bytes_of_text(shape->keys); keys.size; count++)
        (void)bytes_split(&keys, ' ');
    return count;
}

void pack_add_record(Buffer *out, PackShape *shape)
{
    if (shape->defined) {
        buffer_add_byte(out, shape->record_id);
        return;
    }
    shape->defined = true;
    buffer_add(out, LITERAL("\xd4\x72"));
    buffer_add_byte(out, shape->record_id);
    pack_add_array(out, pack_shape_size(shape));
    for (Bytes keys = bytes_of_text(shape->keys); keys.size;)
        pack_add_text(out, bytes_split(&keys, ' '));
}

void pack_add_map(Buffer *out, uint16_t count)
{
    if (count < 16)
        buffer_add_byte(out, (uint8_t)(0x80 + count));
    else
        buffer_add_be(out, 0xde0000U | count, 3);
}
