#include "analyzer/rows/field_paths.h"

#include "analyzer/rows/field_sums.h"
#include "dissect/base/limits.h"
#include "dissect/records/protocol.h"

enum {
    /* Paths repeat their parents' keys, so those of a whole packet could outgrow any memory. */
    MOST_TEXT_BYTES = 16 * MIB,
};

typedef struct {
    FieldPaths *paths;
    const Packet *packet;
    FieldSums sums; /* of the message at `offset` */
    uint32_t offset;
} PathListing;

static void add_path(void *text, const FieldSum *field)
{
    field_add_path(text, field);
    buffer_add_byte(text, ' ');
}

static void end_message(PathListing *listing)
{
    if (listing->sums.count == 0)
        return;
    Buffer *text = &listing->paths->text;
    size_t start = text->size;
    buffer_add_byte(text, ' ');
    field_sums_visit(&listing->sums, add_path, text);
    field_sums_free(&listing->sums);
    PUSH(listing->paths->messages, (MessagePaths){listing->offset, start, text->size - start});
}

static void add_payload(void *context, const MessagePayload *payload)
{
    PathListing *listing = context;
    FieldPaths *paths = listing->paths;
    uint32_t offset = payload->message_offset;
    if (offset != listing->offset)
        end_message(listing);
    if (paths->text.size > MOST_TEXT_BYTES)
        paths->end_offset = LESSER(paths->end_offset, offset);
    listing->offset = offset;
    if (offset >= paths->first_offset && offset < paths->end_offset)
        field_sums_add(&listing->sums, listing->packet, payload);
}

static void list_from(FieldPaths *paths, const Connection *connection, const Packet *packet,
                      uint32_t offset)
{
    paths->connection = connection->id;
    paths->packet = packet->number;
    paths->first_offset = offset;
    paths->end_offset = UINT32_MAX;
    paths->messages.count = paths->text.size = 0;
    PathListing listing = {paths, packet};
    connection->protocol->walk_payloads(packet, add_payload, &listing);
    end_message(&listing);
}

static int by_offset(const void *a, const void *b)
{
    return ORDER(((const MessagePaths *)a)->offset, ((const MessagePaths *)b)->offset);
}

Bytes field_paths_of(FieldPaths *paths, const Connection *connection, const Packet *packet,
                     const Message *message)
{
    const Protocol *protocol = connection->protocol;
    if (!protocol->walk_payloads || protocol->messages != message->type->set)
        return NO_BYTES;
    if (paths->connection != connection->id || paths->packet != packet->number ||
        message->offset < paths->first_offset || message->offset >= paths->end_offset)
        list_from(paths, connection, packet, message->offset);
    if (paths->messages.count == 0)
        return NO_BYTES;
    const MessagePaths *own = bsearch(&(MessagePaths){message->offset}, paths->messages.items,
                                      paths->messages.count, sizeof *own, by_offset);
    return own ? bytes_of(paths->text.data + own->start, own->size) : NO_BYTES;
}

void field_paths_free(FieldPaths *paths)
{
    free(paths->messages.items);
    buffer_free(&paths->text);
    *paths = (FieldPaths){};
}
