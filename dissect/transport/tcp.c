#include "dissect/transport/tcp.h"

#include "dissect/base/limits.h"

static uint64_t widen(const TcpHalf *half, uint32_t sequence)
{
    return half->next + (uint64_t)(int64_t)(int32_t)(sequence - (uint32_t)half->next);
}

static const HeldPiece *first_held(const TcpHalf *half)
{
    return reassembly_first(&half->held);
}

static bool has_reached(const TcpHalf *half, uint64_t sequence)
{
    return half->next + half->fin_unseen >= sequence || half->ended;
}

static void end_at_fin(Tcp *tcp, Side side, Stamp stamp)
{
    TcpHalf *half = &tcp->halves[side];
    if (half->fin && half->next >= half->fin && !half->ended) {
        half->ended = true;
        duplex_end(&tcp->duplex, side, stamp);
    }
}

/* Passes on what is new in a segment that starts at or before `next`. */
static void deliver(Tcp *tcp, Side side, uint64_t start, Bytes bytes, size_t missing, Stamp stamp)
{
    TcpHalf *half = &tcp->halves[side];
    assert(start <= half->next);
    uint64_t end = start + bytes.size + missing;
    if (end <= half->next || half->ended)
        return;
    bytes = bytes_skip(bytes, (size_t)(half->next - start));
    uint64_t cut = end - half->next - bytes.size;
    half->next = end;
    if (bytes.size)
        duplex_data(&tcp->duplex, side, bytes, stamp);
    if (cut)
        duplex_gap(&tcp->duplex, side, cut, FINDING_CAPTURE_SNAP_LENGTH, stamp);
    end_at_fin(tcp, side, stamp);
}

static void deliver_first_held(Tcp *tcp, Side side)
{
    HeldPiece *held = reassembly_take(&tcp->halves[side].held);
    deliver(tcp, side, held->start, bytes_of(held->data, held->size), held->missing, held->stamp);
    free(held);
}

static bool is_ready(const Tcp *tcp, Side side)
{
    const TcpHalf *half = &tcp->halves[side];
    const HeldPiece *held = first_held(half);
    return held && held->start <= half->next &&
           (held->start + held->size + held->missing <= half->next ||
            has_reached(&tcp->halves[!side], held->needs));
}

static Side side_captured_first(const Tcp *tcp)
{
    const HeldPiece *zero = first_held(&tcp->halves[0]), *one = first_held(&tcp->halves[1]);
    return zero && (!one || zero->stamp.frame < one->stamp.frame) ? 0 : 1;
}

static void drain(Tcp *tcp)
{
    for (;;) {
        bool zero = is_ready(tcp, 0), one = is_ready(tcp, 1);
        if (!zero && !one)
            return;
        deliver_first_held(tcp, zero && one ? side_captured_first(tcp) : one);
    }
}

/* Declares the hole at `next` lost if it lies before `until`. */
static bool skip_hole(Tcp *tcp, Side side, uint64_t until, Stamp now)
{
    TcpHalf *half = &tcp->halves[side];
    const HeldPiece *held = first_held(half);
    uint64_t end = until;
    if (held)
        end = LESSER(until, held->start);
    else if (half->fin)
        end = LESSER(until, half->fin);
    if (end <= half->next || half->ended)
        return false;
    if (!held && !half->fin && end == half->next + 1) {
        bool news = !half->fin_unseen;
        half->fin_unseen = true;
        return news;
    }
    Stamp stamp = held ? held->stamp : now;
    uint64_t size = end - half->next;
    half->next = end;
    duplex_gap(&tcp->duplex, side, size, FINDING_CAPTURE_GAP, stamp);
    end_at_fin(tcp, side, stamp);
    return true;
}

/* Lets a segment through that waits for bytes before `until` which no hole accounts for. */
static bool stop_waiting(Tcp *tcp, Side side, uint64_t until)
{
    const HeldPiece *held = first_held(&tcp->halves[side]);
    if (!held || held->start > tcp->halves[side].next || held->needs > until)
        return false;
    deliver_first_held(tcp, side);
    return true;
}

