/* The layout of Sprite messages. Nothing here has state or looks inside a payload. */
#pragma once

#include "dissect/base/cursor.h"
#include "dissect/protocols/sprite/types.h"
#include "dissect/records/field.h"
#include "dissect/records/records.h"

enum {

    /* Where in a define-object its numbers are. Its x, y and z follow the id. */
    SPRITE_OBJECT_ID_AT = 1,
    SPRITE_OBJECT_LAYER_AT = 9,
    SPRITE_OBJECT_SPRITE_AT = 10,
    SPRITE_OBJECT_BYTES = 12,
    SPRITE_DEBUG_HEADER_BYTES = 5,
    SCREEN_SIDE = 128,
    SCREEN_BYTES = SCREEN_SIDE * SCREEN_SIDE / 2,
    LAYER_MAP = 0,
    LAYER_FULL_SCREEN = 9,
    LAYER_COUNT = 256,
    /* What a packet is can be told from this many, and it may hold a billion. */
    SPRITE_TELLING_MESSAGES = 1 << 20,
};

typedef enum {
    DIALECT_V1,
    DIALECT_V0, /* 0x01 has a byte a pixel, and no length or label */
    DIALECT_CLIENT,
} Dialect;

typedef struct {
    Bytes packet;
    size_t offset; /* of the next message, or of the one that could not be framed */
    Dialect dialect;
    FindingCode fault; /* why it could not, or FINDING_NONE */
    size_t count;      /* of the messages read so far, with each object of a run */
} SpriteReader;

static inline SpriteReader sprite_reader(Bytes packet, Dialect dialect)
{
    return (SpriteReader){packet, 0, dialect, FINDING_NONE};
}

/* A reader of the server messages inside a debug-sprites message. Offsets stay the packet's. */
static inline SpriteReader sprite_nested_reader(Bytes packet, const Message *debug)
{
    return (SpriteReader){bytes_head(packet, (size_t)debug->offset + debug->size),
                          (size_t)debug->offset + SPRITE_DEBUG_HEADER_BYTES, DIALECT_V1,
                          FINDING_NONE};
}

/* Reads up to `most` messages. Fewer means the end of the packet, or a fault. */
size_t sprite_read(SpriteReader *reader, Message *messages, size_t most);

/* The same, but objects that follow each other make one message, a run. Each counts towards `most`,
 * which is at most UINT16_MAX. */
size_t sprite_read_runs(SpriteReader *reader, Message *messages, size_t most);

/* Whether the packet is a whole run of messages, as far as its telling ones go. */
bool sprite_frames(Bytes packet, Dialect dialect);

/* The field that ran past the end of the packet. */
typedef struct {
    const char *field;
    size_t needed, left;
} Shortfall;

/* Reads one message and lists its fields. After a fault, `message` and `fields` hold as much as
 * there was. `shortfall` may be null. */
bool sprite_read_fields(SpriteReader *reader, Message *message, Fields *fields,
                        Shortfall *shortfall);

/* The parts of an indexed or palette-swap payload. */
typedef struct {
    uint16_t source;
    size_t colors;
    Bytes palette;
    Bytes rest; /* the zlib stream, or what trails a swap */
} PalettePayload;

/* False if the payload ends before its palette does. */
bool sprite_read_palette(const SpriteDefinition *sprite, PalettePayload *parts);
