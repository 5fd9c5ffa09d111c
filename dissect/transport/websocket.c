#include "dissect/transport/websocket.h"

#include <inttypes.h>

#include "dissect/base/limits.h"
#include "dissect/base/text.h"
#include "dissect/codec/decoder.h"
#include "dissect/transport/websocket_frame.h"
#include "dissect/transport/websocket_pings.h"

enum {
    /* After this many sound frames, a guessed boundary is as good as a known one. */
    PROVING_FRAMES = 16,
    /* An illegal frame that claims more is taken for a stream out of step. */
    LONGEST_SKIPPED_FRAME = 64 * KIB,
    UTF8_SLICE = MIB,
};

typedef struct {
    Inlet *inlet;
    Direction from;
    bool may_deflate, no_takeover, is_unwanted;
    bool in_frame, in_packet, after_fault;
    Boundary boundary;
    unsigned unproven_frames;

    size_t header_size;
    uint8_t header[FRAME_LONGEST_HEADER]; /* one that spans pieces */
    FrameHeader frame;
    uint64_t left; /* of its payload */
    bool frame_ignored, frame_has_gap;
    Buffer control;
    WaitingPings pings, *others_pings;

    bool text, compressed, damaged;
    uint64_t packet_size, wire_bytes;
    Buffer packet, inflated;

    Decoder *inflater;
    bool context_lost;
    bool told_of_mask;
} FrameReader;

struct WebSocket {
    FrameReader halves[2];
};

WebSocket *websocket_new(Inlet *inlet, Deflate deflate)
{
    WebSocket *websocket = dissector_connection_state(inlet->dissector, sizeof(WebSocket));
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++)
        websocket->halves[from] =
            (FrameReader){.inlet = inlet,
                          .from = from,
                          .others_pings = &websocket->halves[opposite(from)].pings,
                          .is_unwanted = !inlet_session(inlet)->selected,
                          .may_deflate = deflate.agreed,
                          .no_takeover = deflate.no_takeover[from]};
    return websocket;
}

bool websocket_may_deflate(const WebSocket *websocket)
{
    return websocket->halves[FROM_SERVER].may_deflate;
}

/* With an empty window, zlib refuses a reference to bytes that were lost, so whatever still
 * inflates is right. */
static void lose_context(FrameReader *half)
{
    half->context_lost = !half->no_takeover;
    if (half->inflater)
        decoder_restart(half->inflater, false);
}

/* The size of the packet in hand, where its frames so far give it. */
static uint64_t known_size(const FrameReader *half)
{
    bool in_last_frame = half->frame.final && !frame_is_control(&half->frame);
    return half->in_packet && in_last_frame && !half->compressed && !half->text ? half->packet_size
                                                                                : SIZE_UNKNOWN;
}

static void lose_packet(FrameReader *half)
{
    if (!half->damaged)
        session_lose(inlet_session(half->inlet),
                     (Loss){half->from, known_size(half), false, buffer_bytes(&half->packet)});
    half->damaged = true;
    buffer_reset(&half->packet);
    if (half->compressed)
        lose_context(half);
}

static void refuse_packet(FrameReader *half, Stamp stamp)
{
    session_report(inlet_session(half->inlet), FINDING_LIMIT_PAYLOAD, place_at(stamp),
                   "a packet from the %s is over %d bytes and is not read",
                   direction_name(half->from), LIMIT_PAYLOAD_BYTES);
    lose_packet(half);
}

static bool inflate_packet(FrameReader *half, Bytes bytes, Stamp stamp)
{
    if (!half->inflater)
        half->inflater = decoder_new(CODEC_DEFLATE, inlet_allowance(half->inlet));
    Bytes tail = LITERAL("\0\0\xff\xff");
    size_t limit = (size_t)LIMIT_PAYLOAD_BYTES + 1;
    DecodeStatus status =
        bytes.size ? decoder_drain(half->inflater, &bytes, &half->inflated, limit) : DECODE_END;
    while (status == DECODE_END && bytes.size > 1 &&
           half->inflated.size < limit) { /* a final block need not be the last */
        decoder_restart(half->inflater, true);
        status = decoder_drain(half->inflater, &bytes, &half->inflated, limit);
    }
    if (status == DECODE_MORE && half->inflated.size < limit)
        status = decoder_drain(half->inflater, &tail, &half->inflated, limit);
    if (half->inflated.size == limit) {
        refuse_packet(half, stamp);
    } else if (status == DECODE_REFUSED) {
        session_report_refusal(inlet_session(half->inlet), place_at(stamp), "a compressed packet");
        lose_packet(half);
    } else if (status == DECODE_CORRUPT) {
        if (!half->context_lost && !half->unproven_frames)
            session_report(inlet_session(half->inlet), FINDING_WEBSOCKET_BAD_DEFLATE,
                           place_at(stamp), "a packet from the %s does not inflate: %s",
                           direction_name(half->from), decoder_error(half->inflater));
        lose_packet(half);
    } else if (half->boundary == BOUNDARY_INSIDE_SEGMENT) {
        lose_context(half); /* this may be no packet, and later ones must not copy from it */
    } else if (status == DECODE_END || half->no_takeover) {
        decoder_restart(half->inflater, !half->no_takeover);
    }
    return !half->damaged;
}

