#include "dissect/protocols/hytopia/world_edits.h"

#include "dissect/protocols/hytopia/unzipped.h"
#include "dissect/protocols/hytopia/world_payloads.h"
#include "dissect/records/protocol.h"

static bool edit(HytopiaReader *reader, PackValue payload, Map *world)
{
    Unpacker *unpacker = &reader->unpacker;
    switch (reader->message.type->code) {
    case HYTOPIA_CHUNKS:
        wire_edit_chunks(unpacker, payload, reader->depth, world);
        return true;
    case HYTOPIA_BLOCKS:
        wire_edit_blocks(unpacker, payload, reader->depth, world);
        return true;
    case HYTOPIA_BLOCK_TYPES:
        wire_read_block_types(unpacker, payload, reader->depth, world, &world->names);
        return true;
    default:
        unpack_skip(unpacker, payload, reader->depth);
        return false;
    }
}

bool hytopia_edit_world(const Packet *packet, Map **world)
{
    if (!*world)
        *world = map_new(&format_wire);
    if (!packet_is_telling(packet))
        return false;
    Buffer scratch = {};
    Unzipped content = hytopia_unzip(packet->bytes, &scratch, packet->inflated_bytes, nullptr);
    HytopiaReader reader;
    hytopia_open(&reader, content.error || content.too_large ? NO_BYTES : content.bytes);
    bool edited = false;
    for (PackValue payload; hytopia_begin(&reader, &payload); hytopia_end(&reader))
        edited |= edit(&reader, payload, *world);
    buffer_free(&scratch);
    return edited;
}
