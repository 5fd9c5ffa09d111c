#include "dissect/transport/quic/packet.h"

#include "dissect/base/cursor.h"

static constexpr uint32_t VERSION_LIST = 0;
static constexpr uint32_t VERSION_1 = 1;
static constexpr uint32_t VERSION_2 = 0x6b3343cf;

enum {
    EARLY_TYPE_OF_VERSION_2 = 2, /* RFC 9369, section 3.2 */
};

static unsigned long_type(uint8_t first_byte)
{
    return first_byte >> 4 & 3;
}

bool quic_packet_read(Bytes datagram, size_t short_id_size, QuicPacket *packet)
{
    Cursor cursor = cursor_of(datagram);
    uint8_t first = cursor_u8(&cursor);
    if (!quic_has_long_header(datagram)) {
        *packet = (QuicPacket){QUIC_SHORT, datagram, cursor_bytes(&cursor, short_id_size), NO_BYTES,
                               1 + short_id_size};
        return !cursor.overrun;
    }
    if (cursor_u32be(&cursor) != VERSION_1)
        return false;
    packet->type = (QuicType)long_type(first);
    packet->destination_id = cursor_bytes(&cursor, cursor_u8(&cursor));
    packet->source_id = cursor_bytes(&cursor, cursor_u8(&cursor));
    if (packet->type == QUIC_INITIAL)
        cursor_skip(&cursor, (size_t)cursor_quic_integer(&cursor)); /* the token */
    uint64_t length = packet->type == QUIC_RETRY ? cursor.left : cursor_quic_integer(&cursor);
    packet->number_offset = datagram.size - cursor.left;
    packet->bytes =
        bytes_head(datagram, packet->number_offset + (size_t)LESSER(length, cursor.left));
    return !cursor.overrun && packet->destination_id.size <= QUIC_LONGEST_ID &&
           packet->source_id.size <= QUIC_LONGEST_ID;
}

bool quic_is_other_handshake(Bytes datagram)
{
    Cursor cursor = cursor_of(datagram);
    uint8_t first = cursor_u8(&cursor);
    uint32_t version = cursor_u32be(&cursor);
    if (!quic_has_long_header(datagram) || cursor.overrun)
        return false;
    if (version == VERSION_2)
        return long_type(first) != EARLY_TYPE_OF_VERSION_2;
    Bytes destination_id = cursor_bytes(&cursor, cursor_u8(&cursor));
    Bytes source_id = cursor_bytes(&cursor, cursor_u8(&cursor));
    return version == VERSION_LIST && destination_id.size <= QUIC_LONGEST_ID &&
           source_id.size > 0 && source_id.size <= QUIC_LONGEST_ID && cursor.left > 0 &&
           cursor.left % 4 == 0;
}
