/* hytopia-wire: the payload of a Chunks message, and the two messages that go with it. */
#include "dissect/protocols/hytopia/world_payloads.h"

#include "dissect/base/limits.h"
#include "dissect/map/hytopia/builder.h"
#include "dissect/map/stage.h"

/* The object of a payload that is being read. */
typedef struct {
    Unpacker *unpacker;
    Map *map;
    const char *payload;
    uint32_t index;
    unsigned depth; /* of its members */
    size_t offset;
    PackValue object;
    uint32_t members_left;
} PayloadItem;

static void fault_item(const PayloadItem *item, FindingCode code, const char *what)
{
    if (!item->unpacker->error)
        map_fault(item->map, code, "%s[%u] %s", item->payload, item->index - 1, what);
}

static PayloadItem open_items(Unpacker *unpacker, PackValue *payload, unsigned depth, Map *map,
                              const char *name)
{
    if (payload->type != PACK_ARRAY) {
        map_fault(map, FINDING_HYTOPIA_BAD_PACKET, "the payload of %s is not an array", name);
        unpack_skip(unpacker, *payload, depth);
        payload->count = 0;
    }
    return (PayloadItem){unpacker, map, name, .depth = depth + 2};
}

static bool next_item(PayloadItem *item, PackValue payload)
{
    while (item->index < payload.count && !item->unpacker->error && !item->map->over_limit) {
        item->index++;
        item->offset = unpack_offset(item->unpacker);
        item->object = unpack_value(item->unpacker);
        item->members_left = item->object.count;
        if (item->object.type == PACK_OBJECT)
            return true;
        fault_item(item, FINDING_HYTOPIA_BAD_PACKET, "is not an object");
        unpack_skip(item->unpacker, item->object, item->depth - 1);
    }
    unpack_skip(item->unpacker, (PackValue){PACK_ARRAY, payload.count - item->index},
                item->depth - 2);
    return false;
}

/* Passes over members that are null or undefined. The caller reads or skips the value's content. */
static bool next_member(PayloadItem *item, Bytes *key, PackValue *value)
{
    while (item->members_left > 0 && !item->unpacker->error) {
        item->members_left--;
        *key = unpack_key(item->unpacker, &item->object, item->depth);
        *value = unpack_value(item->unpacker);
        if (!pack_is_absent(*value))
            return true;
    }
    return false;
}

/* Reads an element of an array that is a member. */
static bool read_element(const PayloadItem *item, int64_t *integer)
{
    PackValue value = unpack_value(item->unpacker);
    unpack_skip(item->unpacker, value, item->depth + 1);
    return pack_integer(value, integer);
}

static bool read_point(const PayloadItem *item, PackValue value, Point *point)
{
    if (value.type != PACK_ARRAY || value.count != 3) {
        unpack_skip(item->unpacker, value, item->depth);
        return false;
    }
    bool sound = read_element(item, &point->x);
    sound &= read_element(item, &point->y);
    return read_element(item, &point->z) && sound;
}

static bool require_array(const PayloadItem *item, PackValue value, const char *complaint)
{
    if (value.type == PACK_ARRAY)
        return true;
    fault_item(item, FINDING_HYTOPIA_BAD_PACKET, complaint);
    unpack_skip(item->unpacker, value, item->depth);
    return false;
}

/* A chunk's members come in any order, so they wait here for its origin. */
typedef struct {
    Point origin;
    bool is_removed, has_origin, has_cells, has_stray_id;
    unsigned stray_cell;
    int64_t stray_id;
    ARRAY(int64_t) rotations; /* cell and rotation in turn */
    uint8_t ids[CHUNK_CELLS];
} WireChunk;

static void read_cell(const PayloadItem *item, WireChunk *chunk, unsigned cell)
{
    int64_t id;
    chunk->ids[cell] = AIR;
    if (!read_element(item, &id)) {
        fault_item(item, FINDING_HYTOPIA_BAD_PACKET, "has a cell that is not a whole number");
    } else if (id >= 0 && id < BLOCK_IDS) {
        chunk->ids[cell] = (uint8_t)id;
    } else if (!chunk->has_stray_id) {
        chunk->has_stray_id = true;
        chunk->stray_cell = cell;
        chunk->stray_id = id;
    }
}

