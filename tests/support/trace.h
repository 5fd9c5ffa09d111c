/* A dissector, and all that it has reported. */
#pragma once

#include "tests/support/talk.h"

typedef struct {
    Direction from;
    uint64_t size, hash;
    Stamp stamp;
    bool is_datagram;
} SeenPacket;

typedef struct {
    Dissector *dissector;
    ARRAY(Connection *) connections; /* as they closed */
    ARRAY(SeenPacket) packets;
    ARRAY(Message) messages; /* their bytes are gone */
    ARRAY(Finding) findings; /* likewise */
    Buffer codes, texts;     /* with spaces between them */
    size_t by_code[FINDING_COUNT], faults, maps;
    uint64_t frames;
} Trace;

/* `options` may be null. */
Trace *trace_new(const DissectOptions *options);
void trace_frame(Trace *trace, uint32_t link_type, Bytes bytes, size_t snapped, Nanos time);

/* A segment's `missing` bytes are cut off its end, as by a snap length. */
void trace_segment(Trace *trace, const Segment *segment);
void trace_add(Trace *trace, const Talk *talk);
Trace *trace_finish(Trace *trace);

/* All of the above in one. */
Trace *trace_of(const Talk *talk);

/* The codes of the findings, in order. */
const char *trace_codes(Trace *trace);
bool trace_says(Trace *trace, const char *words);

/* The first connection to close, which must exist. */
const Connection *trace_connection(const Trace *trace);

/* Whether game traffic is missing, as the gates would have it. */
bool trace_misses_traffic(const Trace *trace);

/* Each direction's packets, and the connections' totals, as text. */
const char *trace_summary(Trace *trace);

/* Whether each direction's packets are among those of `whole`, in the same order. */
bool trace_is_part_of(const Trace *part, const Trace *whole);

/* Of the messages whose type has this name. */
Tally tally_of(const Connection *connection, const char *type);
