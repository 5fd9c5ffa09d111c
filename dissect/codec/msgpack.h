/* MessagePack, with the records of msgpackr: `d4 72 ID` and a list of keys define a shape, and the
 * byte ID then starts an object that has only values. */
#pragma once

#include "dissect/base/allowance.h"
#include "dissect/base/cursor.h"
#include "dissect/base/limits.h"
#include "dissect/records/finding.h"

enum {
    FIRST_RECORD_ID = 0x40,
    RECORD_IDS = 64,
    NO_VALUE_BYTE = 0xc1,
};

#define PACKED_UNDEFINED LITERAL("\xd4\0\0")

typedef enum {
    PACK_NIL,
    PACK_UNDEFINED,
    PACK_BOOLEAN,
    PACK_INTEGER,
    PACK_REAL,
    PACK_TEXT,
    PACK_BINARY, /* also an extension */
    PACK_ARRAY,
    PACK_OBJECT,
} PackType;

/* A scalar, or the start of an array or object. */
typedef struct {
    PackType type;
    uint32_t count; /* of elements or members */
    int64_t integer;
    double real;
    Bytes bytes; /* of text or binary; of a record, the keys that are still to come */
    bool is_record;
} PackValue;

typedef struct {
    Bytes keys;
    uint32_t count;
} RecordShape;

typedef struct {
    Bytes all;
    Cursor cursor;
    const char *error; /* once set, every read gives nil */
    size_t error_offset;
    FindingCode fault;    /* what kind of thing `error` says */
    Allowance *allowance; /* null, unless it is set after opening */
    size_t next_payment;  /* by `cursor.left` */
    uint64_t defined;     /* a bit for each record id */
    RecordShape shapes[RECORD_IDS];
} Unpacker;

void unpack_open(Unpacker *unpacker, Bytes bytes);

static inline size_t unpack_offset(const Unpacker *unpacker)
{
    return unpacker->all.size - unpacker->cursor.left;
}

/* Stops the reading, unless it has failed already. Returns false. */
bool unpack_fail(Unpacker *unpacker, const char *error);

void unpack_into(Unpacker *unpacker, PackValue *value);

ALWAYS_INLINE PackValue unpack_value(Unpacker *unpacker)
{
    PackValue value;
    unpack_into(unpacker, &value);
    return value;
}

/* Reads the key of an object's next member, whose value must be read next. No bytes unless it is
 * text. `depth` is the number of arrays and objects around the member. */
Bytes unpack_key(Unpacker *unpacker, PackValue *object, unsigned depth);

/* Passes over what an array or object holds. `depth` is the number of those around it. */
void unpack_skip(Unpacker *unpacker, PackValue value, unsigned depth);

/* Takes up to `most` integers that are one byte each, which is most of a chunk. */
Bytes unpack_small_integers(Unpacker *unpacker, size_t most);

bool pack_starts_array(Bytes bytes);
bool pack_starts_object(Bytes bytes);

/* JavaScript writes large whole numbers as reals. */
ALWAYS_INLINE bool pack_integer(PackValue value, int64_t *integer)
{
    bool is_real = value.type == PACK_REAL && value.real > -9e18 && value.real < 9e18;
    *integer = is_real ? (int64_t)value.real : value.integer;
    return is_real ? (double)*integer == value.real : value.type == PACK_INTEGER;
}

static inline bool pack_is_absent(PackValue value)
{
    return value.type == PACK_NIL || value.type == PACK_UNDEFINED;
}

static inline double pack_real(PackValue value)
{
    return value.type == PACK_REAL ? value.real : (double)value.integer;
}

/* What follows is for loops that run for every value, and so is inlined. */

uint64_t pack_read_number(Cursor *cursor, unsigned size);
bool unpack_refuse_nesting(Unpacker *unpacker);

/* Whether an array or object may open inside `depth` others. If not, the reading fails. */
ALWAYS_INLINE bool unpack_may_nest(Unpacker *unpacker, unsigned depth)
{
    return depth < LIMIT_NESTING || unpack_refuse_nesting(unpacker);
}