/* In slices, since a packet may be a gigabyte. After an interruption the rest is not held against
 * it. */
static bool is_utf8(const FrameReader *half, Bytes text)
{
    while (text.size > UTF8_SLICE) {
        size_t size = utf8_head(text, UTF8_SLICE).size;
        if (!utf8_is_valid(bytes_head(text, size)))
            return false;
        if (allowance_is_halted(inlet_allowance(half->inlet)))
            return true;
        text = bytes_skip(text, size);
    }
    return utf8_is_valid(text);
}

static void finish_packet(FrameReader *half, Bytes bytes, Stamp stamp)
{
    if (!half->damaged && (!half->compressed || inflate_packet(half, bytes, stamp))) {
        Bytes content = half->compressed ? buffer_bytes(&half->inflated) : bytes;
        Arrival arrival = {.stamp = stamp,
                           .wire_bytes = half->wire_bytes,
                           .sent_bytes = (uint32_t)bytes.size,
                           .compression = half->compressed ? COMPRESSED_BY_DEFLATE : 0,
                           .from = half->from,
                           .boundary = half->boundary,
                           .text = half->text};
        if (half->text && !half->unproven_frames && !is_utf8(half, content))
            session_report(inlet_session(half->inlet), FINDING_WEBSOCKET_BAD_UTF8, place_at(stamp),
                           "a text packet from the %s is not UTF-8", direction_name(half->from));
        inlet_packet(half->inlet, content, arrival);
    }
    half->in_packet = false;
    buffer_reset(&half->packet);
    buffer_reset(&half->inflated);
}

static void read_control(FrameReader *half, Stamp stamp)
{
    Pings *pings = &half->inlet->pings;
    if (half->frame.opcode == OPCODE_CLOSE)
        websocket_check_close(inlet_session(half->inlet), half->from, &half->control, stamp);
    else if (half->frame.opcode == OPCODE_PING)
        pings_add(pings, &half->pings, buffer_bytes(&half->control));
    else
        pings_answer(pings, half->others_pings, buffer_bytes(&half->control));
}

static void finish_frame(FrameReader *half, Bytes packet, Stamp stamp)
{
    const FrameHeader *frame = &half->frame;
    half->in_frame = false;
    if ((half->frame_ignored || frame_is_control(frame)) && !half->frame_has_gap)
        inlet_credit(half->inlet, frame->header_size + frame->length);
    if (half->frame_ignored)
        return;
    if (frame_is_control(frame) && half->boundary != BOUNDARY_INSIDE_SEGMENT)
        read_control(half, stamp);
    else if (!frame_is_control(frame) && frame->final)
        finish_packet(half, packet, stamp);
    /* Two bytes of a payload make a control frame, so one vouches for nothing that follows. */
    if (!half->in_packet && !frame_is_control(frame))
        half->boundary = BOUNDARY_KNOWN;
}

static Phrase fault_text(const FrameHeader *frame, FindingCode fault)
{
    switch (fault) {
    case FINDING_WEBSOCKET_RESERVED_OPCODE:
        return phrase("has the reserved opcode %u", frame->opcode);
    case FINDING_WEBSOCKET_RESERVED_BITS:
        return phrase("sets the reserved bits 0x%02x", frame->reserved);
    case FINDING_WEBSOCKET_BAD_CONTROL:
        return frame->final ? phrase("is a control frame of %" PRIu64 " bytes; 125 are allowed",
                                     frame->length)
                            : phrase("is a fragmented control frame");
    case FINDING_WEBSOCKET_BAD_FRAGMENT:
        return phrase("%s", frame->opcode ? "starts a packet before the last one has ended"
                                          : "continues a packet that never started");
    default:
        return phrase("gives its length of %" PRIu64 " in a form that is not allowed",
                      frame->length);
    }
}

