/* Owned bytes that grow. A zeroed Buffer is empty and ready. */
#pragma once

#include <stdarg.h>

#include "dissect/base/memory.h"

typedef struct {
    uint8_t *data;
    size_t size, capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);
void buffer_free(Buffer *buffer);

/* Returns room for `count` more bytes. The caller adds what it wrote to `size`. */
static inline uint8_t *buffer_room(Buffer *buffer, size_t count)
{
    if (!buffer->data || count > buffer->capacity - buffer->size)
        buffer_grow(buffer, count);
    return buffer->data + buffer->size;
}

static inline void buffer_add(Buffer *buffer, Bytes bytes)
{
    if (bytes.size)
        memcpy(buffer_room(buffer, bytes.size), bytes.data, bytes.size);
    buffer->size += bytes.size;
}

static inline void buffer_add_byte(Buffer *buffer, uint8_t byte)
{
    *buffer_room(buffer, 1) = byte;
    buffer->size++;
}

static inline void buffer_add_text(Buffer *buffer, const char *text)
{
    buffer_add(buffer, bytes_of_text(text));
}

static inline Bytes buffer_bytes(const Buffer *buffer)
{
    return buffer->data ? (Bytes){buffer->data, buffer->size} : NO_BYTES;
}

static inline void buffer_fill(Buffer *buffer, uint8_t byte, size_t count)
{
    if (count || !buffer->data)
        memset(buffer_room(buffer, count), byte, count);
    buffer->size += count;
}
/* Add the low `size` bytes of `value`, in little- or big-endian order. */
void buffer_add_le(Buffer *buffer, uint64_t value, size_t size);
void buffer_add_be(Buffer *buffer, uint64_t value, size_t size);
[[gnu::format(printf, 2, 3)]]
void buffer_printf(Buffer *buffer, const char *format, ...);
[[gnu::format(printf, 2, 0)]]
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments);
void buffer_drop_front(Buffer *buffer, size_t count);

/* Empties the buffer, and gives the memory back if there is much of it. */
void buffer_reset(Buffer *buffer);

/* The content as a string, valid until the next change. */
const char *buffer_text(Buffer *buffer);

/* Reads whole records from the start of `bytes` and returns how many bytes they took. */
typedef size_t RecordReader(void *context, Bytes bytes);

/* Offers a stream to `read` piece by piece. Only a record that spans pieces is copied, to `carry`.
 */
void buffer_feed_records(Buffer *carry, Bytes piece, RecordReader *read, void *context);
