#include "dissect/codec/msgpack.h"

#include "dissect/base/limits.h"

enum {
    RECORD_EXTENSION = 0x72,
    PAID_BYTES = 256 * KIB,
    PARSING_COST = 8, /* of a byte, in bytes that could be inflated meanwhile */
};

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

void unpack_open(Unpacker *unpacker, Bytes bytes)
{
    unpacker->all = bytes;
    unpacker->cursor = cursor_of(bytes);
    unpacker->error = NULL;
    unpacker->error_offset = 0;
    unpacker->fault = FINDING_HYTOPIA_BAD_PACKET;
    unpacker->allowance = NULL;
    unpacker->next_payment = bytes_skip(bytes, PAID_BYTES).size;
    unpacker->defined = 0;
}

bool unpack_fail(Unpacker *unpacker, const char *error)
{
    if (!unpacker->error) {
        unpacker->error = error;
        unpacker->error_offset = unpack_offset(unpacker);
    }
    unpacker->cursor.left = 0;
    return false;
}

uint64_t pack_read_number(Cursor *cursor, unsigned size)
{
    switch (size) {
    case 1:
        return cursor_u8(cursor);
    case 2:
        return cursor_u16be(cursor);
    case 4:
        return cursor_u32be(cursor);
    default:
        return cursor_u64be(cursor);
    }
}

static PackValue integer_of(int64_t integer)
{
    return (PackValue){.type = PACK_INTEGER, .integer = integer};
}

static PackValue read_unsigned(Cursor *cursor, unsigned size)
{
    uint64_t value = pack_read_number(cursor, size);
    return value > INT64_MAX ? (PackValue){.type = PACK_REAL, .real = (double)value}
                             : integer_of((int64_t)value);
}

static PackValue read_signed(Cursor *cursor, unsigned size)
{
    uint64_t sign = UINT64_C(1) << (size * 8 - 1);
    return integer_of((int64_t)((pack_read_number(cursor, size) ^ sign) - sign));
}

static PackValue read_real(Cursor *cursor, bool is_double)
{
    union {
        uint32_t bits32;
        uint64_t bits64;
        float single;
        double real;
    } number;
    if (is_double)
        number.bits64 = cursor_u64be(cursor);
    else
        number.bits32 = cursor_u32be(cursor);
    return (PackValue){.type = PACK_REAL, .real = is_double ? number.real : number.single};
}

static PackValue read_bytes(Cursor *cursor, PackType type, uint64_t size)
{
    return (PackValue){.type = type, .bytes = cursor_bytes(cursor, (size_t)size)};
}

static PackValue container(PackType type, uint64_t count)
{
    return (PackValue){.type = type, .count = (uint32_t)count};
}

static PackValue begin_record(const RecordShape *shape)
{
    return (PackValue){
        .type = PACK_OBJECT, .count = shape->count, .bytes = shape->keys, .is_record = true};
}

static PackValue define_record(Unpacker *unpacker, uint8_t id)
{
    Cursor *cursor = &unpacker->cursor;
    uint8_t first = cursor_u8(cursor);
    bool is_short = first >= 0x90 && first <= 0x9f, is_long = first == 0xdc || first == 0xdd;
    uint32_t count =
        is_long ? (uint32_t)pack_read_number(cursor, first == 0xdc ? 2 : 4) : first & 0x0fU;
    Bytes keys = cursor_rest(cursor), key;
    bool sound =
        (is_short || is_long) && id >= FIRST_RECORD_ID && id < FIRST_RECORD_ID + RECORD_IDS;
    for (uint32_t i = 0; sound && i < count; i++)
        sound = pack_read_shape_key(cursor, &key);
    if (!sound) {
        if (!cursor->overrun)
            unpack_fail(unpacker, "a record needs an id from 0x40 to 0x7f and a list of text keys");
        return (PackValue){PACK_NIL};
    }
    RecordShape *shape = &unpacker->shapes[id - FIRST_RECORD_ID];
    *shape = (RecordShape){bytes_head(keys, keys.size - cursor->left), count};
    unpacker->defined |= UINT64_C(1) << (id - FIRST_RECORD_ID);
    return begin_record(shape);
}

static PackValue read_extension(Unpacker *unpacker, uint64_t size)
{
    uint8_t type = cursor_u8(&unpacker->cursor);
    PackValue value = read_bytes(&unpacker->cursor, PACK_BINARY, size);
    if (value.bytes.size == 1 && type == RECORD_EXTENSION)
        return define_record(unpacker, value.bytes.data[0]);
    if (value.bytes.size == 1 && type == 0 && value.bytes.data[0] == 0)
        return (PackValue){PACK_UNDEFINED};
    return value;
}

