/* MessagePack, with the records of msgpackr: `d4 72 ID` and a list of keys define a shape, and the
 * byte ID then starts an object that has only values. */
#pragma once

#include "dissect/base/allowance.h"
#include "dissect/base/cursor.h"
#include "dissect/records/finding.h"

enum {
    FIRST_RECORD_ID = 0x40,
    RECORD_IDS = 64,
};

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
    Allowance *allowance; /* NULL, unless it is set after opening */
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

PackValue unpack_value(Unpacker *unpacker);

/* Reads the key of an object's next member, whose value must be read next. No bytes unless it is
 * text. `depth` is the number of arrays and objects around the member. */
Bytes unpack_key(Unpacker *unpacker, PackValue *object, unsigned depth);

/* Passes over what an array or object holds. `depth` is the number of those around it. */
void unpack_skip(Unpacker *unpacker, PackValue value, unsigned depth);

/* Takes up to `most` integers that are one byte each, which is most of a chunk. */
Bytes unpack_small_integers(Unpacker *unpacker, size_t most);

bool pack_starts_array(Bytes bytes);

/* JavaScript writes large whole numbers as reals. */
bool pack_integer(PackValue value, int64_t *integer);

static inline bool pack_is_absent(PackValue value)
{
    return value.type == PACK_NIL || value.type == PACK_UNDEFINED;
}
