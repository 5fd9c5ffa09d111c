#include "tests/support/trace.h"

#include <inttypes.h>

#include "dissect/base/hash.h"
#include "dissect/capture/frames.h"
#include "dissect/records/protocol.h"

static void add_word(Buffer *list, Bytes word)
{
    buffer_printf(list, "%s%.*s", list->size ? " " : "", PRINT_BYTES(word));
}

static void on_packet(void *context, Connection *, const Packet *packet)
{
    PUSH(((Trace *)context)->packets,
         (SeenPacket){packet->from, packet->bytes.size, hash_bytes(packet->bytes, 0), packet->stamp,
                      packet_is_datagram(packet)});
}

static void on_messages(void *context, Connection *, const Packet *, const Message *messages,
                        size_t count)
{
    for (size_t i = 0; i < count; i++)
        PUSH(((Trace *)context)->messages, messages[i]);
}

static void on_map(void *context, Connection *, const Packet *, Map *)
{
    ((Trace *)context)->maps++;
}

static void on_finding(void *context, const Finding *finding)
{
    Trace *trace = context;
    PUSH(trace->findings, *finding);
    add_word(&trace->codes, bytes_of_text(finding_kinds[finding->code].code));
    add_word(&trace->texts, bytes_of_text(finding->text));
    trace->by_code[finding->code]++;
    trace->faults += finding->severity != SEVERITY_NOTE;
}

static void on_closed(void *context, Connection *connection)
{
    PUSH(((Trace *)context)->connections, connection_retain(connection));
}

static void release(void *context)
{
    Trace *trace = context;
    dissector_free(trace->dissector);
    FOR_EACH (connection, trace->connections)
        connection_release(*connection);
    free(trace->connections.items);
    free(trace->packets.items);
    free(trace->messages.items);
    free(trace->findings.items);
    buffer_free(&trace->codes);
    buffer_free(&trace->texts);

    free(trace);
}

Trace *trace_new(const DissectOptions *options)
{
    Trace *trace = arena_adopt(NEW(Trace), release);
    trace->dissector =
        dissector_new(options ? options : &(DissectOptions){}, (Sink){.context = trace,
                                                                      .packet = on_packet,
                                                                      .messages = on_messages,
                                                                      .map = on_map,
                                                                      .finding = on_finding,

                                                                      .closed = on_closed});
    return trace;
}

void trace_frame(Trace *trace, uint32_t link_type, Bytes bytes, size_t snapped, Nanos time)
{
    /* An exact copy, so that AddressSanitizer sees a read past its end. */
    size_t size = bytes.size - snapped;
    uint8_t *copy = memcpy(memory_resize(nullptr, GREATER(size, 1), 1), bytes.data, size);
    capture_frame(
        trace->dissector,
        &(Frame){{++trace->frames, time}, link_type, bytes_of(copy, size), (uint32_t)bytes.size});
    free(copy);
}

void trace_segment(Trace *trace, const Segment *segment)
{
    Buffer frame = {};
    encode_segment(&frame, segment);
    trace_frame(trace, LINK_RAW, buffer_bytes(&frame), segment->missing, segment->stamp.time);
    buffer_free(&frame);
}

void trace_add(Trace *trace, const Talk *talk)
{
    FOR_EACH (segment, talk->segments)
        trace_segment(trace, segment);
}

Trace *trace_finish(Trace *trace)
{
    capture_finish(trace->dissector);
    return trace;
}

Trace *trace_of(const Talk *talk)
{
    Trace *trace = trace_new(nullptr);
    trace_add(trace, talk);
    return trace_finish(trace);
}

const char *trace_codes(Trace *trace)
{
    return buffer_text(&trace->codes);
}

bool trace_says(Trace *trace, const char *words)
{
    return strstr(buffer_text(&trace->texts), words);
}

const Connection *trace_connection(const Trace *trace)
{
    if (trace->connections.count == 0)
        abort();
    return trace->connections.items[0];
}

bool trace_misses_traffic(const Trace *trace)
{
    Balance balance = account_balance(dissector_account(trace->dissector));
    return balance_has_missing(&balance);
}

const char *trace_summary(Trace *trace)
{
    Buffer *out = arena_buffer();
    FOR_EACH (each, trace->connections) {
        const Connection *connection = *each;
        buffer_printf(out, "%s %s, init %d of %" PRIu64 ", missing %d; ",
                      connection_protocol_name(connection),
                      connection->path ? connection->path : "-", connection->init.state,
                      connection->init.bytes, connection->missing);
    }
    uint64_t counts[2] = {}, hashes[2] = {}, datagrams = 0;
    FOR_EACH (packet, trace->packets) {
        counts[packet->from]++;
        if (packet->is_datagram) /* they have no order */
            datagrams += packet->hash;
        else
            hashes[packet->from] = hashes[packet->from] * 31 + packet->hash;
    }
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++)
        buffer_printf(out, "%s %" PRIu64 " %" PRIx64 "; ", direction_name(from), counts[from],
                      hashes[from]);
    buffer_printf(out, "datagrams %" PRIx64 "; %zu messages; %s", datagrams, trace->messages.count,
                  trace_codes(trace));
    return buffer_text(out);
}

bool trace_is_part_of(const Trace *part, const Trace *whole)
{
    size_t next[2] = {};
    FOR_EACH (packet, part->packets) {
        const SeenPacket *match;
        do {
            if (next[packet->from] == whole->packets.count)
                return false;
            match = &whole->packets.items[next[packet->from]++];
        } while (match->from != packet->from || match->hash != packet->hash);
    }
    return true;
}

Tally tally_of(const Connection *connection, const char *type)
{
    FOR_EACH (each, connection->messages)
        if (strcmp(each->type->name, type) == 0)
            return (Tally){each->cost.count, each->cost.bytes};
    return (Tally){};
}
