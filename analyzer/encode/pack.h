/* A writer of MessagePack, with the records of msgpackr. */
#pragma once

#include "dissect/base/buffer.h"

/* With `records`, the bytes from 0x40 are their ids and no longer integers. */
void pack_add_integer(Buffer *out, int64_t value, bool records);
void pack_add_real(Buffer *out, double value);
void pack_add_flag(Buffer *out, bool value);
void pack_add_undefined(Buffer *out);

/* At most its first 255 bytes. */
void pack_add_text(Buffer *out, Bytes text);

/* The elements follow. */
void pack_add_array(Buffer *out, uint64_t count);

/* The keys and values follow in turn. */
void pack_add_map(Buffer *out, uint16_t count);

/* The keys of an object, with spaces between them. Each packet defines its shapes anew. */
typedef struct {
    const char *keys;
    uint8_t record_id;
    bool defined;
} PackShape;

size_t pack_shape_size(const PackShape *shape);

/* The values follow. */
void pack_add_record(Buffer *out, PackShape *shape);
