/* What messages say of the picture, in terms that do not depend on their protocol. */
#pragma once

#include "dissect/base/bytes.h"
#include "dissect/base/hash.h"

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
    /* With `passes_inflated`, what its zlib stream holds, if the check has just seen that. */
    const uint8_t *inflated;
    Digest digest; /* for the check alone */
} SpriteDefinition;

typedef struct {
    uint16_t id;
    int16_t x, y, z;
    uint16_t sprite;
    uint8_t layer;
} Object;

/* Objects that are placed one after another. Their sprites are read where they lie. */
typedef struct {
    const uint8_t *first_sprite;
    size_t object_bytes;
} ObjectRun;

static inline uint16_t object_run_sprite(ObjectRun run, size_t index)
{
    return load_u16le(run.first_sprite + index * run.object_bytes);
}

typedef struct {
    uint8_t id, type, flags;
    uint16_t width, height;
} Layer;

const char *encoding_name(Encoding encoding);

/* The name of each, and then null. */
const char *encoding_choice(size_t index);

static inline uint64_t sprite_pixel_count(const SpriteDefinition *sprite)
{
    return (uint64_t)sprite->width * sprite->height;
}

/* Its size as RGBA. */
static inline uint64_t sprite_raw_bytes(const SpriteDefinition *sprite)
{
    return sprite_pixel_count(sprite) * 4;
}

/* What its zlib stream holds, if it has one. */
static inline uint64_t sprite_inflated_bytes(const SpriteDefinition *sprite)
{
    if (sprite->encoding == ENCODING_INDEXED)
        return sprite_pixel_count(sprite);
    return sprite->encoding == ENCODING_DEFLATE ? sprite_raw_bytes(sprite) : 0;
}
