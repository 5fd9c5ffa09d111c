/* Reads packets back from the store and dissects them again. What it returns lasts until its next
 * call. Reading in order is fastest. */
#pragma once

#include "analyzer/store/store.h"

typedef struct PacketReader {
    const Store *store;
    uint64_t key; /* of the packet below, or NO_KEY */
    Packet packet;
    SpooledPacket header;
    Connection *connection;

    Buffer window; /* of the spool */
    uint64_t window_position;
    ARRAY(Message) messages; /* some of that packet's */
    uint64_t first_message;
    ARRAY(uint32_t) starts; /* the offset of each such run of messages, once it has been walked */
} PacketReader;

static inline PacketReader packet_reader(const Store *store)
{
    return (PacketReader){.store = store, .key = NO_KEY};
}

void packet_reader_free(PacketReader *reader);

/* These return null for what is no longer kept. */
const Packet *packet_reader_load(PacketReader *reader, uint64_t key);
const Message *packet_reader_message(PacketReader *reader, uint64_t key);

/* The key of the loaded packet's message that covers `offset`, or NO_KEY. */
uint64_t packet_reader_message_at(PacketReader *reader, uint64_t offset);

/* Visits the loaded packet's messages. */
void packet_reader_walk(const PacketReader *reader, MessageVisitor *visit, void *context);

/* Plays a packet into a scene. */
void packet_reader_apply(PacketReader *reader, uint64_t key, Scene *scene);

/* The last packet that is no later than this time of the input, or else the first, or NO_KEY. */
uint64_t packet_reader_find_time(PacketReader *reader, Nanos time);
