/* Sprite definitions that outlast their packet, and their pixels. */
#pragma once

#include "dissect/base/buffer.h"
#include "dissect/base/hash.h"
#include "dissect/base/id_table.h"
#include "dissect/records/message.h"

/* Threads may decode it side by side. Only one may retain and release it. */
typedef struct Sprite {
    uint32_t references;
    uint32_t wire_bytes;
    const MessageType *type;
    SpriteDefinition definition;
    bool has_pixels;
    struct Sprite *plane; /* of a swap: the indexed sprite at the root of its chain */
    Digest digest;        /* of an indexed sprite's payload, which each of its swaps looks up */
    uint8_t bytes[];
} Sprite;

/* `source` is what a swap's source id stands for at that moment, or null. */
Sprite *sprite_new(const Message *message, Sprite *source);
Sprite *sprite_retain(Sprite *sprite);
void sprite_release(Sprite *sprite);

/* The indexed sprite whose plane it has, or null. */
static inline const Sprite *sprite_plane(const Sprite *sprite)
{
    return sprite->definition.encoding == ENCODING_INDEXED ? sprite : sprite->plane;
}

/* Replaces the content of `rgba`. False for a sprite without pixels, or a faulty one. */
bool sprite_decode(const Sprite *sprite, Buffer *rgba);

/* The sprites of one connection by id. Zeroed, it is empty. */
typedef struct {
    IdTable by_id;
} SpriteSet;

/* The set keeps the result until its id is defined again. */
Sprite *sprite_set_define(SpriteSet *set, const Message *message);
Sprite *sprite_set_find(const SpriteSet *set, uint16_t id);
void sprite_set_forget(SpriteSet *set, uint16_t id);
SpriteSet sprite_set_copy(const SpriteSet *set);
void sprite_set_clear(SpriteSet *set);

/* Tells payloads or pixels apart, along with the size of `shape` and what they are encoded in. */
static inline Digest shaped_digest(Bytes bytes, const SpriteDefinition *shape, Encoding encoding)
{
    return digest_bytes(bytes,
                        (uint64_t)encoding << 32 | (uint64_t)shape->width << 16 | shape->height);
}
