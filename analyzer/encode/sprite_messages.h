/* Writers of Sprite v1. Each adds to `out`. */
#pragma once

#include "dissect/base/buffer.h"
#include "dissect/protocols/sprite/types.h"
#include "dissect/records/message.h"

/* Any Sprite v1 message of either direction. A definition is 0x01 or 0x08 as its `type` says. */
void encode_message(Buffer *out, const Message *message);

/* Payloads. `level` is libdeflate's, from 0 to 12, and a palette is 1 to 256 RGBA entries. */
void encode_snappy(Buffer *out, Bytes rgba);
void encode_zlib(Buffer *out, Bytes bytes, int level);
void encode_indexed(Buffer *out, Bytes palette, Bytes plane, int level);
void encode_swap(Buffer *out, uint16_t source, Bytes palette);

/* The size of the stream that zlib itself makes at its default level, as most servers would. */
size_t zlib_default_size(Bytes bytes);
