/* Sprite payloads: checking them without expanding them, and expanding them on request. */
#pragma once

#include "dissect/base/allowance.h"
#include "dissect/base/hash.h"
#include "dissect/base/text.h"
#include "dissect/codec/decoder.h"
#include "dissect/protocols/sprite/parse.h"

typedef struct {
    FindingCode fault; /* an error, FINDING_LIMIT_INFLATION, or FINDING_NONE */
    uint8_t highest_index;
    Phrase why; /* set with `fault` */
} PayloadVerdict;

enum {
    JUDGED_AT_ONCE = 128 * 1024,
};

/* What one thread needs to check payloads. Zeroed, it has no limit. */
typedef struct {
    Allowance *allowance;
    Decoder *zlib;
    Buffer scratch; /* all that a sound stream held, if that was less than JUDGED_AT_ONCE */
} PixelJudge;

/* Checks a payload that needs no other sprite: Snappy, deflate or indexed. */
void pixels_judge(PixelJudge *judge, const SpriteDefinition *sprite, PayloadVerdict *verdict);
void pixel_judge_free(PixelJudge *judge);

/* What the zlib stream of a deflate or indexed sprite holds. It is the sprite's `inflated`, or else
 * in `scratch`, and empty if the stream is not sound. */
Bytes pixels_inflate(const SpriteDefinition *sprite, Buffer *scratch);

/* These replace the content of their output, and return false for a payload that is not sound.
 * The first is for Snappy, deflate and PICO-8, and the second for indexed. */
bool pixels_decode_rgba(const SpriteDefinition *sprite, Buffer *rgba);
bool pixels_decode_plane(const SpriteDefinition *sprite, Buffer *plane);

/* An index without an entry comes out transparent. */
void pixels_apply_palette(Bytes plane, Bytes palette, Buffer *rgba);

/* Expands a Bitscreen frame. */
void pixels_decode_screen(Bytes screen, Buffer *rgba);
