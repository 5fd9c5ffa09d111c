#include "dissect/codec/gzip_writer.h"

#include <libdeflate.h>

#include "dissect/base/limits.h"

enum {
    HEADER_BYTES = 10,
    FLAGS_AT = 3,
    HAS_COMMENT = 0x10,
};

typedef struct {
    int level;
    uint64_t cost; /* of a byte, in bytes that could be inflated meanwhile */
} Effort;

static const Effort efforts[] = {{1, 2}, {7, 8}, {12, 64}};

void gzip_add(Buffer *out, Bytes content, int level)
{
    struct libdeflate_compressor *compressor = memory_checked(libdeflate_alloc_compressor(level));
    size_t most = libdeflate_gzip_compress_bound(compressor, content.size);
    uint8_t *room = buffer_room(out, most);
    out->size += libdeflate_gzip_compress(compressor, content.data, content.size, room, most);
    libdeflate_free_compressor(compressor);
}

static void add_with_comment(Buffer *out, Bytes gzip, size_t comment_bytes)
{
    size_t start = out->size;
    buffer_add(out, bytes_head(gzip, HEADER_BYTES));
    if (comment_bytes) {
        out->data[start + FLAGS_AT] |= HAS_COMMENT;
        buffer_fill(out, '*', comment_bytes - 1);
        buffer_add_byte(out, 0);
    }
    buffer_add(out, bytes_skip(gzip, HEADER_BYTES));
}

/* A level cannot be stopped, and must leave enough for the checks that follow. */
static bool is_affordable(uint64_t cost, const Allowance *allowance)
{
    return cost <= LESSER(allowance->left, (uint64_t)LIMIT_INFLATED_BYTES) / 2;
}

void gzip_add_at_size(Buffer *out, Bytes content, size_t size, Allowance *allowance)
{
    Buffer gzip = {};
    for (size_t i = 0; i < COUNT_OF(efforts); i++) {
        uint64_t cost = content.size * efforts[i].cost;
        if (i > 0 && (gzip.size <= size || !is_affordable(cost, allowance)))
            break;
        gzip.size = 0;
        gzip_add(&gzip, content, efforts[i].level);
        allowance_spend(allowance, cost);
    }
    add_with_comment(out, buffer_bytes(&gzip), size - LESSER(size, gzip.size));
    buffer_free(&gzip);
}