/* For the first bytes from 0xc0 to 0xdf. */
static PackValue read_tagged(Unpacker *unpacker, uint8_t first)
{
    Cursor *cursor = &unpacker->cursor;
    if (first == 0xc1)
        unpack_fail(unpacker, "the byte 0xc1 starts no value");
    if (first <= 0xc1)
        return (PackValue){PACK_NIL};
    if (first <= 0xc3)
        return (PackValue){.type = PACK_BOOLEAN, .integer = first & 1};
    if (first <= 0xc6)
        return read_bytes(cursor, PACK_BINARY, pack_read_number(cursor, 1U << (first - 0xc4)));
    if (first <= 0xc9)
        return read_extension(unpacker, pack_read_number(cursor, 1U << (first - 0xc7)));
    if (first <= 0xcb)
        return read_real(cursor, first == 0xcb);
    if (first <= 0xcf)
        return read_unsigned(cursor, 1U << (first - 0xcc));
    if (first <= 0xd3)
        return read_signed(cursor, 1U << (first - 0xd0));
    if (first <= 0xd8)
        return read_extension(unpacker, 1U << (first - 0xd4));
    if (first <= 0xdb)
        return read_bytes(cursor, PACK_TEXT, pack_read_number(cursor, 1U << (first - 0xd9)));
    return container(first <= 0xdd ? PACK_ARRAY : PACK_OBJECT,
                     pack_read_number(cursor, first & 1 ? 4 : 2));
}

static PackValue read_value(Unpacker *unpacker)
{
    uint8_t first = cursor_u8(&unpacker->cursor);
    if (first < 0x80)
        return unpack_starts_record(unpacker, first)
                   ? begin_record(&unpacker->shapes[first - FIRST_RECORD_ID])
                   : integer_of(first);
    if (first < 0xa0)
        return container(first < 0x90 ? PACK_OBJECT : PACK_ARRAY, first & 0x0fU);
    if (first < 0xc0)
        return read_bytes(&unpacker->cursor, PACK_TEXT, first & 0x1fU);
    return first < 0xe0 ? read_tagged(unpacker, first) : integer_of(first - 0x100);
}

COLD static void pay(Unpacker *unpacker)
{
    unpacker->next_payment = bytes_skip(cursor_rest(&unpacker->cursor), PAID_BYTES).size;
    allowance_spend(unpacker->allowance, PAID_BYTES * PARSING_COST);
    if (!unpacker->error && !allowance_is_open(unpacker->allowance)) {
        unpacker->fault = FINDING_LIMIT_INFLATION;
        unpack_fail(unpacker, allowance_refusal(unpacker->allowance));
    }
}

PackValue unpack_value(Unpacker *unpacker)
{
    if (unpacker->cursor.left < unpacker->next_payment)
        pay(unpacker);
    PackValue value = read_value(unpacker);
    if (unpacker->cursor.overrun)
        unpack_fail(unpacker, "it ends inside a value");
    return unpacker->error ? (PackValue){PACK_NIL} : value;
}

Bytes unpack_key(Unpacker *unpacker, PackValue *object, unsigned depth)
{
    Bytes key = NO_BYTES;
    if (object->is_record) {
        Cursor keys = cursor_of(object->bytes);
        pack_read_shape_key(&keys, &key);
        object->bytes = cursor_rest(&keys);
        return key;
    }
    PackValue value = unpack_value(unpacker);
    unpack_skip(unpacker, value, depth);
    return value.type == PACK_TEXT ? value.bytes : key;
}

Bytes unpack_small_integers(Unpacker *unpacker, size_t most)
{
    Bytes ahead = bytes_head(cursor_rest(&unpacker->cursor), most);
    uint64_t high_bits = unpacker->defined ? EACH_BYTE(0xc0) : EACH_BYTE(0x80), word;
    size_t count = 0;
    for (; count + sizeof word <= ahead.size; count += sizeof word) {
        memcpy(&word, ahead.data + count, sizeof word);
        if (word & high_bits)
            break;
    }
    while (count < ahead.size && ahead.data[count] < 0x80 &&
           !unpack_starts_record(unpacker, ahead.data[count]))
        count++;
    return cursor_bytes(&unpacker->cursor, count);
}

bool unpack_refuse_nesting(Unpacker *unpacker)
{
    if (!unpacker->error)
        unpacker->fault = FINDING_LIMIT_DEPTH;
    return unpack_fail(unpacker, "values are nested more than 64 deep");
}

void unpack_skip(Unpacker *unpacker, PackValue value, unsigned depth)
{
    if (value.type != PACK_ARRAY && value.type != PACK_OBJECT)
        return;
    if (!unpack_may_nest(unpacker, depth))
        return;
    for (uint32_t left = value.count; left > 0 && !unpacker->error; left--) {
        if (value.type == PACK_ARRAY)
            left -= unpack_numbers(unpacker, left - 1);
        else if (!value.is_record)
            unpack_key(unpacker, &value, depth + 1);
        PackValue inner;
        unpack_shape_of_value(unpacker, &inner);
        if (inner.type >= PACK_ARRAY)
            unpack_skip(unpacker, inner, depth + 1);
    }
}

bool pack_integer(PackValue value, int64_t *integer)
{
    bool is_real = value.type == PACK_REAL && value.real > -9e18 && value.real < 9e18;
    *integer = is_real ? (int64_t)value.real : value.integer;
    return is_real ? (double)*integer == value.real : value.type == PACK_INTEGER;
}

bool pack_starts_array(Bytes bytes)
{
    uint8_t first = bytes.size ? bytes.data[0] : 0;
    return (first >= 0x90 && first <= 0x9f) || first == 0xdc || first == 0xdd;
}

bool pack_starts_object(Bytes bytes)
{
    uint8_t first = bytes.size ? bytes.data[0] : 0;
    return (first >= 0x80 && first <= 0x8f) || first == 0xde || first == 0xdf ||
           bytes_start_with(bytes, LITERAL("\xd4\x72"));
}
