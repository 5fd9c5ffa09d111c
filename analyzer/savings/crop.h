/* What cutting off a sprite's transparent margins would save, in the encoding that it has. */
#pragma once

#include "analyzer/picture/sprite.h"

/* `rgba` is the sprite's own. A swap has no pixels to cut, and saves nothing. */
uint32_t crop_saving(const Sprite *sprite, Bytes rgba);
