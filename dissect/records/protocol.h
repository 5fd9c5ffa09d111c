/* What a protocol is. A new one is a file that defines a Protocol, and a row in protocols/table.c.
 * Callers ask a protocol what it can do, and never which one it is. */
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

constexpr uint64_t SIZE_UNKNOWN = UINT64_MAX;

/* Packets that were sent and cannot be read. */
typedef struct {
    Direction from;
    uint64_t size; /* of the one packet, or SIZE_UNKNOWN for any number of them */
    bool at_end;   /* the stream just stops there */
    Bytes head;    /* as much of the one packet's start as was captured */
    StreamId stream;
} Loss;

/* Only `name`, `messages`, `dissect`, `walk` and `describe` are needed. Any other may be zero. */
struct Protocol {
    const char *name;
    const MessageSet *messages;
    bool game;
    bool has_sprites;         /* its messages define sprites and place objects */
    bool has_scene;           /* they make a picture */
    bool has_mutants;         /* `fuzz` can vary its packets */
    bool has_proxy_limit;     /* its packets pass proxies that refuse any over PROXY_PACKET_BYTES */
    bool gzips_packets;       /* so a gzipped file may be one packet as it was sent */
    bool walks_from_anywhere; /* a run of its messages can be read without those before it */
    /* Unless 0, its init runs through the largest of this many first packets of the server. */
    unsigned init_lookahead;
    const Protocol *repacks_as; /* null unless its sprites can be repacked */

    /* Whether the connection speaks this protocol. A protocol that claims on weak evidence sets
     * `probe_turn`, so that those with a lower one are asked first. */
    bool (*probe)(const Evidence *evidence);
    unsigned probe_turn;
    /* Whether a connection that lost all its packets is taken for this protocol by its path. */
    bool (*knows_path)(Bytes path);
    /* Whether a file may be one packet, by its first byte or more. If that shows it to be the
     * client's, sets `*from`. Null means that any file may be. */
    bool (*starts_packet)(Bytes head, Direction *from);
    /* Whether a packet is a whole run of messages. Payloads are not checked. */
    bool (*frames)(const Packet *packet);
    /* What a server packet is to an init that is still open. Null without an init. */
    InitRole (*init_role)(Session *session, const Packet *packet);
    /* Whether a lost packet was play, after an init that may end. Null if that cannot be told. */
    bool (*was_play)(const Loss *loss);
    /* If the packet holds a secret, adds a copy in which that is masked, and returns true. */
    bool (*hide_secrets)(const Packet *packet, Buffer *masked);
    /* Sets what else the packet tells of itself, before any sink sees it: its gzip, its name. */
    void (*prepare)(Session *session, Packet *packet);
    /* Validates a packet and reports its messages and findings to the session. */
    void (*dissect)(Session *session, const Packet *packet);
    /* Packets were lost, so what they may have defined is unknown. */
    void (*forget)(Session *session, Direction from);
    /* Reports what had to wait for the end, and frees `session->state`. */
    void (*close)(Session *session);

    /* Visits the messages that `dissect` reported, with no state and no checks. */
    void (*walk)(const Packet *packet, MessageVisitor *visit, void *context);
    /* Likewise their payloads. */
    void (*walk_payloads)(const Packet *packet, PayloadVisitor *visit, void *context);
    /* Changes a map of voxels as a server's packet changes the client's world, and returns whether
     * it did. `*world` is made if it is null. Its totals are left to be counted. */
    bool (*edit_world)(const Packet *packet, Map **world);
    /* Lists the fields of the message at `offset`. Returns the bytes that they and `offset` refer
     * to: the packet's own, or what it inflates to in `scratch`. */
    Bytes (*describe)(const Packet *packet, uint32_t offset, Fields *fields, Buffer *scratch);
};

/* These stand in where no game's protocol does: for a connection without packets, for packets of no
 * known game, and for a map file. The table has the second as a game, for --as websocket. */
extern const Protocol protocol_none, protocol_websocket, protocol_map;

/* The table, in the order in which types and columns are listed. It ends with null. */
extern const Protocol *const protocols[];

/* One that has packets, or null. */
const Protocol *protocol_by_name(Bytes name);

/* The first game protocol that claims the connection, or null. */
const Protocol *protocol_detect(const Evidence *evidence);

/* The game that is known by this path, or null. */
const Protocol *protocol_of_path(Bytes path);

/* Whether a file that starts so may be a packet of any game, and if so whose. */
bool protocol_may_start(Bytes head, Direction *from);

/* Each set of the table once, and each type of those sets. Past the last they return null. */
const MessageSet *message_set_at(size_t index);
const MessageType *message_type_at(size_t index);
const char *message_type_choice(size_t index); /* its name */

/* Its index for message_type_at(). Any type that the table lacks comes after all that it has. */
size_t message_type_order(const MessageType *type);

static inline bool protocol_repacks_as_another(const Protocol *protocol)
{
    return protocol->repacks_as != protocol;
}

/* Whether a packet can say anything about a game's protocol. */
static inline bool packet_is_telling(const Packet *packet)
{
    return !packet->text && packet->bytes.size > 0;
}
