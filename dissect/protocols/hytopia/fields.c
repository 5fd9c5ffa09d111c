#include "dissect/protocols/hytopia/fields.h"

#include "dissect/codec/tree_readers.h"
#include "dissect/protocols/hytopia/framing.h"
#include "dissect/session/tree_fields.h"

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
    Tree tree = {.listed_scalars = MOST_NUMBERS_LISTED};
    fields->depth++;
    for (size_t i = 0; frame.type == PACK_ARRAY && i < LESSER(frame.count, COUNT_OF(parts)); i++) {
        tree_read_next(&tree, unpacker, reader->depth);
        if (!tree.is_cut && !unpacker->error)
            tree_list_fields(&tree, tree_root(&tree), bytes_of_text(parts[i]),
                             i == 1 ? message->type->payload : nullptr, fields);
    }
    tree_free(&tree);
    fields->depth--;
}

/* The messages before it are read too, because they may define the shapes of its records. */
void hytopia_list_fields(Bytes bytes, uint32_t offset, Fields *fields)
{
    HytopiaReader reader = {};
    hytopia_open(&reader, bytes);
    while (unpack_offset(&reader.unpacker) < offset && hytopia_next(&reader))
        continue;
    if (!reader.unpacker.error && reader.unpacker.cursor.left)
        list_message(&reader, fields);
}
