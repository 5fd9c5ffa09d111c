/* Sprite payloads: checking them without expanding them, and expanding them on request. */
#pragma once

#include "dissect/base/allowance.h"
#include "dissect/base/hash.h"
#include "dissect/base/text.h"
#include "dissect/protocols/sprite/parse.h"

typedef struct {
    FindingCode fault; /* an error, FINDING_LIMIT_INFLATION, or FINDING_NONE */
    uint8_t highest_index;
    Phrase why; /* set with `fault` */
} PayloadVerdict;

/* Remembers sound payloads, since every viewer of a game is sent the same ones. */
typedef struct PixelChecker PixelChecker;

PixelChecker *pixel_checker_new(Allowance *allowance);
void pixel_checker_free(PixelChecker *checker);

/* Tells payloads apart, along with their size and encoding. */
Digest pixel_checker_digest(PixelChecker *checker, const SpriteDefinition *sprite);

/* Checks a payload that needs no other sprite: Snappy, deflate or indexed. */
void pixel_checker_check(PixelChecker *checker, const SpriteDefinition *sprite, Digest digest,
                         PayloadVerdict *verdict);

/* These replace the content of their output, and return false for a payload that is not sound.
 * The first is for Snappy, deflate and PICO-8, and the second for indexed. */
bool pixels_decode_rgba(const SpriteDefinition *sprite, Buffer *rgba);
bool pixels_decode_plane(const SpriteDefinition *sprite, Buffer *plane);

/* An index without an entry comes out transparent. */
void pixels_apply_palette(Bytes plane, Bytes palette, Buffer *rgba);

/* Expands a Bitscreen frame. */
void pixels_decode_screen(Bytes screen, Buffer *rgba);