/* Without a SYN, a direction starts at the earliest byte that has turned up by now. */
static void settle(Tcp *tcp)
{
    for (Side side = 0; side < 2 && !tcp->settled; side++) {
        TcpHalf *half = &tcp->halves[side];
        if (!half->from_syn && first_held(half))
            half->first = half->next = first_held(half)->start;
    }
    tcp->settled = true;
}

static void give_up_until(Tcp *tcp, const uint64_t until[2], Stamp now)
{
    settle(tcp);
    for (bool moved = true; moved;) {
        drain(tcp);
        Side side = side_captured_first(tcp);
        const HeldPiece *held = first_held(&tcp->halves[side]);
        if (held && !has_reached(&tcp->halves[!side], held->needs))
            side = !side; /* the hole that it waits for came first */
        moved = skip_hole(tcp, side, until[side], now) ||
                skip_hole(tcp, !side, until[!side], now) || stop_waiting(tcp, !side, until[side]) ||
                stop_waiting(tcp, side, until[!side]);
    }
    end_at_fin(tcp, 0, now);
    end_at_fin(tcp, 1, now);
}

static void give_up_all(Tcp *tcp, Stamp now)
{
    uint64_t until[2];
    for (Side side = 0; side < 2; side++)
        until[side] = GREATER(tcp->halves[side].sent_end, tcp->halves[side].acknowledged);
    give_up_until(tcp, until, now);
}

/* Returns what a segment acknowledges, or 0 if that is nothing or beyond belief. */
static uint64_t read_acknowledgement(TcpHalf *other, uint8_t flags, uint32_t number)
{
    if (!(flags & TCP_ACK))
        return 0;
    if (!other->placed) {
        if (!other->blind)
            other->blind_from = number;
        other->blind_to = number;
        other->blind = true;
        return 0;
    }
    uint64_t acknowledged = widen(other, number);
    if (acknowledged > GREATER(other->sent_end, other->next) + LIMIT_HELD_BYTES)
        return 0;
    other->acknowledged = GREATER(other->acknowledged, acknowledged);
    return acknowledged;
}

static void place(Tcp *tcp, Side side, uint32_t sequence)
{
    TcpHalf *half = &tcp->halves[side];
    if (half->placed)
        return;
    half->first = half->next = half->sent_end = (uint64_t)1 << 32 | sequence;
    half->placed = true;
    /* Only now do the acknowledgements of replies that were captured first mean something. */
    FOR_EACH (held, tcp->halves[!side].held.heap)
        (*held)->needs = read_acknowledgement(half, (*held)->flags, (*held)->acknowledged);
}

static void anchor(Tcp *tcp, Side side, uint32_t sequence)
{
    TcpHalf *half = &tcp->halves[side];
    if (half->from_syn || (half->placed && tcp->settled))
        return;
    place(tcp, side, sequence);
    half->first = half->next = widen(half, sequence);
    half->from_syn = true;
    duplex_from_start(&tcp->duplex, side);
}

static void read_syn(Tcp *tcp, Side side, const Segment *segment)
{
    anchor(tcp, side, segment->sequence + 1);
    duplex_set_server(&tcp->duplex, segment->flags & TCP_ACK ? side : !side);
    if (segment->flags & TCP_ACK) {
        anchor(tcp, !side, segment->acknowledged);
        tcp->settled = true;
    }
}

static void hold(Tcp *tcp, Side side, uint64_t start, uint64_t needs, const Segment *segment)
{
    HeldPiece piece = {start,
                       segment->stamp,
                       .missing = segment->missing,
                       .needs = needs,
                       .acknowledged = segment->acknowledged,
                       .flags = segment->flags};
    reassembly_hold(&tcp->halves[side].held, &piece, segment->payload);
    if (tcp->halves[side].held.bytes > LIMIT_HELD_BYTES)
        give_up_all(tcp, segment->stamp);
}

