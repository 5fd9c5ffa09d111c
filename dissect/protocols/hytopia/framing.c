#include "dissect/protocols/hytopia/framing.h"

#include "dissect/codec/tree_readers.h"

void hytopia_open(HytopiaReader *reader, Bytes bytes)
{
    Unpacker *unpacker = &reader->unpacker;
    unpack_open(unpacker, bytes);
    PackValue outer = unpack_value(unpacker);
    reader->is_batch = outer.type == PACK_ARRAY &&
                       (outer.count == 0 || pack_starts_array(cursor_rest(&unpacker->cursor)));
    reader->left = reader->is_batch ? outer.count : 1;
    reader->depth = reader->is_batch ? 2 : 1;
    reader->message = (Message){.type = hytopia_unknown};
    if (!reader->is_batch)
        unpack_open(unpacker, bytes);
}

bool hytopia_begin(HytopiaReader *reader, PackValue *payload)
{
    Unpacker *unpacker = &reader->unpacker;
    if (unpacker->error)
        return false;
    Message *message = &reader->message;
    *message = (Message){.type = hytopia_unknown, .offset = (uint32_t)unpack_offset(unpacker)};
    if (reader->left == 0)
        return unpacker->cursor.left && unpack_fail(unpacker, "bytes follow the value");
    reader->left--;
    PackValue frame = unpack_value(unpacker);
    if (frame.type != PACK_ARRAY || frame.count < 2 || frame.count > 3)
        return unpack_fail(unpacker, "expected [id, payload] or [id, payload, tick]");
    int64_t id;
    if (!pack_integer(unpack_value(unpacker), &id) || id < 0 || id > UINT32_MAX)
        return unpack_fail(unpacker, "the id of a message is not a whole number from 0 up");
    reader->at_payload = unpacker->cursor;
    unpack_into(unpacker, payload);
    message->type = hytopia_type((uint32_t)id);
    message->numbers[HYTOPIA_ID] = id;
    message->numbers[HYTOPIA_HAS_TICK] = frame.count == 3;
    message->numbers[HYTOPIA_TICK] = 0;
    message->numbers[HYTOPIA_ITEMS] = payload->type == PACK_ARRAY ? payload->count : 0;
    return !unpacker->error;
}

void hytopia_read_payload(HytopiaReader *reader, Tree *tree)
{
    assert(!reader->unpacker.error);
    reader->unpacker.cursor = reader->at_payload;
    tree_read_next(tree, &reader->unpacker, reader->depth);
}

bool hytopia_end(HytopiaReader *reader)
{
    Unpacker *unpacker = &reader->unpacker;
    int64_t *numbers = reader->message.numbers;
    if (numbers[HYTOPIA_HAS_TICK]) {
        PackValue tick = unpack_value(unpacker);
        numbers[HYTOPIA_HAS_TICK] = pack_integer(tick, &numbers[HYTOPIA_TICK]);
        if (!numbers[HYTOPIA_HAS_TICK] && !pack_is_absent(tick))
            unpack_fail(unpacker, "the tick of a message is not a whole number");
    }
    reader->message.size = (uint32_t)unpack_offset(unpacker) - reader->message.offset;
    return !unpacker->error;
}

bool hytopia_next(HytopiaReader *reader)
{
    PackValue payload = {PACK_NIL};
    if (!hytopia_begin(reader, &payload))
        return false;
    unpack_skip(&reader->unpacker, payload, reader->depth);
    return hytopia_end(reader);
}
