/* The table of protocols. A new one is a file that defines a Protocol, and a row in protocol.c. */
#pragma once

#include "dissect/base/buffer.h"
#include "dissect/records/field.h"
#include "dissect/records/records.h"

typedef struct Session Session;

/* The first packets of a connection, by which it is recognised. */
typedef struct {
    const Packet *packets;
    size_t count;
    Bytes path;  /* without its query; no bytes where unknown */
    bool enough; /* no more packets will be awaited, so weaker evidence must do */
    bool raw;    /* the one packet is a file */
} Evidence;

enum {
    /* Once an init may end, a packet that is not all definitions must bring this much to belong. */
    INIT_CONTINUATION_BYTES = 16 * 1024,
};

typedef enum {
    ROLE_NONE,  /* neither counts nor ends it */
    ROLE_EMPTY, /* likewise, but three in a row do end it */
    ROLE_PART,  /* belongs, and more must follow */
    ROLE_WHOLE, /* belongs, and more may follow */
    ROLE_LAST,  /* belongs and ends it */
    ROLE_PLAY,  /* ends it and does not belong */
} InitRole;

#define SIZE_UNKNOWN UINT64_MAX

/* Packets that were sent and cannot be read. */
typedef struct {
    Direction from;
    uint64_t size; /* of the one packet, or SIZE_UNKNOWN for any number of them */
    bool at_end;   /* the stream just stops there */
    Bytes head;    /* as much of the one packet's start as was captured */
} Loss;

typedef void MessageVisitor(void *context, const Message *message);

struct Protocol {
    const char *name;
    bool game;

    /* Whether the connection speaks this protocol. */
    bool (*probe)(const Evidence *evidence);
    /* Whether a packet is a whole run of messages. Payloads are not checked. */
    bool (*frames)(const Packet *packet);
    /* What a server packet is to an init that is still open. NULL without an init. */
    InitRole (*init_role)(Session *session, const Packet *packet);
    /* Whether a lost packet was play, after an init that may end. NULL if that cannot be told. */
    bool (*was_play)(const Loss *loss);
    /* Validates a packet and reports its messages and findings to the session. */
    void (*dissect)(Session *session, const Packet *packet);
    /* Packets were lost, so what they may have defined is unknown. */
    void (*forget)(Session *session, Direction from);
    /* Reports what had to wait for the end, and frees `session->state`. */
    void (*close)(Session *session);

    /* Visits the messages that `dissect` reported, with no state and no checks. */
    void (*walk)(const Packet *packet, MessageVisitor *visit, void *context);
    /* Lists the fields of the message at `offset`. Returns the bytes that they and `offset` refer
     * to: the packet's own, or what it inflates to in `scratch`. */
    Bytes (*describe)(const Packet *packet, uint32_t offset, Fields *fields, Buffer *scratch);
};

extern const Protocol protocol_sprite_v1, protocol_sprite_v0, protocol_bitscreen, protocol_hytopia,
    protocol_websocket;

/* These carry no packets. `map` stands for a map file. */
extern const Protocol protocol_http, protocol_tls, protocol_tcp, protocol_map;

/* Those that carry packets, in the order of probing. Ends with NULL. */
extern const Protocol *const packet_protocols[];

const Protocol *protocol_by_name(Bytes name);

/* The first game protocol that claims the connection, or NULL. */
const Protocol *protocol_detect(const Evidence *evidence);

/* Whether a packet can say anything about a game's protocol. */
static inline bool packet_is_telling(const Packet *packet)
{
    return !packet->text && packet->bytes.size > 0;
}

static inline bool protocol_has_sprites(const Protocol *protocol)
{
    return protocol == &protocol_sprite_v1 || protocol == &protocol_sprite_v0;
}