/* The receiver ignores a reset from outside its window, such as an old connection's. */
static void read_reset(Tcp *tcp, Side side, const Segment *segment)
{
    const TcpHalf *half = &tcp->halves[side];
    uint64_t at = widen(half, segment->sequence);
    if (half->placed &&
        (at + LIMIT_HELD_BYTES < half->next || at > half->sent_end + LIMIT_HELD_BYTES))
        return;
    tcp->reset = true;
    duplex_reset(&tcp->duplex, side);
}

void tcp_add(Tcp *tcp, Side side, const Segment *segment)
{
    TcpHalf *half = &tcp->halves[side], *other = &tcp->halves[!side];
    if (segment->flags & TCP_RST) {
        read_reset(tcp, side, segment);
        return;
    }
    if (segment->flags & TCP_SYN)
        read_syn(tcp, side, segment);
    uint64_t needs = read_acknowledgement(other, segment->flags, segment->acknowledged);
    uint32_t sequence = segment->sequence + ((segment->flags & TCP_SYN) != 0);
    size_t size = segment_data_size(segment);
    if (size || segment->flags & TCP_FIN)
        place(tcp, side, sequence);
    if (!half->placed)
        return;
    uint64_t start = widen(half, sequence);
    half->sent_end = GREATER(half->sent_end, start + size);
    if (segment->flags & TCP_FIN)
        half->fin = start + size;
    if (size && tcp->settled && start <= half->next && has_reached(other, needs))
        deliver(tcp, side, start, segment->payload, segment->missing, segment->stamp);
    else if (size && (!tcp->settled || start + size > half->next))
        hold(tcp, side, start, needs, segment);
    if (tcp->settled && (first_held(half) || first_held(other) || half->fin)) {
        drain(tcp);
        end_at_fin(tcp, side, segment->stamp);
    }
}

bool tcp_is_stranger(const Tcp *tcp, Side side, const Segment *segment)
{
    const TcpHalf *half = &tcp->halves[side];
    if (!half->placed)
        return false;
    uint64_t start = widen(half, segment->sequence);
    if (segment_is_first_syn(segment))
        return tcp->settled || half->from_syn
                   ? start + 1 != half->first
                   : start >= half->first || half->first - start > LIMIT_HELD_BYTES;
    return segment->payload.size &&
           (start + LIMIT_HELD_BYTES < half->first || start > half->sent_end + GIB);
}

bool tcp_is_waiting(const Tcp *tcp)
{
    const TcpHalf *halves = tcp->halves;
    return !tcp->settled || tcp->reset || !has_reached(&halves[0], halves[0].acknowledged) ||
           !has_reached(&halves[1], halves[1].acknowledged);
}

static bool is_flowing(const TcpHalf *half)
{
    return half->placed && !half->fin && !first_held(half);
}

bool tcp_is_steady(const Tcp *tcp)
{
    return is_flowing(&tcp->halves[0]) && is_flowing(&tcp->halves[1]) && !tcp_is_waiting(tcp);
}

void tcp_begin_wait(Tcp *tcp)
{
    for (Side side = 0; side < 2; side++)
        tcp->halves[side].overdue = tcp->halves[side].acknowledged;
}

void tcp_end_wait(Tcp *tcp, Stamp now)
{
    give_up_until(tcp, (uint64_t[]){tcp->halves[0].overdue, tcp->halves[1].overdue}, now);
}

/* A capture may have one direction only. Then acknowledgements are all that shows of the other. */
static void report_blind_half(Tcp *tcp, Side side, Stamp now)
{
    const TcpHalf *half = &tcp->halves[side];
    int32_t unseen = (int32_t)(half->blind_to - half->blind_from);
    if (!half->placed && unseen > 1) /* one may be a FIN */
        duplex_gap(&tcp->duplex, side, (uint64_t)unseen, FINDING_CAPTURE_GAP, now);
}

void tcp_close(Tcp *tcp, Stamp now)
{
    give_up_all(tcp, now);
    for (Side side = 0; side < 2; side++) {
        report_blind_half(tcp, side, now);
        reassembly_free(&tcp->halves[side].held);
    }
    duplex_close(&tcp->duplex, now);
}
