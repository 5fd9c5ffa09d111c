#include "dissect/protocols/hytopia/types.h"

#include "dissect/base/text.h"
#include "dissect/protocols/hytopia/keys.h"

static constexpr uint32_t NO_ID = UINT32_MAX;

/* The client's, the server's, those of both, and the one for any other id. */
static const MessageType types[] = {
    {&hytopia_messages, "sync-request", 0},
    {&hytopia_messages, "input", HYTOPIA_INPUT, .payload = &input_payload},
    {&hytopia_messages, "state-request", 2},
    {&hytopia_messages, "chat-message-send", 3},
    {&hytopia_messages, "ui-data-send", 4},
    {&hytopia_messages, "debug-config", 128},
    {&hytopia_messages, "sync-response", HYTOPIA_SYNC_RESPONSE},
    {&hytopia_messages, "audios", 33, .payload = &audios_payload},
    {&hytopia_messages, "blocks", HYTOPIA_BLOCKS, .payload = &blocks_payload},
    {&hytopia_messages, "block-types", HYTOPIA_BLOCK_TYPES, .payload = &block_types_payload},
    {&hytopia_messages, "chat-messages", 36, .payload = &chat_messages_payload},
    {&hytopia_messages, "chunks", HYTOPIA_CHUNKS, .payload = &chunks_payload},
    {&hytopia_messages, "entities", HYTOPIA_ENTITIES, .payload = &entities_payload},
    {&hytopia_messages, "world", HYTOPIA_WORLD},
    {&hytopia_messages, "camera", 40},
    {&hytopia_messages, "ui", 41},
    {&hytopia_messages, "ui-datas", 42},
    {&hytopia_messages, "scene-uis", 43, .payload = &scene_uis_payload},
    {&hytopia_messages, "lights", 44},
    {&hytopia_messages, "players", 45, .payload = &players_payload},
    {&hytopia_messages, "particle-emitters", 46},
    {&hytopia_messages, "notification-permission-request", 47},
    {&hytopia_messages, "physics-debug-render", 192},
    {&hytopia_messages, "physics-debug-raycasts", 193},
    {&hytopia_messages, "connection", HYTOPIA_CONNECTION, .payload = &connection_payload},
    {&hytopia_messages, "heartbeat", 117},
    {&hytopia_messages, "unknown", NO_ID},
};

enum {
    FIRST_SERVER_TYPE = 6,
    FIRST_SHARED_TYPE = 24,
};

const MessageType *const hytopia_unknown = &types[COUNT_OF(types) - 1];

const MessageType *hytopia_type(uint32_t id)
{
    const MessageType *type = types;
    while (type->code != id && type->code != NO_ID)
        type++;
    return type;
}

bool hytopia_type_is_sent(const MessageType *type, Direction from)
{
    if (type >= &types[FIRST_SHARED_TYPE])
        return type->code != NO_ID;
    return from == (type < &types[FIRST_SERVER_TYPE] ? FROM_CLIENT : FROM_SERVER);
}

static Value id(const Message *message)
{
    return integer_value(message->numbers[HYTOPIA_ID]);
}

static Value tick(const Message *message)
{
    return message->numbers[HYTOPIA_HAS_TICK] ? integer_value(message->numbers[HYTOPIA_TICK])
                                              : NO_VALUE;
}

static Value items(const Message *message)
{
    return integer_value(message->numbers[HYTOPIA_ITEMS]);
}

static const MessageColumn columns[] = {
    {"id", KIND_NUMBER, .get = id},
    {"tick", KIND_NUMBER, .get = tick},
    {"items", KIND_COUNT, .get = items},
};

static void summarize(Buffer *out, const Message *message, Bytes)
{
    int64_t count = message->numbers[HYTOPIA_ITEMS];
    if (message->type->code == NO_ID) {
        add_named_number(out, "id ", message->numbers[HYTOPIA_ID]);
    } else if (count) {
        add_integer(out, count);
        buffer_printf(out, " item%s", plural((uint64_t)count));
    }
}

const MessageSet hytopia_messages = {types, COUNT_OF(types), columns, COUNT_OF(columns), summarize};
