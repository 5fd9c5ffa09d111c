#include "dissect/codec/msgpack.h"

#include "dissect/base/limits.h"

enum {
    RECORD_EXTENSION = 0x72,
    PAID_BYTES = 256 * KIB,
    PARSING_COST = 8, /* of a byte, in bytes that could be inflated meanwhile */
};

void unpack_open(Unpacker *unpacker, Bytes bytes)
{
    unpacker->all = bytes;
    unpacker->cursor = cursor_of(bytes);
    unpacker->error = nullptr;
    unpacker->error_offset = 0;
    unpacker->fault = FINDING_HYTOPIA_BAD_PACKET;
    unpacker->allowance = nullptr;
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

/* These fill in a zeroed value. Returning one that was just written in pieces would stall the
 * processor. */

static void set_integer(PackValue *value, PackType type, int64_t integer)
{
    value->type = type;
    value->integer = integer;
}

static void set_real(PackValue *value, double real)
{
    value->type = PACK_REAL;
    value->real = real;
}

static void set_container(PackValue *value, PackType type, uint64_t count)
{
    value->type = type;
    value->count = (uint32_t)count;
}

static void set_record(PackValue *value, const RecordShape *shape)
{
    set_container(value, PACK_OBJECT, shape->count);
    value->bytes = shape->keys;
    value->is_record = true;
}

static void read_unsigned(PackValue *value, Cursor *cursor, unsigned size)
{
    uint64_t number = pack_read_number(cursor, size);
    if (number > INT64_MAX)
        set_real(value, (double)number);
    else
        set_integer(value, PACK_INTEGER, (int64_t)number);
}

static void read_signed(PackValue *value, Cursor *cursor, unsigned size)
{
    uint64_t sign = UINT64_C(1) << (size * 8 - 1);
    set_integer(value, PACK_INTEGER, (int64_t)((pack_read_number(cursor, size) ^ sign) - sign));
}

static void read_real(PackValue *value, Cursor *cursor, bool is_double)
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
    set_real(value, is_double ? number.real : number.single);
}

static void read_bytes(PackValue *value, Cursor *cursor, PackType type, uint64_t size)
{
    value->type = type;
    value->bytes = cursor_bytes(cursor, (size_t)size);
}

static void define_record(PackValue *value, Unpacker *unpacker, uint8_t id)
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
        return;
    }
    RecordShape *shape = unpack_shape(unpacker, id);
    *shape = (RecordShape){bytes_head(keys, keys.size - cursor->left), count};
    unpacker->defined |= UINT64_C(1) << (id - FIRST_RECORD_ID);
    set_record(value, shape);
}

static void read_extension(PackValue *value, Unpacker *unpacker, uint64_t size)
{
    uint8_t type = cursor_u8(&unpacker->cursor);
    Bytes data = cursor_bytes(&unpacker->cursor, (size_t)size);
    if (data.size == 1 && type == RECORD_EXTENSION) {
        define_record(value, unpacker, data.data[0]);
    } else if (data.size == 1 && type == 0 && data.data[0] == 0) {
        value->type = PACK_UNDEFINED;
    } else {
        value->type = PACK_BINARY;
        value->bytes = data;
    }
}

/* For the first bytes from 0xc2 to 0xdf. */
static void read_tagged(PackValue *value, Unpacker *unpacker, uint8_t first)
{
    Cursor *cursor = &unpacker->cursor;
    if (first <= 0xc3)
        set_integer(value, PACK_BOOLEAN, first & 1);
    else if (first <= 0xc6)
        read_bytes(value, cursor, PACK_BINARY, pack_read_number(cursor, 1U << (first - 0xc4)));
    else if (first <= 0xc9)
        read_extension(value, unpacker, pack_read_number(cursor, 1U << (first - 0xc7)));
    else if (first <= 0xcb)
        read_real(value, cursor, first == 0xcb);
    else if (first <= 0xcf)
        read_unsigned(value, cursor, 1U << (first - 0xcc));
    else if (first <= 0xd3)
        read_signed(value, cursor, 1U << (first - 0xd0));
    else if (first <= 0xd8)
        read_extension(value, unpacker, 1U << (first - 0xd4));
    else if (first <= 0xdb)
        read_bytes(value, cursor, PACK_TEXT, pack_read_number(cursor, 1U << (first - 0xd9)));
    else
        set_container(value, first <= 0xdd ? PACK_ARRAY : PACK_OBJECT,
                      pack_read_number(cursor, first & 1 ? 4 : 2));
}

static void read_value(PackValue *value, Unpacker *unpacker)
{
    uint8_t first = cursor_u8(&unpacker->cursor);
    if (unpack_starts_record(unpacker, first))
        set_record(value, unpack_shape(unpacker, first));
    else if (first < 0x80 || first >= 0xe0)
        set_integer(value, PACK_INTEGER, (int8_t)first);
    else if (first < 0xa0)
        set_container(value, first < 0x90 ? PACK_OBJECT : PACK_ARRAY, first & 0x0fU);
    else if (first < 0xc0)
        read_bytes(value, &unpacker->cursor, PACK_TEXT, first & 0x1fU);
    else if (first == NO_VALUE_BYTE)
        unpack_fail(unpacker, "the byte 0xc1 starts no value");
    else if (first > NO_VALUE_BYTE)
        read_tagged(value, unpacker, first);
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

void unpack_into(Unpacker *unpacker, PackValue *value)
{
    if (unpacker->cursor.left < unpacker->next_payment)
        pay(unpacker);
    *value = (PackValue){PACK_NIL};
    read_value(value, unpacker);
    if (unpacker->cursor.overrun)
        unpack_fail(unpacker, "it ends inside a value");
    if (unpacker->error)
        *value = (PackValue){PACK_NIL};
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
