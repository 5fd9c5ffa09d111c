#include "tests/support/pcapng.h"

Bytes pcapng_number(bool big_endian, uint64_t value, size_t size)
{
    return big_endian ? make_be(value, size) : make_le(value, size);
}

#define U32(value) pcapng_number(big_endian, value, 4)

Bytes pcapng_block(bool big_endian, uint32_t type, Bytes body)
{
    size_t padding = -body.size % 4;
    Bytes size = U32(12 + body.size + padding);
    return JOIN(U32(type), size, body, make_zeros(padding), size);
}

Bytes pcapng_section(bool big_endian)
{
    return pcapng_block(
        big_endian, 0x0a0d0d0a,
        JOIN(U32(0x1a2b3c4d), pcapng_number(big_endian, 1, 2), make_hex("0000 ffffffffffffffff")));
}

Bytes pcapng_interface(bool big_endian, uint16_t link_type, Bytes options)
{
    return pcapng_block(big_endian, 1,
                        JOIN(pcapng_number(big_endian, link_type, 2), make_zeros(6), options));
}

Bytes pcapng_packet(bool big_endian, uint32_t interface, uint64_t ticks, Bytes frame)
{
    return pcapng_block(big_endian, 6,
                        JOIN(U32(interface), U32(ticks >> 32), U32(ticks), U32(frame.size),
                             U32(frame.size), frame));
}

Bytes pcapng_secrets(bool big_endian, Bytes keylog)
{
    return pcapng_block(big_endian, 10, JOIN(U32(0x544c534b), U32(keylog.size), keylog));
}

Bytes pcapng_of(bool big_endian, const Talk *talk, Bytes keylog)
{
    Buffer *out = arena_buffer();
    buffer_add(out, JOIN(pcapng_section(big_endian), pcapng_secrets(big_endian, keylog),
                         pcapng_interface(big_endian, LINK_RAW, NO_BYTES)));
    FOR_EACH (segment, talk->segments)
        buffer_add(out, pcapng_packet(big_endian, 0, (uint64_t)segment->stamp.time / 1000,
                                      make_datagram(segment)));
    return buffer_bytes(out);
}
