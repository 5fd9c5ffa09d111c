/* Every limit on input. docs/limits.md says what happens past each. */
#pragma once

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    GIB = 1024 * MIB,

    LIMIT_PAYLOAD_BYTES = GIB, /* one packet, HTTP body or inflated map */
    LIMIT_SPRITE_PIXELS = 1 << 26,
    LIMIT_INFLATED_BYTES = 512 * MIB, /* by one run, in all layers together */
    LIMIT_INFLATION = 1024,           /* and this much more for each byte of its input */
    LIMIT_HELD_BYTES = 32 * MIB,   /* out of order, per direction of TCP or per QUIC connection */
    LIMIT_WAITING_BYTES = 8 * MIB, /* for their secrets, per connection */
    LIMIT_STREAMS = 4096,          /* open at once in one HTTP/2 or QUIC connection */
    LIMIT_HEADER_BLOCK_BYTES = 256 * KIB, /* compressed, in HTTP/2 or HTTP/3 */
    LIMIT_HEADER_TABLE_BYTES = MIB,       /* of HPACK or QPACK */
    LIMIT_NESTING = 64,
    LIMIT_OPEN_CONNECTIONS = 100000,
    LIMIT_UNREAD_SERVERS = 262144, /* strangers whose unread traffic is remembered */
    LIMIT_TUNNELS = 8,             /* around one datagram */
    LIMIT_RECORD_BYTES = 16 * MIB, /* one record of a capture file */
    LIMIT_INTERFACES = 65536,      /* per pcapng section */
    LIMIT_DATAGRAMS = 1024,        /* being joined from IP fragments */
    LIMIT_HEADER_BYTES = 64 * KIB, /* an HTTP target, or one header that matters */
    LIMIT_TOKENS = 4096,           /* of one request. Chromium keeps 180 cookies for a site */
    LIMIT_HUNT_BYTES = 16 * MIB,   /* searched for a WebSocket frame boundary */
    LIMIT_JSON_NODES = 4'000'000,  /* outside the blocks of a map and the packets of a HAR */
    LIMIT_NAMES = 4096,            /* of messages, in one run */
    LIMIT_NAME_BYTES = 96,         /* of a message or a key, as it is kept */
    LIMIT_KEYS = 256,              /* different ones in one place */
    LIMIT_FIELDS = 65536,          /* that are summed */
    LIMIT_MAP_CHUNKS = 262144,
    LIMIT_MAP_LAYERS = 4,       /* of compression around one map */
    LIMIT_MAP_SLICES = 1 << 19, /* of 16 x 16 cells, in one voxel map */

    LIMIT_MAP_PARSED_BYTES = 32 * MIB, /* of JSON or MessagePack, plus LIMIT_INFLATION */
    LIMIT_INDEX_BYTES = MIB,           /* one table of type codes as text */
    LIMIT_MAP_TILES = 1 << 20,         /* in one tile map */
    LIMIT_TILE_CODES = 4096,           /* different type codes in one tile map */

    /* Not ours: hosted proxies close a connection whose packet is larger. */
    PROXY_PACKET_BYTES = MIB,
};