ALWAYS_INLINE bool unpack_starts_record(const Unpacker *unpacker, uint8_t byte)
{
    return byte >= FIRST_RECORD_ID && byte < 0x80 &&
           unpacker->defined >> (byte - FIRST_RECORD_ID) & 1;
}

ALWAYS_INLINE RecordShape *unpack_shape(Unpacker *unpacker, uint8_t id)
{
    static_assert(FIRST_RECORD_ID % RECORD_IDS == 0);
    return &unpacker->shapes[id % RECORD_IDS];
}

/* The size of the number that starts with this byte, or 0 if none does. */
ALWAYS_INLINE size_t unpack_number_size(const Unpacker *unpacker, uint8_t first)
{
    static const uint8_t sizes[] = {5, 9, 2, 3, 5, 9, 2, 3, 5, 9}; /* from 0xca on */
    /* A branch is predicted, where the table must be waited for. */
    if (__builtin_expect(first == 0xcb, 1))
        return sizes[1];
    if (first >= 0xca && first <= 0xd3)
        return sizes[first - 0xca];
    return first >= 0xe0 || (first < 0x80 && !unpack_starts_record(unpacker, first));
}

/* Passes over up to `most` numbers, and returns how many that was. */
ALWAYS_INLINE uint32_t unpack_numbers(Unpacker *unpacker, uint32_t most)
{
    uint32_t count = most > 16 ? (uint32_t)unpack_small_integers(unpacker, most).size : 0;
    Cursor cursor = unpacker->cursor;
    for (size_t size; count < most && cursor.left &&
                      (size = unpack_number_size(unpacker, *cursor.at)) && size <= cursor.left;
         count++) {
        cursor.at += size;
        cursor.left -= size;
    }
    unpacker->cursor = cursor;
    return count;
}

ALWAYS_INLINE bool unpack_short_text(Unpacker *unpacker, Bytes *text)
{
    Cursor *cursor = &unpacker->cursor;
    if (cursor->left == 0 || (*cursor->at & 0xe0) != 0xa0 || (*cursor->at & 0x1fU) >= cursor->left)
        return false;
    *text = cursor_bytes(cursor, cursor_u8(cursor) & 0x1fU);
    return true;
}

/* Reads a key of a shape, which is always text. */
ALWAYS_INLINE bool pack_read_shape_key(Cursor *cursor, Bytes *key)
{
    uint8_t first = cursor_u8(cursor);
    if (first >= 0xa0 && first <= 0xbf) {
        *key = cursor_bytes(cursor, first & 0x1f);
    } else if (first >= 0xd9 && first <= 0xdb) {
        Cursor copy = *cursor; /* so that the caller's can stay in registers */
        *key = cursor_bytes(&copy, (size_t)pack_read_number(&copy, 1U << (first - 0xd9)));
        *cursor = copy;
    } else {
        return false;
    }
    return !cursor->overrun;
}

/* As unpack_value(), but it may leave out what a scalar stands for, and call a real an integer. */
ALWAYS_INLINE void unpack_shape_of_value(Unpacker *unpacker, PackValue *value)
{
    Cursor *cursor = &unpacker->cursor;
    uint8_t first = cursor->left > unpacker->next_payment ? *cursor->at : NO_VALUE_BYTE;
    size_t size = unpack_number_size(unpacker, first);
    if (size && size <= cursor->left) {
        *value = (PackValue){PACK_INTEGER};
    } else if (first >= 0x80 && first < 0xa0) {
        *value = (PackValue){first < 0x90 ? PACK_OBJECT : PACK_ARRAY, first & 0x0fU};
        size = 1;
    } else if (unpack_starts_record(unpacker, first)) {
        const RecordShape *shape = unpack_shape(unpacker, first);
        *value = (PackValue){PACK_OBJECT, shape->count, .bytes = shape->keys, .is_record = true};
        size = 1;
    } else if (first == 0xd4 && bytes_start_with(cursor_rest(cursor), PACKED_UNDEFINED)) {
        *value = (PackValue){PACK_UNDEFINED};
        size = PACKED_UNDEFINED.size;
    } else {
        unpack_into(unpacker, value);
        return;
    }
    cursor_skip(cursor, size);
}
