/* What an init defines, laid out for comparing. */
#pragma once

#include "analyzer/gates/inits.h"
#include "analyzer/picture/sprite.h"
#include "dissect/protocols/sprite/parse.h"

/* All definitions of one id. */
typedef struct {
    Sprite *sprite; /* the last, which is the one that the client keeps */
    uint64_t bytes, times;
} DefinedSprite;

typedef struct {
    Layer layer;
    bool defined, has_viewport;
} DefinedLayer;

typedef struct {
    ARRAY(DefinedSprite) sprites; /* in order of first definition */
    IdTable indices;              /* id to index + 1 */
    SpriteSet set;
    TypeTallies others; /* the messages that define no sprite */
    DefinedLayer layers[LAYER_COUNT];
} InitContent;

InitContent *init_content_new(const Endpoint *endpoint);
void init_content_free(InitContent *content);

/* Null for an id that it does not define. */
const DefinedSprite *init_content_find(const InitContent *content, uint16_t id);
