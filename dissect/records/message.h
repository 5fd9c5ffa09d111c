/* The messages of every protocol, as sinks see them. */
#pragma once

#include "dissect/base/bytes.h"

/* clang-format off */
#define MESSAGE_TYPES(X) \
    X(DEFINE_SPRITE, "define-sprite") X(DEFINE_OBJECT, "define-object") \
    X(DELETE_OBJECT, "delete-object") X(CLEAR_OBJECTS, "clear-objects") \
    X(SET_VIEWPORT, "set-viewport") X(DEFINE_LAYER, "define-layer") X(IDENTITY, "identity") \
    X(DEFINE_ENCODED_SPRITE, "define-encoded-sprite") \
    X(INPUT_TEXT, "input-text") X(MOUSE_POSITION, "mouse-position") \
    X(MOUSE_BUTTON, "mouse-button") X(PLAYER_INPUT, "player-input") \
    X(PLAYER_READY, "player-ready") X(DEBUG_SPRITES, "debug-sprites") \
    X(SPRITES_OFF, "sprites-off") \
    X(SCREEN_FRAME, "screen-frame") X(BUTTONS, "buttons") X(CHAT, "chat") \
    X(TEXT, "text") X(BINARY, "binary") X(MAP_CHUNK, "chunk") \
    X(SYNC_REQUEST, "sync-request") X(INPUT, "input") X(STATE_REQUEST, "state-request") \
    X(CHAT_MESSAGE_SEND, "chat-message-send") X(UI_DATA_SEND, "ui-data-send") \
    X(DEBUG_CONFIG, "debug-config") X(SYNC_RESPONSE, "sync-response") X(AUDIOS, "audios") \
    X(BLOCKS, "blocks") X(BLOCK_TYPES, "block-types") X(CHAT_MESSAGES, "chat-messages") \
    X(CHUNKS, "chunks") X(ENTITIES, "entities") X(WORLD, "world") X(CAMERA, "camera") \
    X(UI, "ui") X(UI_DATAS, "ui-datas") X(SCENE_UIS, "scene-uis") X(LIGHTS, "lights") \
    X(PLAYERS, "players") X(PARTICLE_EMITTERS, "particle-emitters") \
    X(NOTIFICATION_PERMISSION_REQUEST, "notification-permission-request") \
    X(PHYSICS_DEBUG_RENDER, "physics-debug-render") \
    X(PHYSICS_DEBUG_RAYCASTS, "physics-debug-raycasts") \
    X(CONNECTION, "connection") X(HEARTBEAT, "heartbeat") X(UNKNOWN, "unknown")
/* clang-format on */

typedef enum {
#define X(name, text) MESSAGE_##name,
    MESSAGE_TYPES(X)
#undef X
    MESSAGE_TYPE_COUNT,
} MessageType;

/* The first four have their values on the wire. */
typedef enum {
    ENCODING_SNAPPY,
    ENCODING_DEFLATE,
    ENCODING_INDEXED,
    ENCODING_SWAP,
    ENCODING_PIXEL_FREE,
    ENCODING_PICO8,
    ENCODING_COUNT,
} Encoding;

typedef struct {
    uint16_t id, width, height;
    Encoding encoding;
    Bytes payload, label;
} SpriteDefinition;

typedef struct {
    uint16_t id;
    int16_t x, y, z;
    uint16_t sprite;
    uint8_t layer;
} Object;

typedef struct {
    uint8_t id, type, flags;
    uint16_t width, height;
} Layer;

typedef struct {
    int16_t x, y;
    uint8_t layer, button, down;
    bool has_layer;
} Mouse;

typedef struct {
    int32_t x, y, z;
} Position;

typedef struct {
    Position origin;
    uint16_t blocks, distinct_ids;
} ChunkSummary;

typedef struct {
    uint32_t id; /* as on the wire */
    bool has_tick;
    int64_t tick;
    uint32_t items; /* in a payload that is an array */
} EnginePacket;

typedef struct {
    MessageType type;
    uint32_t offset, size;
    bool faulty;      /* it has an error */
    bool undecodable; /* a sprite whose pixels cannot be known: it, or its source, is bad or unseen
                       */
    bool was_present; /* delete-object: the object existed, and `object.sprite` is its sprite */
    union {
        SpriteDefinition sprite;
        Object object; /* delete-object and identity have only the id */
        Layer layer;
        Mouse mouse;
        uint8_t buttons;
        Bytes content; /* text, chat, a screen, or the messages inside debug-sprites */
        ChunkSummary chunk;
        EnginePacket engine;
    };
} Message;

const char *message_type_name(MessageType type);
const char *encoding_name(Encoding encoding);

static inline bool message_defines_sprite(const Message *message)
{
    return message->type == MESSAGE_DEFINE_SPRITE || message->type == MESSAGE_DEFINE_ENCODED_SPRITE;
}

static inline bool message_is_engine_packet(const Message *message)
{
    return message->type >= MESSAGE_SYNC_REQUEST;
}

static inline uint64_t sprite_pixel_count(const SpriteDefinition *sprite)
{
    return (uint64_t)sprite->width * sprite->height;
}

/* Its size as RGBA. */
static inline uint64_t sprite_raw_bytes(const SpriteDefinition *sprite)
{
    return sprite_pixel_count(sprite) * 4;
}