static void read_cells(const PayloadItem *item, PackValue array, WireChunk *chunk)
{
    if (array.count != CHUNK_CELLS) {
        unpack_skip(item->unpacker, array, item->depth);
        fault_item(item, FINDING_MAP_BAD_STRUCTURE,
                   phrase("has %u cells, not 4096", array.count).text);
        return;
    }
    Cursor *cursor = &item->unpacker->cursor;
    for (unsigned cell = 0; cell < CHUNK_CELLS && !item->unpacker->error;) {
        if (cursor->left >= 2 && *cursor->at == 0xcc) {
            chunk->ids[cell++] = (uint8_t)cursor_u16be(cursor);
            continue;
        }
        Bytes run = unpack_small_integers(item->unpacker, CHUNK_CELLS - cell);
        memcpy(chunk->ids + cell, run.data, run.size);
        cell += (unsigned)run.size;
        if (!run.size)
            read_cell(item, chunk, cell++);
    }
    chunk->has_cells = true;
}

static void read_rotations(const PayloadItem *item, PackValue array, WireChunk *chunk)
{
    chunk->rotations.count = 0;
    if (array.count % 2 || array.count > 2 * CHUNK_CELLS) {
        unpack_skip(item->unpacker, array, item->depth);
        fault_item(
            item, FINDING_MAP_BAD_STRUCTURE,
            phrase("has %u values in r, which is not a pair for some of its cells", array.count)
                .text);
        return;
    }
    for (uint32_t i = 0; i < array.count && !item->unpacker->error; i++) {
        int64_t value;
        if (!read_element(item, &value)) {
            fault_item(item, FINDING_HYTOPIA_BAD_PACKET,
                       "has a value in r that is not a whole number");
            value = 0;
        }
        PUSH(chunk->rotations, value);
    }
}

static void read_chunk_members(PayloadItem *item, WireChunk *chunk)
{
    chunk->is_removed = chunk->has_origin = chunk->has_cells = chunk->has_stray_id = false;
    chunk->rotations.count = 0;
    Bytes key;
    for (PackValue value; next_member(item, &key, &value);) {
        if (bytes_is(key, "c")) {
            chunk->has_origin = read_point(item, value, &chunk->origin);
        } else if (bytes_is(key, "b")) {
            if (require_array(item, value, "has a b that is not an array"))
                read_cells(item, value, chunk);
        } else if (bytes_is(key, "r")) {
            if (require_array(item, value, "has an r that is not an array"))
                read_rotations(item, value, chunk);
        } else {
            chunk->is_removed |= bytes_is(key, "rm") && value.type == PACK_BOOLEAN && value.integer;
            unpack_skip(item->unpacker, value, item->depth);
        }
    }
}

static void place_chunk(const PayloadItem *item, const WireChunk *wire)
{
    Chunk *chunk = build_listed_chunk(item->map, wire->origin);
    if (!chunk)
        return;
    chunk->bytes += unpack_offset(item->unpacker) - item->offset;
    if (wire->has_stray_id) {
        Position at = cell_position(chunk->key, wire->stray_cell);
        check_block_id(item->map, (Point){at.x, at.y, at.z}, wire->stray_id);
    }
    if (wire->has_cells)
        build_cells(item->map, chunk, wire->ids);
    for (size_t i = 0; i + 1 < wire->rotations.count; i += 2)
        build_rotation(item->map, chunk, wire->rotations.items[i], wire->rotations.items[i + 1]);
}

bool wire_read_chunks(Unpacker *unpacker, PackValue payload, unsigned depth, Map *map)
{
    WireChunk chunk;
    memset(&chunk, 0, offsetof(WireChunk, ids));
    bool any_cells = false;
    for (PayloadItem item = open_items(unpacker, &payload, depth, map, "chunks");
         next_item(&item, payload);) {
        read_chunk_members(&item, &chunk);
        if (!chunk.has_origin)
            fault_item(&item, FINDING_HYTOPIA_BAD_PACKET, "has no c of three whole numbers");
        else if (!unpacker->error)
            place_chunk(&item, &chunk);
        any_cells |= chunk.has_cells;
    }
    free(chunk.rotations.items);
    return any_cells;
}

/* The members of a block or of a block type. */
typedef struct {
    Point at;
    int64_t id, rotation;
    Bytes name;
    bool has_position, has_id, has_bad_rotation, has_name;
} SmallItem;