/* Returns false if the stream seems to be out of step. */
COLD static bool handle_fault(FrameReader *half, FindingCode fault, Stamp stamp)
{
    const FrameHeader *frame = &half->frame;
    if (half->unproven_frames)
        return false;
    bool harmless = fault == FINDING_WEBSOCKET_BAD_LENGTH && frame->length <= INT64_MAX;
    bool in_step = harmless || (!half->after_fault && frame->length <= LONGEST_SKIPPED_FRAME);
    if (!half->after_fault || harmless)
        session_report(inlet_session(half->inlet), fault, place_at(stamp), "a frame from the %s %s",
                       direction_name(half->from), fault_text(frame, fault).text);
    bool starts_packet = frame->opcode == OPCODE_TEXT || frame->opcode == OPCODE_BINARY;
    if (fault == FINDING_WEBSOCKET_BAD_FRAGMENT && starts_packet) {
        half->in_packet = false;
        lose_packet(half);
        return true;
    }
    half->frame_ignored = !harmless && !starts_packet;
    return in_step;
}

COLD static void tell_of_mask(FrameReader *half, Stamp stamp)
{
    half->told_of_mask = true;
    if (half->from == FROM_CLIENT)
        session_report(
            inlet_session(half->inlet), FINDING_WEBSOCKET_UNMASKED_CLIENT, place_at(stamp),
            "the client does not mask its frames; strict servers and proxies refuse that");
    else if (!inlet_connection(half->inlet)->guessed)
        session_report(inlet_session(half->inlet), FINDING_WEBSOCKET_MASKED_SERVER, place_at(stamp),
                       "the server masks a frame, which only clients may do");
}

static void begin_data_frame(FrameReader *half, FindingCode fault, Stamp stamp)
{
    const FrameHeader *frame = &half->frame;
    if (frame->opcode != OPCODE_CONTINUATION) {
        half->in_packet = true;
        half->text = frame->opcode == OPCODE_TEXT;
        half->compressed = frame->reserved != 0;
        half->damaged = half->is_unwanted;
        half->packet_size = half->wire_bytes = 0;
    }
    half->packet_size += LESSER(frame->length, (uint64_t)UINT32_MAX);
    half->wire_bytes += frame->header_size + frame->length;
    if (fault == FINDING_WEBSOCKET_RESERVED_BITS)
        lose_packet(half);
    else if (half->packet_size > LIMIT_PAYLOAD_BYTES && !half->damaged)
        refuse_packet(half, stamp);
}

static bool begin_frame(FrameReader *half, Stamp stamp)
{
    const FrameHeader *frame = &half->frame;
    FindingCode fault = frame_header_fault(frame, half->in_packet, half->may_deflate);
    half->frame_ignored = half->frame_has_gap = false;
    if (fault != FINDING_NONE && !handle_fault(half, fault, stamp))
        return false;
    half->after_fault = fault != FINDING_NONE && frame->final;
    half->unproven_frames -= half->unproven_frames > 0;
    if (frame->masked != (half->from == FROM_CLIENT) && !half->told_of_mask &&
        fault == FINDING_NONE)
        tell_of_mask(half, stamp);
    half->in_frame = true;
    half->left = frame->length;
    half->control.size = 0;
    if (!half->frame_ignored && !frame_is_control(frame))
        begin_data_frame(half, fault, stamp);
    return true;
}

/* Returns whether the header is now whole. */
static bool read_header(FrameReader *half, Bytes *bytes)
{
    size_t held = half->header_size;
    if (held || !frame_header_read(*bytes, &half->frame)) {
        Bytes more = bytes_head(*bytes, sizeof half->header - held);
        memcpy(half->header + held, more.data, more.size);
        half->header_size += more.size;
        if (!frame_header_read(bytes_of(half->header, half->header_size), &half->frame)) {
            *bytes = NO_BYTES;
            return false;
        }
    }
    *bytes = bytes_skip(*bytes, half->frame.header_size - held);
    half->header_size = 0;
    return true;
}

/* A packet that is one unmasked frame in one piece is passed on where it lies. */
static void read_payload(FrameReader *half, Bytes piece, Stamp stamp)
{
    const FrameHeader *frame = &half->frame;
    bool control = frame_is_control(frame);
    bool in_place = piece.size == frame->length && frame->final && !frame->masked && !control &&
                    half->packet.size == 0;
    if (!in_place && !half->frame_ignored && (control || !half->damaged) && piece.size) {
        Buffer *buffer = control ? &half->control : &half->packet;
        buffer_add(buffer, piece);
        if (frame->masked)
            frame_apply_mask(buffer->data + buffer->size - piece.size, piece.size, frame->mask,
                             frame->length - half->left);
    }
    half->left -= piece.size;
    if (half->left == 0)
        finish_frame(half, in_place ? piece : buffer_bytes(&half->packet), stamp);
}

