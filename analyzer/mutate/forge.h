/* What the Sprite v1 mutators share. Private to analyzer/mutate/. */
#pragma once

#include "analyzer/mutate/sprites.h"
#include "dissect/base/text.h"
#include "dissect/protocols/sprite/parse.h"

/* A mutant is `prelude`, `body` and `tail`. The tail shows whether a decoder keeps its place. */
typedef struct {
    const Seed *seed;
    uint64_t random;
    MutantVisitor *visit;
    void *context;
    size_t rounds, made;
    Buffer prelude, body, tail;

    /* This round's sprite. It is not square, and has at least two colours and under 256. */
    SpriteDefinition sprite;
    Buffer rgba, palette, plane;
} Forge;

void forge_free(Forge *forge);

/* From 0 to `bound` - 1. */
uint32_t forge_random(Forge *forge, size_t bound);

/* Sets `sprite` and its pixels to a new crop of the seed. */
void forge_pick_sprite(Forge *forge);

/* Adds random bytes below `bound`, which is at most 256. */
void forge_noise(Forge *forge, Buffer *out, size_t size, unsigned bound);

/* Adds a definition of this size whose colours and pixels are noise. Swaps of it need `colors`. */
void forge_add_noise(Forge *forge, SpriteDefinition shape, unsigned colors);

/* These add to the body. The second uses 0x01 for Snappy, and this round's shape and label. */
void forge_add(Forge *forge, Message message);
void forge_add_sprite(Forge *forge, uint16_t id, Encoding encoding, Bytes payload);
void forge_add_plain(Forge *forge, uint16_t id, Encoding encoding);
/* A swap whose palette has `entries` colours. */
void forge_add_swap(Forge *forge, uint16_t id, uint16_t source, size_t entries);

/* Visits the mutant and empties the body. */
[[gnu::format(printf, 2, 3)]]
void forge_emit(Forge *forge, const char *format, ...);

/* Visits the body as it is, then with each field of its message at `offset` at each of its edges,
 * and cut at each of those fields. Empties the body. */
void forge_vary_fields(Forge *forge, size_t offset, Dialect dialect, const char *topic);

/* Snappy, deflate, or indexed for at most 256 colours. */
void add_payload_as(Buffer *out, Encoding encoding, Bytes rgba);

/* The elements of a Snappy block. A literal's length takes `length_size` bytes after the tag, or
 * with 0 stands in the tag. A copy's offset takes 1, 2 or 4. */
void snappy_add_length(Buffer *block, uint64_t length);
void snappy_add_literal(Buffer *block, Bytes bytes, size_t length_size);
void snappy_add_copy(Buffer *block, unsigned size, uint32_t offset, size_t offset_size);

/* The parts of a round of server messages. */
void forge_snappy_forms(Forge *forge);
void forge_zlib_forms(Forge *forge);
void forge_palette_forms(Forge *forge);
void forge_history_forms(Forge *forge);
void forge_size_forms(Forge *forge);
void forge_stream_forms(Forge *forge);
void forge_server_round(Forge *forge);
