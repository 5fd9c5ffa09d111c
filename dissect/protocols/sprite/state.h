/* What a Sprite connection has defined so far. Private to this folder. */
#pragma once

#include "dissect/base/id_groups.h"
#include "dissect/protocols/sprite/parse.h"
#include "dissect/session/session.h"

typedef enum : uint8_t {
    PLANE_UNDEFINED, /* the id has no sprite */
    PLANE_ABSENT,    /* the sprite has no index plane */
    PLANE_PRESENT,
    PLANE_UNKNOWN, /* the sprite is faulty, or rests on one that is faulty or unseen */
} PlaneState;

typedef struct {
    uint64_t message_hash, label_hash;
    uint64_t scope;  /* the init, or the later packet, that defined it */
    uint32_t losses; /* as they stood when it was defined */
    uint16_t width, height;
    PlaneState plane;
    uint8_t highest_index;
    bool collided;

    uint8_t label_size;
    uint8_t label[28]; /* its start, for findings */
} KnownSprite;

/* Clear Objects only counts up `SpriteTables.era`, so it costs nothing however many there are. */
typedef struct {
    uint64_t place; /* its id, x, y and z, as they were sent */
    uint32_t look;  /* the last four bytes, which end in its layer and sprite */
    uint32_t era;   /* in which it was placed */
} KnownObject;

enum {
    ERA_OF_UNKNOWN = 0,
    ERA_OF_DELETED = 1,
    FIRST_ERA = 3, /* so that the one before it is neither of those */
};

typedef struct {
    IdTable sprites;
    IdGroups objects;
    uint8_t
        *perhaps_defined; /* a bit for each id that bytes past a fault may have defined; or null */
    bool layers[LAYER_COUNT];
    uint32_t era, losses;
    bool uncertain; /* definitions may have gone by unseen */
    bool debug;     /* the tables of debug-sprites, which need no layers */
} SpriteTables;

typedef struct {
    SpriteTables tables;
    SpriteTables *debug_tables;
    uint64_t pixel_free_count;
    Place first_pixel_free;
} SpriteState;

/* One packet being checked against one set of tables. */
typedef struct {
    Session *session;
    const Packet *packet;
    SpriteTables *tables;
} PacketCheck;

static inline Place place_of_sprite(const PacketCheck *check, const Message *message)
{
    Place place = place_in(check->packet, message->offset);
    place.sprite = message->sprite.id;
    place.label = message->sprite.label;
    return place;
}

static inline bool is_perhaps_defined(const SpriteTables *tables, uint16_t id)
{
    return tables->perhaps_defined && tables->perhaps_defined[id / 8] >> id % 8 & 1;
}

/* Validates and records objects that follow each other, or one run. */
void check_objects(const PacketCheck *check, Message *first, size_t count);
void delete_object(SpriteTables *tables, Message *message);

/* Even if it has been deleted since. */
bool object_was_placed(const SpriteTables *tables, uint16_t id);

/* Validates a sprite definition and records it. */
void check_definition(const PacketCheck *check, Message *message, const Message *end);

/* Once the sinks have had the definitions that were checked. */
void drop_inflated(Session *session);

/* Validates and records a message and those of its type that follow it. Returns their number. */
size_t check_alike(const PacketCheck *check, Message *first, const Message *end);

/* Reports why the reader stopped. */
void report_framing_fault(const PacketCheck *check, SpriteReader reader);