static SmallItem read_small_item(PayloadItem *item)
{
    SmallItem small = {.name = NO_BYTES};
    Bytes key;
    for (PackValue value; next_member(item, &key, &value);) {
        if (bytes_is(key, "c")) {
            small.has_position = read_point(item, value, &small.at);
            continue;
        }
        if (bytes_is(key, "i"))
            small.has_id = pack_integer(value, &small.id);
        if (bytes_is(key, "r"))
            small.has_bad_rotation = !pack_integer(value, &small.rotation);
        if (bytes_is(key, "n") && value.type == PACK_TEXT) {
            small.has_name = true;
            small.name = value.bytes;
        }
        unpack_skip(item->unpacker, value, item->depth);
    }
    return small;
}

void wire_read_blocks(Unpacker *unpacker, PackValue payload, unsigned depth, Map *map)
{
    for (PayloadItem item = open_items(unpacker, &payload, depth, map, "blocks");
         next_item(&item, payload);) {
        SmallItem block = read_small_item(&item);
        if (!block.has_position || !block.has_id || block.has_bad_rotation) {
            fault_item(&item, FINDING_HYTOPIA_BAD_PACKET,
                       "is not {c: [x, y, z], i: id, r: rotation}");
            continue;
        }
        check_block_id(map, block.at, block.id);
        check_block_rotation(map, block.at, block.rotation);
    }
}

void wire_edit_chunks(Unpacker *unpacker, PackValue payload, unsigned depth, Map *world)
{
    WireChunk wire = {};
    for (PayloadItem item = open_items(unpacker, &payload, depth, world, "chunks");
         next_item(&item, payload);) {
        read_chunk_members(&item, &wire);
        if (!wire.has_origin || unpacker->error || !(wire.has_cells || wire.is_removed))
            continue;
        Position origin = point_position(wire.origin);
        if (voxels_find(&world->voxels, origin))
            voxels_put_chunk(&world->voxels, &(Chunk){origin});
        if (!wire.is_removed)
            place_chunk(&item, &wire);
    }
    free(wire.rotations.items);
}

void wire_edit_blocks(Unpacker *unpacker, PackValue payload, unsigned depth, Map *world)
{
    for (PayloadItem item = open_items(unpacker, &payload, depth, world, "blocks");
         next_item(&item, payload);) {
        SmallItem block = read_small_item(&item);
        if (block.has_position && block.has_id && point_fits(block.at) &&
            check_block_id(world, block.at, block.id) &&
            check_block_rotation(world, block.at, block.rotation))
            build_edit(world, point_position(block.at),
                       (Block){(uint8_t)block.id, (uint8_t)block.rotation});
    }
}

void wire_read_block_types(Unpacker *unpacker, PackValue payload, unsigned depth, Map *map,
                           BlockNames **names)
{
    for (PayloadItem item = open_items(unpacker, &payload, depth, map, "block-types");
         next_item(&item, payload);) {
        SmallItem type = read_small_item(&item);
        if (!type.has_id) {
            fault_item(&item, FINDING_HYTOPIA_BAD_PACKET, "has no whole number as its i");
        } else if (type.id < 0 || type.id >= BLOCK_IDS) {
            fault_item(&item, FINDING_MAP_BLOCK_ID_RANGE,
                       phrase("has id %" PRId64 ", and ids go from 0 to 255", type.id).text);
        } else {
            *names = block_names_unshare(*names);
            if (type.has_name || !(*names)->names[type.id]) /* an update may leave the name out */
                block_names_set(*names, (uint8_t)type.id, type.name);
        }
    }
}

void wire_fault_syntax(const Unpacker *unpacker, Map *map)
{
    map_fault(map, unpacker->fault, "at byte %zu of the %zu of its MessagePack, %s",
              unpacker->error_offset, unpacker->all.size, unpacker->error);
}

/* Keys of one letter that the first object of a payload has. */
static const struct {
    uint32_t id;
    bool in_array;
    const char *keys;
} signatures[] = {
    {HYTOPIA_SYNC_RESPONSE, false, "rspn"}, {HYTOPIA_BLOCKS, true, "ci"},
    {HYTOPIA_BLOCK_TYPES, true, "in"},      {HYTOPIA_CHUNKS, true, "c"},
    {HYTOPIA_ENTITIES, true, "ip"},         {HYTOPIA_WORLD, false, "in"},
    {HYTOPIA_CONNECTION, false, "i"},
};