static void fall_out_of_step(FrameReader *half)
{
    half->in_frame = half->in_packet = half->after_fault = false;
    half->header_size = 0;
    buffer_reset(&half->packet);
}

OUT_OF_LINE static bool read_frames(FrameReader *half, Bytes bytes, Stamp stamp)
{
    while (bytes.size) {
        if (!half->in_frame) {
            if (!read_header(half, &bytes))
                break;
            if (!begin_frame(half, stamp)) {
                fall_out_of_step(half);
                return false;
            }
        }
        Bytes piece = bytes_head(bytes, (size_t)LESSER(half->left, bytes.size));
        bytes = bytes_skip(bytes, piece.size);
        read_payload(half, piece, stamp);
    }
    return true;
}

/* Nothing is unfinished, and nothing in doubt. */
static bool is_at_rest(const FrameReader *half)
{
    return half->from == FROM_SERVER && !half->is_unwanted && !half->in_frame && !half->in_packet &&
           !half->header_size && !half->after_fault && !half->unproven_frames &&
           half->boundary == BOUNDARY_KNOWN;
}

/* A shortcut for most of what a server sends: a whole binary packet in one sound frame, with
 * nothing to undo. It leaves the reader at rest. */
static bool pass_plain_packet(const FrameReader *half, Bytes *bytes, Stamp stamp)
{
    FrameHeader frame;
    if (!frame_header_read(*bytes, &frame) || frame.opcode != OPCODE_BINARY || !frame.final ||
        frame.masked || frame_header_fault(&frame, false, false) != FINDING_NONE ||
        frame.length > LESSER(bytes->size - frame.header_size, LIMIT_PAYLOAD_BYTES))
        return false;
    size_t size = frame.header_size + (size_t)frame.length;
    inlet_packet(half->inlet, bytes_of(bytes->data + frame.header_size, (size_t)frame.length),
                 (Arrival){.stamp = stamp,
                           .wire_bytes = size,
                           .sent_bytes = (uint32_t)frame.length,
                           .from = FROM_SERVER,
                           .boundary = BOUNDARY_KNOWN});
    *bytes = bytes_skip(*bytes, size);
    return true;
}

bool websocket_feed(WebSocket *websocket, Direction from, Bytes bytes, Stamp stamp)
{
    FrameReader *half = &websocket->halves[from];
    if (is_at_rest(half))
        while (bytes.size && pass_plain_packet(half, &bytes, stamp))
            continue;
    return bytes.size == 0 || read_frames(half, bytes, stamp);
}

bool websocket_skip(WebSocket *websocket, Direction from, uint64_t size)
{
    FrameReader *half = &websocket->halves[from];
    if (!half->in_frame || size > half->left) {
        if (half->in_packet)
            lose_packet(half);
        fall_out_of_step(half);
        return false;
    }
    half->frame_has_gap = true;
    if (frame_is_control(&half->frame))
        half->frame_ignored = true;
    else if (!half->frame_ignored)
        lose_packet(half);
    half->left -= size;
    if (half->left == 0)
        finish_frame(half, NO_BYTES, (Stamp){});
    return true;
}

void websocket_resume(WebSocket *websocket, Direction from, Boundary boundary)
{
    FrameReader *half = &websocket->halves[from];
    half->boundary = boundary;
    half->unproven_frames = PROVING_FRAMES;
    lose_context(half);
}

/* What has come of a frame or a packet that is not finished. */
static uint64_t unfinished_bytes(const FrameReader *half)
{
    uint64_t bytes = half->header_size;
    if (half->in_packet && !half->damaged)
        bytes += half->wire_bytes;
    if (half->in_frame && (half->frame_ignored || frame_is_control(&half->frame)))
        bytes += half->frame.header_size + half->frame.length;
    return bytes - LESSER(bytes, half->in_frame ? half->left : 0);
}

void websocket_close(WebSocket *websocket, Stamp stamp)
{
    for (FrameReader *half = websocket->halves; half < websocket->halves + 2; half++) {
        inlet_cut_off(half->inlet, half->from, unfinished_bytes(half));
        if (half->header_size || (half->in_packet && !half->damaged)) {
            session_report(inlet_session(half->inlet), FINDING_CAPTURE_CUT_OFF, place_at(stamp),
                           "the stream from the %s ends inside a packet",
                           direction_name(half->from));
            uint64_t size = half->in_frame ? known_size(half) : SIZE_UNKNOWN;
            session_lose(inlet_session(half->inlet),
                         (Loss){half->from, size, true, buffer_bytes(&half->packet)});
        }
        buffer_free(&half->control);
        buffer_free(&half->packet);
        buffer_free(&half->inflated);
        decoder_free(half->inflater);
    }
    free(websocket);
}
