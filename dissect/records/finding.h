/* The table of findings. Help, the manual and the gates all read it. */
#pragma once

#include "dissect/records/unread.h"

typedef enum {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
} Severity;

/* clang-format off */
#define FINDINGS(X) \
    X(SPRITE_UNKNOWN_TYPE, "sprite.unknown-type", ERROR, "The type byte names no message in this direction") \
    X(SPRITE_TRUNCATED, "sprite.truncated", ERROR, "A field, payload or label runs past the packet") \
    X(SPRITE_UNKNOWN_ENCODING, "sprite.unknown-encoding", ERROR, "The encoding of a 0x08 is above 3") \
    X(SPRITE_ZERO_SIZE, "sprite.zero-size", ERROR, "A sprite is 0 pixels wide or high") \
    X(SPRITE_TOO_LARGE, "sprite.too-large", ERROR, "A sprite has more than 2^26 pixels") \
    X(SPRITE_BAD_SNAPPY, "sprite.bad-snappy", ERROR, "The Snappy block is corrupt") \
    X(SPRITE_BAD_ZLIB, "sprite.bad-zlib", ERROR, "zlib refuses the stream's header, data or Adler-32, or bytes follow it") \
    X(SPRITE_SIZE_MISMATCH, "sprite.size-mismatch", ERROR, "The payload's length does not fit the width and height") \
    X(SPRITE_PALETTE_TRUNCATED, "sprite.palette-truncated", ERROR, "The payload ends before its palette does") \
    X(SPRITE_INDEX_OUT_OF_RANGE, "sprite.index-out-of-range", ERROR, "A pixel's index has no palette entry") \
    X(SPRITE_SWAP_SOURCE_MISSING, "sprite.swap-source-missing", ERROR, "A palette swap names an id that was never defined") \
    X(SPRITE_SWAP_SOURCE_UNFIT, "sprite.swap-source-unfit", ERROR, "A swap's source has no index plane, or another pixel count") \
    X(SPRITE_ZERO_VIEWPORT, "sprite.zero-viewport", ERROR, "A viewport is 0 pixels wide or high") \
    X(SPRITE_BAD_LAYER_TYPE, "sprite.bad-layer-type", ERROR, "A layer's type is above 9") \
    X(SPRITE_UNKNOWN_LAYER, "sprite.unknown-layer", ERROR, "An object is on a layer that was never defined") \
    X(SPRITE_BAD_BOOLEAN, "sprite.bad-boolean", ERROR, "A mouse button's state is neither 0 nor 1") \
    X(SPRITE_STRAY_SCREEN_FRAME, "sprite.stray-screen-frame", ERROR, "A Bitscreen frame arrived on a Sprite v1 connection") \
    X(SPRITE_TRAILING_BYTES, "sprite.trailing-bytes", WARNING, "Bytes follow a swap's palette") \
    X(SPRITE_LABEL_NOT_UTF8, "sprite.label-not-utf8", WARNING, "A label is not UTF-8") \
    X(SPRITE_SWAP_SHAPE, "sprite.swap-shape", WARNING, "A swap's source has as many pixels but another width") \
    X(SPRITE_ID_COLLISION, "sprite.id-collision", WARNING, "The init, or one packet, gives an id two different labels") \
    X(SPRITE_PIXELS_MISSING, "sprite.pixels-missing", WARNING, "Sprites came without pixels to a client that wants them") \
    X(SPRITE_PACKET_OVER_1MIB, "sprite.packet-over-1mib", WARNING, "Hosted proxies close the connection on a packet this large") \
    X(BITSCREEN_BAD_LENGTH, "bitscreen.bad-length", ERROR, "A screen frame is not 8192 bytes") \
    X(WEBSOCKET_BAD_HANDSHAKE, "websocket.bad-handshake", ERROR, "The server accepted an upgrade in a way that browsers refuse") \
    X(WEBSOCKET_RESERVED_OPCODE, "websocket.reserved-opcode", ERROR, "A frame has an opcode that RFC 6455 reserves") \
    X(WEBSOCKET_RESERVED_BITS, "websocket.reserved-bits", ERROR, "A frame sets a bit that no agreed extension defines") \
    X(WEBSOCKET_BAD_LENGTH, "websocket.bad-length", ERROR, "A frame's length is not in its shortest form, or is negative") \
    X(WEBSOCKET_BAD_CONTROL, "websocket.bad-control-frame", ERROR, "A control frame is fragmented or longer than 125 bytes") \
    X(WEBSOCKET_BAD_FRAGMENT, "websocket.bad-fragment", ERROR, "A continuation has no start, or a packet starts inside another") \
    X(WEBSOCKET_MASKED_SERVER, "websocket.masked-server-frame", ERROR, "The server masked a frame") \
    X(WEBSOCKET_BAD_UTF8, "websocket.bad-utf8", ERROR, "A text packet or a close reason is not UTF-8") \
    X(WEBSOCKET_BAD_CLOSE, "websocket.bad-close", ERROR, "A close frame has half a code, or one that may not be sent") \
    X(WEBSOCKET_BAD_DEFLATE, "websocket.bad-deflate", ERROR, "A compressed packet does not inflate") \
    X(WEBSOCKET_REFUSED, "websocket.refused", WARNING, "An upgrade was answered with another status") \
    X(WEBSOCKET_ABNORMAL_CLOSE, "websocket.abnormal-close", WARNING, "A close with a code other than 1000 or 1001") \
    X(WEBSOCKET_UNMASKED_CLIENT, "websocket.unmasked-client", NOTE, "The client does not mask its frames, as some real ones do not") \
    X(HYTOPIA_BAD_PACKET, "hytopia.bad-packet", ERROR, "Not one whole MessagePack value in the engine's shape") \
    X(HYTOPIA_BAD_FIELD, "hytopia.bad-field", ERROR, "A negative tick, a required key that is missing, or a known key with a wrong value") \
    X(MAP_TRUNCATED, "map.truncated", ERROR, "The data ends before its counts do") \
    X(MAP_BAD_COMPRESSION, "map.bad-compression", ERROR, "Brotli, gzip or base64 fails, or the codec is unknown") \
    X(MAP_BAD_JSON, "map.bad-json", ERROR, "The text is not JSON") \
    X(MAP_BAD_STRUCTURE, "map.bad-structure", ERROR, "A required key or field is missing or wrong") \
    X(MAP_BLOCK_ID_RANGE, "map.block-id-range", ERROR, "A block id is not from 0 to 255") \
    X(MAP_BLOCK_OUTSIDE_CHUNK, "map.block-outside-chunk", ERROR, "An MCB1 block is not in the chunk that lists it") \
    X(MAP_COUNT_MISMATCH, "map.count-mismatch", ERROR, "The declared totals differ from the content") \
    X(MAP_INDEX_OUT_OF_RANGE, "map.index-out-of-range", ERROR, "A tile has no table entry, or an index is above 255") \
    X(MAP_OFF_MAP, "map.off-map", ERROR, "A unit or property is outside the grid") \
    X(MAP_TRAILING_BYTES, "map.trailing-bytes", WARNING, "Bytes follow the end of the map") \
    X(MAP_DUPLICATE_CHUNK, "map.duplicate-chunk", WARNING, "A chunk is listed twice") \
    X(MAP_DUPLICATE_BLOCK, "map.duplicate-block", WARNING, "A position is listed twice") \
    X(MAP_UNDEFINED_BLOCK_TYPE, "map.undefined-block-type", WARNING, "A block's id is not among the block types") \
    X(MAP_AIR_BLOCK, "map.air-block", WARNING, "A listed block has id 0, which is how rotated blocks get lost") \
    X(MAP_DUPLICATE_ID, "map.duplicate-id", WARNING, "Two units or two properties share an id") \
    X(MAP_DUPLICATE_TYPE, "map.duplicate-type", WARNING, "A table has two entries for one type or index") \
    X(MAP_UNKNOWN_TYPE, "map.unknown-type", WARNING, "The client lacks a type code and will draw a fallback") \
    X(CAPTURE_GAP, "capture.gap", NOTE, "Bytes of a stream were never captured") \
    X(CAPTURE_SNAP_LENGTH, "capture.snap-length", NOTE, "The snap length cut frames short") \
    X(CAPTURE_MID_STREAM, "capture.mid-stream", NOTE, "A WebSocket connection's upgrade was not captured") \
    X(CAPTURE_CUT_OFF, "capture.cut-off", NOTE, "The file or the stream ends inside a record or a packet") \
    X(CAPTURE_DAMAGED, "capture.damaged", NOTE, "The capture file cannot be read past some point") \
    X(CAPTURE_ENCRYPTED, "capture.encrypted", NOTE, "TLS or QUIC without usable keys") \
    X(CAPTURE_UNDECRYPTED, "capture.undecrypted", NOTE, "Some packets of a QUIC connection do not decrypt, and were skipped") \
    X(CAPTURE_UNREAD, "capture.unread", NOTE, "A link type, a QUIC version or a kind of stream that is not read") \
    X(CAPTURE_DROPPED, "capture.dropped", NOTE, "The kernel dropped frames during a live capture") \
    X(LIMIT_PAYLOAD, "limit.payload", NOTE, "A packet, body or inflated map is over 1 GiB") \
    X(LIMIT_INFLATION, "limit.inflation", NOTE, "The input inflates to more than its size allows, or was interrupted") \
    X(LIMIT_DEPTH, "limit.nesting", NOTE, "Values, debug messages or compression are nested too deep") \
    X(LIMIT_CONNECTIONS, "limit.connections", NOTE, "Over 100,000 connections were open, and the longest idle was let go") \
    X(LIMIT_STREAMS, "limit.streams", NOTE, "An HTTP/2 or QUIC connection has over 4,096 streams open") \
    X(LIMIT_MAP, "limit.map", NOTE, "A map has too many chunks, tiles, codes or JSON values")
/* clang-format on */

typedef enum {
#define X(name, code, severity, meaning) FINDING_##name,
    FINDINGS(X)
#undef X
    FINDING_NONE,
} FindingCode;

constexpr size_t FINDING_COUNT = FINDING_NONE;

typedef struct {
    const char *code;
    Severity severity;
    const char *meaning;
} FindingKind;

extern const FindingKind finding_kinds[FINDING_COUNT];

const char *severity_name(Severity severity);

/* Whether it says that something was not read because it is past a limit. */
bool finding_is_limit(FindingCode code);

/* Why bytes go unread, for a note that tells of it. CAUSE_UNRECOGNISED for any other finding. */
Cause finding_cause(FindingCode code);
