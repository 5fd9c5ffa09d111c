/* The message types of Sprite v1. */
#pragma once

#include "dissect/records/message.h"

/* The code of each type is its first byte. */
typedef enum {
    SPRITE_UNKNOWN = 0,
    SPRITE_DEFINE_SPRITE = 0x01,
    SPRITE_DEFINE_OBJECT = 0x02,
    SPRITE_DELETE_OBJECT = 0x03,
    SPRITE_CLEAR_OBJECTS = 0x04,
    SPRITE_SET_VIEWPORT = 0x05,
    SPRITE_DEFINE_LAYER = 0x06,
    SPRITE_IDENTITY = 0x07,
    SPRITE_DEFINE_ENCODED_SPRITE = 0x08,
    SPRITE_INPUT_TEXT = 0x81,
    SPRITE_MOUSE_POSITION = 0x82,
    SPRITE_MOUSE_BUTTON = 0x83,
    SPRITE_PLAYER_INPUT = 0x84,
    SPRITE_PLAYER_READY = 0x85,
    SPRITE_DEBUG_SPRITES = 0x86,
    SPRITE_SPRITES_OFF = 0x87,
} SpriteCode;

enum {
    SPRITE_SERVER_TYPES = 8,
    SPRITE_CLIENT_TYPES = 7,
};

/* Of `numbers`. The text of input-text, and the messages in debug-sprites, are in `content`. */
enum {
    INPUT_BITS = 0,
    MOUSE_X = 0,
    MOUSE_Y = 1,
    MOUSE_LAYER = 2, /* or NO_MOUSE_LAYER */
    MOUSE_BUTTON = 3,
    MOUSE_DOWN = 4,

    NO_MOUSE_LAYER = -1,
};

extern const MessageSet sprite_messages;

/* The server's, the client's, and then one for any byte that names none. */
extern const MessageType sprite_types[SPRITE_SERVER_TYPES + SPRITE_CLIENT_TYPES + 1];

static inline bool sprite_is_server_code(uint8_t byte)
{
    return byte >= SPRITE_DEFINE_SPRITE && byte <= SPRITE_DEFINE_ENCODED_SPRITE;
}

static inline bool sprite_is_client_code(uint8_t byte)
{
    return byte >= SPRITE_INPUT_TEXT && byte <= SPRITE_SPRITES_OFF;
}

static inline const MessageType *sprite_type(uint8_t byte)
{
    size_t of_server = (size_t)byte - SPRITE_DEFINE_SPRITE;
    if (of_server < SPRITE_SERVER_TYPES)
        return &sprite_types[of_server];
    size_t of_client = (size_t)byte - SPRITE_INPUT_TEXT;
    return &sprite_types[SPRITE_SERVER_TYPES + LESSER(of_client, SPRITE_CLIENT_TYPES)];
}

/* `index` is below SPRITE_CLIENT_TYPES. */
static inline const MessageType *sprite_client_type(size_t index)
{
    assert(index < SPRITE_CLIENT_TYPES);
    return &sprite_types[SPRITE_SERVER_TYPES + index];
}

/* The shorter of the two types that can define a sprite in this encoding. */
static inline const MessageType *sprite_definition_type(Encoding encoding)
{
    return sprite_type(encoding == ENCODING_SNAPPY ? SPRITE_DEFINE_SPRITE
                                                   : SPRITE_DEFINE_ENCODED_SPRITE);
}

/* The message that is all of a bot's request for sprites without pixels. */
#define SPRITES_OFF_PACKET bytes_of((uint8_t[]){SPRITE_SPRITES_OFF}, 1)

/* Null above 9. */
const char *layer_type_name(uint8_t type);
