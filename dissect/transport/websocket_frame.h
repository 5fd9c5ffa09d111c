/* The header of a WebSocket frame (RFC 6455, section 5.2), and what makes one illegal. */
#pragma once

#include "dissect/base/cursor.h"
#include "dissect/records/finding.h"

enum {
    OPCODE_CONTINUATION = 0,
    OPCODE_TEXT = 1,
    OPCODE_BINARY = 2,
    OPCODE_CLOSE = 8,
    OPCODE_PING = 9,
    OPCODE_PONG = 10,

    FRAME_FINAL = 0x80,
    FRAME_COMPRESSED = 0x40,
    FRAME_RESERVED = 0x70,
    FRAME_MASKED = 0x80,
    FRAME_LENGTH_16 = 126,
    FRAME_LENGTH_64 = 127,
    FRAME_LONGEST_HEADER = 14,
    FRAME_LONGEST_CONTROL = 125,

    CLOSE_NORMAL = 1000,
    CLOSE_GOING_AWAY = 1001,
};

/* The payload of a close frame with CLOSE_NORMAL. */
#define NORMAL_CLOSE_PAYLOAD LITERAL("\x03\xe8")

typedef struct {
    uint64_t length;
    uint8_t opcode, reserved, header_size;
    bool final, masked, shortest;
    uint8_t mask[4];
} FrameHeader;

static inline bool frame_is_control(const FrameHeader *frame)
{
    return frame->opcode >= OPCODE_CLOSE;
}

/* False if the bytes end before the header does. */
ALWAYS_INLINE bool frame_header_read(Bytes bytes, FrameHeader *frame)
{
    Cursor cursor = cursor_of(bytes);
    uint8_t first = cursor_u8(&cursor), second = cursor_u8(&cursor);
    *frame = (FrameHeader){.length = second & 0x7fU,
                           .opcode = first & 0xf,
                           .reserved = first & FRAME_RESERVED,
                           .final = first & FRAME_FINAL,
                           .masked = second & FRAME_MASKED,
                           .shortest = true};
    if (frame->length == FRAME_LENGTH_16) {
        frame->length = cursor_u16be(&cursor);
        frame->shortest = frame->length >= FRAME_LENGTH_16;
    } else if (frame->length == FRAME_LENGTH_64) {
        frame->length = cursor_u64be(&cursor);
        frame->shortest = frame->length > UINT16_MAX;
    }
    Bytes mask = cursor_bytes(&cursor, frame->masked ? sizeof frame->mask : 0);
    if (mask.size)
        memcpy(frame->mask, mask.data, sizeof frame->mask);
    frame->header_size = (uint8_t)(bytes.size - cursor.left);
    return !cursor.overrun;
}

/* `in_packet` says that an earlier fragment awaits its continuation. */
ALWAYS_INLINE FindingCode frame_header_fault(const FrameHeader *frame, bool in_packet,
                                             bool may_deflate)
{
    bool starts_packet = frame->opcode == OPCODE_TEXT || frame->opcode == OPCODE_BINARY;
    if (frame->opcode > OPCODE_PONG ||
        (frame->opcode > OPCODE_BINARY && frame->opcode < OPCODE_CLOSE))
        return FINDING_WEBSOCKET_RESERVED_OPCODE;
    if (frame->reserved && !(frame->reserved == FRAME_COMPRESSED && may_deflate && starts_packet))
        return FINDING_WEBSOCKET_RESERVED_BITS;
    if (frame_is_control(frame) && (!frame->final || frame->length > FRAME_LONGEST_CONTROL))
        return FINDING_WEBSOCKET_BAD_CONTROL;
    if (!frame_is_control(frame) && starts_packet == in_packet)
        return FINDING_WEBSOCKET_BAD_FRAGMENT;
    return frame->shortest && frame->length <= INT64_MAX ? FINDING_NONE
                                                         : FINDING_WEBSOCKET_BAD_LENGTH;
}

/* Masks or unmasks `size` bytes that lie `offset` bytes into a frame's payload. */
static inline void frame_apply_mask(uint8_t *data, size_t size, const uint8_t mask[4],
                                    uint64_t offset)
{
    uint8_t key[16];
    for (size_t i = 0; i < sizeof key; i++)
        key[i] = mask[(offset + i) % 4];
    for (; size >= sizeof key; data += sizeof key, size -= sizeof key)
        for (size_t i = 0; i < sizeof key; i++)
            data[i] ^= key[i];
    for (size_t i = 0; i < size; i++)
        data[i] ^= key[i];
}
