#include "dissect/protocols/hytopia/fields.h"

#include "dissect/base/limits.h"
#include "dissect/protocols/hytopia/framing.h"

enum {
    /* A longer array of numbers is one field. */
    MOST_NUMBERS_LISTED = 64,
};

typedef struct {
    Unpacker *unpacker;
    Fields *fields;
    uint32_t id;
} Lister;

static const char *meaning_of_key(uint32_t id, Bytes key)
{
    static const struct {
        uint32_t id;
        const char *key, *meaning;
    } keys[] = {
        {HYTOPIA_CHUNKS, "c", "origin"},
        {HYTOPIA_CHUNKS, "b", "block ids"},
        {HYTOPIA_CHUNKS, "r", "cells and rotations"},
        {HYTOPIA_CHUNKS, "rm", "removed"},
        {HYTOPIA_BLOCKS, "c", "position"},
        {HYTOPIA_BLOCKS, "i", "id"},
        {HYTOPIA_BLOCKS, "r", "rotation"},
        {HYTOPIA_BLOCK_TYPES, "i", "id"},
        {HYTOPIA_BLOCK_TYPES, "n", "name"},
        {HYTOPIA_BLOCK_TYPES, "t", "texture"},
        {HYTOPIA_BLOCK_TYPES, "l", "liquid"},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].id == id && bytes_is(key, keys[i].key))
            return keys[i].meaning;
    return NULL;
}

static bool is_long_run_of_numbers(const Unpacker *unpacker, PackValue value)
{
    if (value.type != PACK_ARRAY || value.count <= MOST_NUMBERS_LISTED)
        return false;
    Unpacker ahead = *unpacker;
    PackType first = unpack_value(&ahead).type;
    return first == PACK_INTEGER || first == PACK_REAL;
}

static Field field_of(PackValue value)
{
    switch (value.type) {
    case PACK_NIL:
        return (Field){.kind = FIELD_WORD, .word = "null"};
    case PACK_UNDEFINED:
        return (Field){.kind = FIELD_WORD, .word = "undefined"};
    case PACK_BOOLEAN:
        return (Field){.kind = FIELD_WORD, .word = value.integer ? "true" : "false"};
    case PACK_INTEGER:
        return (Field){.kind = FIELD_SIGNED, .number = value.integer};
    case PACK_REAL:
        return (Field){.kind = FIELD_REAL, .real = value.real};
    case PACK_TEXT:
        return (Field){.kind = FIELD_TEXT, .content = value.bytes};
    case PACK_BINARY:
        return (Field){.kind = FIELD_BYTES, .content = value.bytes};
    default:
        return (Field){.kind = FIELD_GROUP, .number = value.count};
    }
}

static void list_value(Lister *lister, Bytes name, const char *meaning, unsigned depth);

static void list_content(Lister *lister, PackValue value, unsigned depth)
{
    lister->fields->depth++;
    for (uint32_t i = 0; i < value.count && !lister->unpacker->error; i++) {
        bool is_member = value.type == PACK_OBJECT;
        Bytes key = is_member ? unpack_key(lister->unpacker, &value, depth + 1) : LITERAL("item");
        list_value(lister, key, is_member ? meaning_of_key(lister->id, key) : NULL, depth + 1);
    }
    lister->fields->depth--;
}

static void list_value(Lister *lister, Bytes name, const char *meaning, unsigned depth)
{
    Unpacker *unpacker = lister->unpacker;
    Fields *fields = lister->fields;
    size_t start = unpack_offset(unpacker), index = fields->list.count;
    PackValue value = unpack_value(unpacker);
    if (unpacker->error)
        return;
    Field field = field_of(value);
    field.name = name;
    field.word = field.word ? field.word : meaning;
    if (is_long_run_of_numbers(unpacker, value))
        field.kind = FIELD_BYTES;
    fields_add(fields, field);
    if (field.kind == FIELD_GROUP && depth < LIMIT_NESTING && fields->list.count < MOST_FIELDS)
        list_content(lister, value, depth);
    else
        unpack_skip(unpacker, value, depth);
    if (index == fields->list.count)
        return;
    Field *added = &fields->list.items[index];
    added->bytes = bytes_skip(bytes_head(unpacker->all, unpack_offset(unpacker)), start);
    if (!added->content.data)
        added->content = added->bytes;
}

static void list_message(HytopiaReader *reader, Fields *fields)
{
    static const char *const parts[] = {"id", "payload", "tick"};
    Unpacker *unpacker = &reader->unpacker;
    HytopiaReader whole = *reader;
    hytopia_next(&whole);
    const Message *message = &whole.message;
    Bytes bytes =
        bytes_skip(bytes_head(unpacker->all, unpack_offset(&whole.unpacker)), message->offset);
    fields_add(fields, (Field){.name = bytes_of_text(message->type->name),
                               .kind = FIELD_GROUP,
                               .bytes = bytes,
                               .word = whole.unpacker.error});
    PackValue frame = unpack_value(unpacker);
    Lister lister = {unpacker, fields, message->type->code};
    fields->depth++;
    for (size_t i = 0; frame.type == PACK_ARRAY && i < LESSER(frame.count, COUNT_OF(parts)); i++)
        list_value(&lister, bytes_of_text(parts[i]), NULL, reader->depth);
    fields->depth--;
}

/* The messages before it are read too, because they may define the shapes of its records. */
void hytopia_list_fields(Bytes bytes, uint32_t offset, Fields *fields)
{
    HytopiaReader reader = {0};
    hytopia_open(&reader, bytes);
    while (unpack_offset(&reader.unpacker) < offset && hytopia_next(&reader))
        continue;
    if (!reader.unpacker.error && reader.unpacker.cursor.left)
        list_message(&reader, fields);
}
