/* Reassembly of one TCP connection.
 *
 * Bytes come out in order, and each direction waits for what its segments acknowledge, so a reply
 * never comes out before its request however the capture ordered them. A hole becomes a gap only
 * after the receiver has acknowledged it and some time has passed, or at the end.
 */
#pragma once

#include "dissect/transport/duplex.h"
#include "dissect/transport/reassembly.h"
#include "dissect/transport/segment.h"

/* Sequence numbers are widened to 64 bits, so they never wrap. */
typedef struct {
    uint64_t first, next;
    uint64_t sent_end;     /* the furthest that the sender is known to have got */
    uint64_t acknowledged; /* the furthest that the receiver has */
    uint64_t overdue;      /* `acknowledged` when the present wait began */
    uint64_t fin;          /* 0 until seen */
    /* What the receiver has acknowledged, first and last, before any of it was `placed`. */
    uint32_t blind_from, blind_to;
    bool blind;
    Reassembly held;
    bool placed;     /* `next` is set */
    bool from_syn;   /* and is certain */
    bool fin_unseen; /* one byte too many is acknowledged, as for a FIN that was not captured */
    bool ended;
} TcpHalf;

typedef struct {
    TcpHalf halves[2];
    bool settled; /* where each direction starts is no longer open to earlier segments */
    bool reset;
    Duplex duplex;
} Tcp;

void tcp_add(Tcp *tcp, Side side, const Segment *segment);

/* Header prediction, after Van Jacobson. While a connection is steady, which only the other calls
 * here can change, an expected segment may go to tcp_add_expected() and needs no other call. */
bool tcp_is_steady(const Tcp *tcp);

static inline bool tcp_expects(const Tcp *tcp, Side side, const Segment *segment)
{
    return (segment->flags & (TCP_FIN | TCP_SYN | TCP_RST | TCP_ACK)) == TCP_ACK &&
           !segment->missing && segment->sequence == (uint32_t)tcp->halves[side].next &&
           (uint32_t)tcp->halves[!side].next - segment->acknowledged <= INT32_MAX;
}

/* What it acknowledges has been delivered, so that need not be noted. */
static inline void tcp_add_expected(Tcp *tcp, Side side, const Segment *segment)
{
    TcpHalf *half = &tcp->halves[side];
    half->next += segment->payload.size;
    half->sent_end = GREATER(half->sent_end, half->next);
    if (segment->payload.size)
        duplex_data(&tcp->duplex, side, segment->payload, segment->stamp);
}

/* Whether the segment starts another connection between the same two sockets. */
bool tcp_is_stranger(const Tcp *tcp, Side side, const Segment *segment);

/* Whether time may change anything. If so, call tcp_begin_wait() and later tcp_end_wait(). */
bool tcp_is_waiting(const Tcp *tcp);
void tcp_begin_wait(Tcp *tcp);
void tcp_end_wait(Tcp *tcp, Stamp now);

static inline bool tcp_is_finished(const Tcp *tcp)
{
    return tcp->halves[0].ended && tcp->halves[1].ended;
}

/* Delivers all that is held, with its gaps, and closes the stream. */
void tcp_close(Tcp *tcp, Stamp now);
