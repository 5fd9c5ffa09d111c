#include "dissect/base/buffer.h"

#include <stdio.h>

enum {
    FIRST_CAPACITY = 64,
    KEPT_CAPACITY = 64 * 1024,
    FIRST_CARRY_STEP = 2048,
};

void buffer_grow(Buffer *buffer, size_t extra)
{
    if (extra > SIZE_MAX / 2 - buffer->size)
        memory_exhausted();
    size_t roomy = buffer->capacity + buffer->capacity / 2 + FIRST_CAPACITY;
    buffer->capacity = GREATER(buffer->size + extra, roomy);
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){};
}

void buffer_reset(Buffer *buffer)
{
    if (buffer->capacity > KEPT_CAPACITY)
        buffer_free(buffer);
    buffer->size = 0;
}

void buffer_add_le(Buffer *buffer, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        buffer_add_byte(buffer, (uint8_t)(value >> 8 * i));
}

void buffer_add_be(Buffer *buffer, uint64_t value, size_t size)
{
    while (size-- > 0)
        buffer_add_byte(buffer, (uint8_t)(value >> 8 * size));
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    for (size_t room = 256;;) {
        va_list attempt;
        va_copy(attempt, arguments);
        int length = vsnprintf((char *)buffer_room(buffer, room), room, format, attempt);
        va_end(attempt);
        size_t size = (size_t)GREATER(length, 0);
        if (size < room) {
            buffer->size += size;
            return;
        }
        room = size + 1;
    }
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_drop_front(Buffer *buffer, size_t count)
{
    if (count == 0)
        return;
    memmove(buffer->data, buffer->data + count, buffer->size - count);
    buffer->size -= count;
}

const char *buffer_text(Buffer *buffer)
{
    *buffer_room(buffer, 1) = 0;
    return (const char *)buffer->data;
}

void buffer_feed_records(Buffer *carry, Bytes piece, RecordReader *read, void *context)
{
    while (carry->size && piece.size) {
        size_t held = carry->size;
        Bytes step = bytes_head(piece, GREATER(held, (size_t)FIRST_CARRY_STEP));
        buffer_add(carry, step);
        size_t used = read(context, buffer_bytes(carry));
        if (used >= held) {
            piece = bytes_skip(piece, used - held);
            carry->size = 0;
        } else {
            buffer_drop_front(carry, used);
            piece = bytes_skip(piece, step.size);
        }
    }
    if (piece.size)
        buffer_add(carry, bytes_skip(piece, read(context, piece)));
}