static bool has_keys(Unpacker *unpacker, PackValue object, const char *keys)
{
    unsigned wanted = (1U << strlen(keys)) - 1;
    for (uint32_t i = 0;
         object.type == PACK_OBJECT && i < object.count && wanted && !unpacker->error; i++) {
        Bytes key = unpack_key(unpacker, &object, 0);
        PackValue value = unpack_value(unpacker);
        const char *letter = key.size == 1 && key.data[0] ? strchr(keys, key.data[0]) : nullptr;
        if (letter && (*letter != 'c' || (value.type == PACK_ARRAY && value.count == 3)))
            wanted &= ~(1U << (letter - keys));
        unpack_skip(unpacker, value, 0);
    }
    return !wanted;
}

bool wire_is_distinctive(Unpacker *unpacker, uint32_t id, PackValue payload)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        if (signatures[i].id != id || signatures[i].in_array != (payload.type == PACK_ARRAY))
            continue;
        if (signatures[i].in_array && payload.count)
            payload = unpack_value(unpacker);
        return has_keys(unpacker, payload, signatures[i].keys);
    }
    return false;
}

/* A payload without its message is an array of objects. */
static bool is_bare_payload(Bytes bytes)
{
    Unpacker unpacker;
    unpack_open(&unpacker, bytes);
    PackValue array = unpack_value(&unpacker);
    return array.type == PACK_ARRAY && array.count && unpack_value(&unpacker).type == PACK_OBJECT;
}

static bool starts_with_cells(Unpacker *unpacker, PackValue payload)
{
    if (payload.type != PACK_ARRAY || !payload.count)
        return false;
    return has_keys(unpacker, unpack_value(unpacker), "cb") &&
           bytes_contain(unpacker->all, "\xdc\x10");
}

/* A file that holds a whole packet is left to the protocol, which also gives its other messages. */
static bool wire_starts(Bytes head, const MapOptions *options)
{
    HytopiaReader reader;
    PackValue payload;
    if (is_bare_payload(head)) {
        unpack_open(&reader.unpacker, head);
        return starts_with_cells(&reader.unpacker, unpack_value(&reader.unpacker));
    }
    hytopia_open(&reader, head);
    return !options->is_file && hytopia_begin(&reader, &payload) &&
           reader.message.type->code == HYTOPIA_CHUNKS &&
           starts_with_cells(&reader.unpacker, payload);
}

static void read_packet(HytopiaReader *reader, Map *map)
{
    bool has_chunks = false;
    for (PackValue payload; hytopia_begin(reader, &payload); hytopia_end(reader)) {
        uint32_t id = reader->message.type->code;
        has_chunks |= id == HYTOPIA_CHUNKS;
        if (id == HYTOPIA_CHUNKS)
            wire_read_chunks(&reader->unpacker, payload, reader->depth, map);
        else if (id == HYTOPIA_BLOCK_TYPES)
            wire_read_block_types(&reader->unpacker, payload, reader->depth, map, &map->names);
        else
            unpack_skip(&reader->unpacker, payload, reader->depth);
    }
    if (!has_chunks && !reader->unpacker.error)
        map_fault(map, FINDING_MAP_BAD_STRUCTURE, "the packet has no Chunks message");
}

static void read_map(Reading *reading, Bytes bytes, bool whole)
{
    HytopiaReader reader;
    Unpacker *unpacker = &reader.unpacker;
    if (is_bare_payload(bytes)) {
        unpack_open(unpacker, bytes);
        unpacker->allowance = reading->options.allowance;
        wire_read_chunks(unpacker, unpack_value(unpacker), 0, reading->map);
        if (unpacker->cursor.left)
            unpack_fail(unpacker, "bytes follow the value");
    } else {
        hytopia_open(&reader, bytes);
        unpacker->allowance = reading->options.allowance;
        read_packet(&reader, reading->map);
    }
    if (unpacker->error && whole)
        wire_fault_syntax(unpacker, reading->map);
}

static Stage wire_stage(Reading *reading)
{
    reading->map->format = &format_wire;
    return gather_stage(reading, "MessagePack", LIMIT_PAYLOAD_BYTES, read_map);
}

const MapFormat format_wire = {
    "hytopia-wire",           MAP_VOXELS, wire_starts, wire_stage, .codecs = 1U << CODEC_GZIP,
    .comes_in_packets = true,
};
