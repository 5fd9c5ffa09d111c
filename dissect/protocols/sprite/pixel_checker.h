/* Remembers sound payloads, since every viewer of a game is sent the same ones. */
#pragma once

#include "dissect/base/crew.h"
#include "dissect/protocols/sprite/pixels.h"

typedef struct PixelChecker PixelChecker;

/* With `keeps_inflated` it sets the `inflated` of new definitions, which lasts until it is dropped.
 */
PixelChecker *pixel_checker_new(Allowance *allowance, Crew crew, bool keeps_inflated);
void pixel_checker_drop_inflated(PixelChecker *checker);
void pixel_checker_free(PixelChecker *checker);

/* Tells payloads apart, along with their size and encoding. It is worked out once for a definition.
 */
Digest pixel_checker_digest(const PixelChecker *checker, SpriteDefinition *sprite);

/* Checks the new payloads of what may be a Sprite v1 packet that is yet to be read. One other
 * thread may call it at any time. */
void pixel_checker_foresee(PixelChecker *checker, Bytes packet);

/* As pixels_judge(). If it is new, the crew also checks those
 * that follow it up to `end`, so that they are known when their turn comes. */
void pixel_checker_check(PixelChecker *checker, Message *definition, const Message *end,
                         PayloadVerdict *verdict);
