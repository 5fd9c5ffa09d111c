/* pcapng blocks in either byte order, from the arena. */
#pragma once

#include "tests/support/talk.h"

Bytes pcapng_number(bool big_endian, uint64_t value, size_t size);
Bytes pcapng_block(bool big_endian, uint32_t type, Bytes body);
Bytes pcapng_section(bool big_endian);
Bytes pcapng_interface(bool big_endian, uint16_t link_type, Bytes options);
Bytes pcapng_packet(bool big_endian, uint32_t interface, uint64_t ticks, Bytes frame);
Bytes pcapng_secrets(bool big_endian, Bytes keylog);

/* A whole file. */
Bytes pcapng_of(bool big_endian, const Talk *talk, Bytes keylog);
