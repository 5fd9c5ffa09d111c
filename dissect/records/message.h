/* Messages, as sinks see them. Each protocol defines its own types in a MessageSet, and code
 * outside it learns what a message means only from its type's name, effect and columns. */
#pragma once

#include "dissect/base/buffer.h"
#include "dissect/base/text.h"
#include "dissect/records/payload.h"
#include "dissect/records/scene_parts.h"
#include "dissect/records/value.h"

/* What a message does to the client's picture, and so which member of its union is set. */
typedef enum {
    EFFECT_NONE,
    EFFECT_DEFINE_SPRITE, /* `sprite` */
    EFFECT_PLACE_OBJECT,  /* `object` */
    EFFECT_DELETE_OBJECT, /* `object.id` */
    EFFECT_CLEAR_OBJECTS,
    EFFECT_SET_VIEWPORT, /* `layer`, without its type and flags */
    EFFECT_DEFINE_LAYER, /* `layer`, without its size */
    EFFECT_SHOW_SCREEN,  /* `content` is a Bitscreen frame */
} Effect;

typedef struct MessageSet MessageSet;

typedef struct {
    const MessageSet *set;
    const char *name; /* a key of the JSON report, so no two types may share one */
    uint32_t code;    /* for its protocol to tell it by */
    Effect effect;
    const KeyRule *payload; /* null unless its keys are known */
} MessageType;

typedef struct {
    const MessageType *type;
    uint32_t offset, size; /* in its packet */
    bool faulty;           /* it has an error */
    bool undecodable;      /* a sprite that is bad or unseen, or whose source is */
    bool was_present;      /* a deleted object existed, and `object.sprite` is its sprite */
    /* For a sink that `takes_runs`: the objects after this one for which it stands too. They are in
     * its `size`, and `run` is set in place of `object`. */
    uint16_t followers;
    union {
        SpriteDefinition sprite;
        Object object;
        ObjectRun run;
        Layer layer;
        /* Without an effect, these mean what the protocol says. */
        Bytes content;
        int64_t numbers[5];
    };
} Message;

/* Columns of one name are one column of `messages`, and must be of one kind. */
typedef struct {
    const char *name;
    ValueKind kind;
    bool unsummed; /* a count that means nothing when added up */
    /* Is given only messages of its own set. Returns NO_VALUE for one that lacks it. */
    Value (*get)(const Message *message);
    const char *(*choice)(size_t index); /* the values that a text can have, then null */
} MessageColumn;

struct MessageSet {
    const MessageType *types;
    size_t type_count;
    const MessageColumn *columns;
    size_t column_count;
    /* As message_summarize(). */
    void (*summarize)(Buffer *out, const Message *message, Bytes label);
    bool has_names; /* each is a whole packet, whose name says more than its type */
};

typedef void MessageVisitor(void *context, const Message *message);

static inline bool message_defines_sprite(const Message *message)
{
    return message->type->effect == EFFECT_DEFINE_SPRITE;
}

static inline bool message_places_object(const Message *message)
{
    return message->type->effect == EFFECT_PLACE_OBJECT;
}

/* Counts each object of a run. */
static inline size_t message_count(const Message *message)
{
    return (size_t)message->followers + 1;
}

/* Of messages that follow each other in their packet. */
static inline uint32_t messages_size(const Message *first, size_t count)
{
    return first[count - 1].offset + first[count - 1].size - first->offset;
}

/* Replaces the content of `out` with one short line, which is not escaped. `label` is that of an
 * object's sprite, or zeroed. */
void message_summarize(Buffer *out, const Message *message, Bytes label);

/* For summaries. They are made by the million, so these do without printf. */
ALWAYS_INLINE void add_named_number(Buffer *out, const char *before, int64_t number)
{
    buffer_add_text(out, before);
    add_integer(out, number);
}

void add_quoted_start(Buffer *out, Bytes text);

/* Changes a layer as a message that defines it, or sets its viewport, says. */
static inline void layer_apply(Layer *layer, const Message *message)
{
    if (message->type->effect == EFFECT_DEFINE_LAYER) {
        layer->type = message->layer.type;
        layer->flags = message->layer.flags;
    } else {
        assert(message->type->effect == EFFECT_SET_VIEWPORT);
        layer->width = message->layer.width;
        layer->height = message->layer.height;
    }
}
