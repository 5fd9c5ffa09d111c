#include "dissect/protocols/hytopia/framing.h"

enum {
    SERVER = 1 << FROM_SERVER,
    CLIENT = 1 << FROM_CLIENT,
};

static const struct {
    MessageType type;
    unsigned senders;
} ids[] = {
    [0] = {MESSAGE_SYNC_REQUEST, CLIENT},
    [1] = {MESSAGE_INPUT, CLIENT},
    [2] = {MESSAGE_STATE_REQUEST, CLIENT},
    [3] = {MESSAGE_CHAT_MESSAGE_SEND, CLIENT},
    [4] = {MESSAGE_UI_DATA_SEND, CLIENT},
    [32] = {MESSAGE_SYNC_RESPONSE, SERVER},
    [33] = {MESSAGE_AUDIOS, SERVER},
    [ENGINE_BLOCKS] = {MESSAGE_BLOCKS, SERVER},
    [ENGINE_BLOCK_TYPES] = {MESSAGE_BLOCK_TYPES, SERVER},
    [36] = {MESSAGE_CHAT_MESSAGES, SERVER},
    [ENGINE_CHUNKS] = {MESSAGE_CHUNKS, SERVER},
    [38] = {MESSAGE_ENTITIES, SERVER},
    [39] = {MESSAGE_WORLD, SERVER},
    [40] = {MESSAGE_CAMERA, SERVER},
    [41] = {MESSAGE_UI, SERVER},
    [42] = {MESSAGE_UI_DATAS, SERVER},
    [43] = {MESSAGE_SCENE_UIS, SERVER},
    [44] = {MESSAGE_LIGHTS, SERVER},
    [45] = {MESSAGE_PLAYERS, SERVER},
    [46] = {MESSAGE_PARTICLE_EMITTERS, SERVER},
    [47] = {MESSAGE_NOTIFICATION_PERMISSION_REQUEST, SERVER},
    [116] = {MESSAGE_CONNECTION, SERVER | CLIENT},
    [117] = {MESSAGE_HEARTBEAT, SERVER | CLIENT},
    [128] = {MESSAGE_DEBUG_CONFIG, CLIENT},
    [192] = {MESSAGE_PHYSICS_DEBUG_RENDER, SERVER},
    [193] = {MESSAGE_PHYSICS_DEBUG_RAYCASTS, SERVER},
};

bool engine_sends(Direction from, uint32_t id)
{
    return id < COUNT_OF(ids) && ids[id].senders >> from & 1;
}

static bool starts_array(Bytes bytes)
{
    uint8_t first = bytes.size ? bytes.data[0] : 0;
    return (first >= 0x90 && first <= 0x9f) || first == 0xdc || first == 0xdd;
}

void engine_open(EngineReader *reader, Bytes bytes)
{
    Unpacker *unpacker = &reader->unpacker;
    unpack_open(unpacker, bytes);
    PackValue outer = unpack_value(unpacker);
    reader->is_batch = outer.type == PACK_ARRAY &&
                       (outer.count == 0 || starts_array(cursor_rest(&unpacker->cursor)));
    reader->left = reader->is_batch ? outer.count : 1;
    reader->depth = reader->is_batch ? 2 : 1;
    reader->message = (Message){.type = MESSAGE_UNKNOWN};
    if (!reader->is_batch)
        unpack_open(unpacker, bytes);
}

bool engine_begin(EngineReader *reader, PackValue *payload)
{
    Unpacker *unpacker = &reader->unpacker;
    if (unpacker->error)
        return false;
    reader->message =
        (Message){.type = MESSAGE_UNKNOWN, .offset = (uint32_t)unpack_offset(unpacker)};
    if (reader->left == 0)
        return unpacker->cursor.left && unpack_fail(unpacker, "bytes follow the value");
    reader->left--;
    PackValue frame = unpack_value(unpacker);
    if (frame.type != PACK_ARRAY || frame.count < 2 || frame.count > 3)
        return unpack_fail(unpacker, "expected [id, payload] or [id, payload, tick]");
    int64_t id;
    if (!pack_integer(unpack_value(unpacker), &id) || id < 0 || id > UINT32_MAX)
        return unpack_fail(unpacker, "the id of a message is not a whole number from 0 up");
    *payload = unpack_value(unpacker);
    reader->message.engine =
        (EnginePacket){.id = (uint32_t)id,
                       .has_tick = frame.count == 3,
                       .items = payload->type == PACK_ARRAY ? payload->count : 0};
    if (engine_sends(FROM_SERVER, (uint32_t)id) || engine_sends(FROM_CLIENT, (uint32_t)id))
        reader->message.type = ids[id].type;
    return !unpacker->error;
}

bool engine_end(EngineReader *reader)
{
    Unpacker *unpacker = &reader->unpacker;
    EnginePacket *engine = &reader->message.engine;
    if (engine->has_tick) {
        PackValue tick = unpack_value(unpacker);
        engine->has_tick = pack_integer(tick, &engine->tick);
        if (!engine->has_tick && !pack_is_absent(tick))
            unpack_fail(unpacker, "the tick of a message is not a whole number");
    }
    reader->message.size = (uint32_t)unpack_offset(unpacker) - reader->message.offset;
    return !unpacker->error;
}

bool engine_next(EngineReader *reader)
{
    PackValue payload = {PACK_NIL};
    if (!engine_begin(reader, &payload))
        return false;
    unpack_skip(&reader->unpacker, payload, reader->depth);
    return engine_end(reader);
}
